"""News sentences that a language model wrote and labelled, filled with names from real text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from random import Random

from spacy.tokens import Doc

from ..facts import Extent, Fact, Passage

FOLDER = Path(__file__).parent
_MENTION = re.compile(r"\[(?P<id>(?P<type>[A-Z])\d+)(?: (?P<text>[^\]]+))?\]")
_TYPES = {"R": "PRODUCT"} | {
    name[0]: name for name in ("PERSON", "ORG", "GPE", "LOC", "FAC", "NORP", "DATE", "TITLE")
}
# An organisation with one of these relations is likely to be a firm.
_BUSINESS = {"acquired", "invests_in", "supplies", "competes_with", "makes", "partner_of"}


def read_lines() -> list[str]:
    files = sorted(FOLDER.glob("*.txt"))
    return [*file.read_text(encoding="utf-8").splitlines() for file in files]


def collect_names(docs: Iterable[Doc]) -> dict[str, list[str]]:
    """The distinct names of people, firms and products."""
    names: dict[str, set[str]] = {"PERSON": set(), "ORG": set(), "PRODUCT": set()}
    for relation in (each for doc in docs for each in doc._.relations):
        for span in (relation.head, relation.tail):
            fits = span.label_ == "PERSON" or relation.label in _BUSINESS
            if fits and span.label_ in names and _is_name(span.text):
                names[span.label_].add(span.text)
    return {kind: sorted(each) for kind, each in names.items()}


def fill(line: str, names: Mapping[str, Sequence[str]], rng: Random) -> Passage:
    marked, _, relations = map(str.strip, line.partition("||"))
    text, done, extents, mentions = "", 0, dict[str, Extent](), {}
    for found in _MENTION.finditer(marked):
        kind = _TYPES[found["type"]]
        start = len(text := text + marked[done : found.start()])
        text, done = text + (found["text"] or rng.choice(names[kind])), found.end()
        extents[found["id"]] = start, len(text)
        mentions[start, len(text)] = kind
    triples = map(str.split, filter(None, relations.split(",")))
    facts = [Fact(extents[head], label, extents[tail]) for head, label, tail in triples]
    return Passage(text + marked[done:], line, facts, mentions=mentions)


def _is_name(text: str) -> bool:
    """Pronouns and descriptions are mentions too."""
    first, *others = text.split()
    is_pronoun = first.lower() in ("he", "his", "she", "her", "it", "its", "the", "we", "our")
    return not text.islower() and not is_pronoun and not (others and others[-1].islower())
