"""Scoring a pipeline from raw text. A match is the same label on the same argument heads."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_relvote.formats.reading import Reader

from .facts import SYMMETRIC, Extent, Fact, Passage
from .knowledgenet import is_pronoun

# Our labels as CoNLL04's. Its label Kill is left out.
CONLL04_LABELS = {
    "works_for": "Work_For",
    "headquartered_in": "OrgBased_In",
    "located_in": "Located_In",
    "lives_in": "Live_In",
    "born_in": "Live_In",
}


def read_conll04(path: Path) -> list[Passage]:
    passages, labels = [], set(CONLL04_LABELS.values())
    for record in Reader().read([path]):
        extents = [(span.start, span.end) for span in record.spans]
        facts = [Fact(extents[r.head], r.label, extents[r.tail]) for r in record.relations]
        kept = [fact for fact in facts if fact.label in labels]
        passages.append(Passage(record.text, str(record.id), kept, labels))
    return passages


def count(
    passages: Sequence[Passage], docs: Iterable[Doc], renamed: Mapping[str, str] | None = None
) -> dict[str, PRFScore]:
    """Facts about pronouns are left out. A label is wrong only in a passage checked for it."""
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for passage, doc in zip(passages, docs, strict=True):
        gold = {
            _key(_head(doc, fact.head), fact.label, _head(doc, fact.tail))
            for fact in passage.facts
            if not is_pronoun(passage.text, fact.head) and not is_pronoun(passage.text, fact.tail)
        }
        found = {
            _key(each.head.root.i, (renamed or {}).get(each.label, each.label), each.tail.root.i)
            for each in doc._.relations
        }
        for key in gold | found:
            if key in gold or key[0] in passage.checked:
                scores[key[0]].score_set({key} & found, {key} & gold)
    return dict(sorted(scores.items()))


def summarise(scores: Mapping[str, PRFScore]) -> dict[str, dict[str, float]]:
    rows = {label: {**each.to_dict(), "facts": each.tp + each.fn} for label, each in scores.items()}
    macro = {key: fmean(row[key] for row in rows.values()) for key in "prf"}
    return {**rows, "macro": macro, "micro": sum(scores.values(), PRFScore()).to_dict()}


def _head(doc: Doc, extent: Extent) -> int:
    span = doc.char_span(*extent, alignment_mode="expand")
    return -1 if span is None or not len(span) else span.root.i


def _key(head: int, label: str, tail: int) -> tuple[str, int, int]:
    return (label, tail, head) if label == SYMMETRIC and tail < head else (label, head, tail)
