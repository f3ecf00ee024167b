"""Re-DocRED (Tan et al. 2022), a sentence at a time.

Its facts hold of a whole article. One counts as stated by a sentence that is its only evidence.
Other pairs that may have one of our labels are not judged, and the rest are unrelated.
"""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import srsly

from .facts import Extent, Fact, Passage

# From a Wikidata property and the types of its ends to a label. "<" turns the pair round.
_STATED = {
    "works_for": "P108 PER ORG, P54 PER ORG, P241 PER ORG, P488< ORG PER",
    "founded_by": "P112 ORG PER",
    "founded_on": "P571 ORG TIME",
    "headquartered_in": "P159 ORG LOC, P131 ORG LOC",
    "subsidiary_of": "P749 ORG ORG, P355< ORG ORG, P127 ORG ORG",
    "located_in": "P131 LOC LOC, P17 LOC LOC, P150< LOC LOC, P30 LOC LOC, P1376 LOC LOC",
    "born_in": "P19 PER LOC",
    "born_on": "P569 PER TIME",
    "died_on": "P570 PER TIME",
    "lives_in": "P551 PER LOC",
    "nationality": "P27 PER LOC",
    "educated_at": "P69 PER ORG",
    "child_of": "P22 PER PER, P25 PER PER, P40< PER PER",
    "spouse_of": "P26 PER PER",
}
_RULES = {
    (name.rstrip("<"), head, tail): (label, name.endswith("<"))
    for label, rules in _STATED.items()
    for name, head, tail in map(str.split, rules.split(", "))
}
# Membership, parts, offices and the like, which often go with one of our labels.
_NEAR = "P463 P102 P361 P527 P706 P276 P740 P937 P6 P35 P39 P1001 P36 P205 P137 P1344 P264"
_DOUBTFUL = {name for name, _, _ in _RULES} | {*_NEAR.split()}
_NO_SPACE_BEFORE = re.compile(r"[,.;:!?)\]%-]|['\u2019]s$|n't$")


def read(path: Path) -> Iterator[Passage]:
    for document in srsly.read_json(path):
        for number, words in enumerate(document["sents"]):
            yield _read_sentence(document, number, words)


def _read_sentence(document: dict[str, Any], number: int, words: list[str]) -> Passage:
    text, tokens = _join(words)
    mentions = [
        [
            ((tokens[each["pos"][0]][0], tokens[each["pos"][1] - 1][1]), each["type"])
            for each in cluster
            if each["sent_id"] == number
        ]
        for cluster in document["vertexSet"]
    ]
    passage = Passage(text, document["title"])
    for fact in document["labels"]:
        pairs = product(mentions[fact["h"]], mentions[fact["t"]])
        by_gap = sorted(pairs, key=lambda pair: abs(pair[0][0][0] - pair[1][0][0]))
        for rank, ((head, head_type), (tail, tail_type)) in enumerate(by_gap):
            rule = _RULES.get((fact["r"], head_type, tail_type))
            if rule and not rank and fact["evidence"] == [number]:
                first, second = (tail, head) if rule[1] else (head, tail)
                passage.facts.append(Fact(first, rule[0], second))
            elif fact["r"] in _DOUBTFUL:
                passage.unjudged.append((head, tail))
    return passage


def _join(words: list[str]) -> tuple[str, list[Extent]]:
    """The tokens spaced as in ordinary text."""
    text, tokens, in_quotes, glued = "", [], False, True
    for word in words:
        closes = word == '"' and in_quotes
        text += "" if glued or closes or _NO_SPACE_BEFORE.match(word) else " "
        tokens.append((len(text), len(text) + len(word)))
        text += word
        in_quotes ^= word == '"'
        glued = word in ("(", "[", "-", "$") or (word == '"' and in_quotes)
    return text, tokens
