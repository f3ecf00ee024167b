"""KnowledgeNet (Mesquita et al. 2019): passages that were each checked for a few properties."""

import re
import zipfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from .facts import Extent, Fact, Passage

_PRONOUN = re.compile(
    "i|me|my|mine|we|us|ours?|you|yours?|he|him|his|she|hers?|it|its|they|them|theirs?|"
    "(my|him|her|it)self|who|whom|whose|which|that|this|these|those"
)

_LABELS = {
    "EMPLOYEE_OR_MEMBER_OF": "works_for",
    "FOUNDED_BY": "founded_by",
    "DATE_FOUNDED": "founded_on",
    "HEADQUARTERS": "headquartered_in",
    "SUBSIDIARY_OF": "subsidiary_of",
    "PLACE_OF_BIRTH": "born_in",
    "DATE_OF_BIRTH": "born_on",
    "DATE_OF_DEATH": "died_on",
    "PLACE_OF_RESIDENCE": "lives_in",
    "NATIONALITY": "nationality",
    "EDUCATED_AT": "educated_at",
    "CHILD_OF": "child_of",
    "SPOUSE": "spouse_of",
}
# For a label, another that the pair has the other way round if these words are between them.
_IMPLIED = {
    "works_for": ("founded_by", r"found(er|ed)"),
    "founded_by": ("works_for", r"\b(ceo|chief|president|chair|director)"),
}
_NEAR = 60


def read(path: Path, folds: Collection[str]) -> list[Passage]:
    with zipfile.ZipFile(path) as archive:
        page = archive.read("human_readable-v10-notest.html").decode()
    passages: dict[tuple[str, str], Passage] = {}
    for row in re.findall(r"<tr.*?</tr>", page, re.DOTALL):
        cells = re.findall(r"<td[^>]*>(.*?)</td>", row, re.DOTALL)
        if not cells or cells[0] not in folds:
            continue
        _, document, start, _, *offsets, name, markup = cells
        text = re.sub(r"</?(p|span|a)\b[^>]*>", "", markup)[1:]
        passage = passages.setdefault((document, start), Passage(text, document, checked=set()))
        if name in _LABELS:
            passage.checked.add(_LABELS[name])
        if offsets[0] != "-":
            a, b, c, d = (int(offset) - int(start) for offset in offsets)
            if name in _LABELS:
                passage.facts.append(Fact((a, b), _LABELS[name], (c, d)))
            elif name == "CEO":
                # It is a fact, but the passage was not checked for other employees.
                passage.facts.append(Fact((c, d), "works_for", (a, b)))
    return [passage for passage in passages.values() if passage.checked or passage.facts]


def read_training(path: Path) -> list[Passage]:
    return [*map(complete, read(path, {"1", "2", "3"}))]


def is_pronoun(text: str, extent: Extent) -> bool:
    return text[slice(*extent)] != "US" and bool(_PRONOUN.fullmatch(text[slice(*extent)].lower()))


def complete(passage: Passage) -> Passage:
    """Give a founder who is an officer both labels, where the passage was checked for only one."""
    facts = list(passage.facts)
    for head, label, tail in passage.facts:
        if label in _IMPLIED and (other := _IMPLIED[label][0]) not in passage.checked:
            between = passage.text[min(head[1], tail[1]) : max(head[0], tail[0])]
            if len(between) < _NEAR and re.search(_IMPLIED[label][1], between, re.IGNORECASE):
                facts.append(Fact(tail, other, head))
    return replace(passage, facts=facts)
