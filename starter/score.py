"""Scoring a pipeline from raw text: its relations in passages, and its facts in whole articles."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_relvote import Entity, Relation
from spacy_relvote.formats.reading import Reader

from .facts import SYMMETRIC, Fact, Passage, overlap
from .knowledgenet import is_pronoun
from .labelled import Article

# Our labels as those of a corpus. A minus sign swaps head and tail.
KNOWLEDGENET_LABELS = {"acquired": "-subsidiary_of"}
# Its label Kill is left out.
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


def count_relations(
    passages: Sequence[Passage], docs: Iterable[Doc], renamed: Mapping[str, str] = frozendict()
) -> dict[str, PRFScore]:
    """A relation is right if its arguments overlap those of a fact with its label.

    It is wrong only in a passage that was checked for the label. Pronouns and descriptions are
    left out on both sides.
    """
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for passage, doc in zip(passages, docs, strict=True):
        gold = {each for each in passage.facts if _has_names(passage.text, each)}
        found = {_as_fact(each, renamed) for each in doc._.relations}
        found = {each for each in found if _has_names(passage.text, each)}
        for fact in gold:
            is_found = any(_matches(each, fact) for each in found)
            scores[fact.label].tp += is_found
            scores[fact.label].fn += not is_found
        for fact in found:
            if fact.label in passage.checked and not any(_matches(fact, each) for each in gold):
                scores[fact.label].fp += 1
    return dict(sorted(scores.items()))


def count_facts(articles: Iterable[Article], docs: Iterable[Doc]) -> dict[str, PRFScore]:
    """A fact is right if both its names are names of a gold fact's ends. A repeat counts once."""
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for article, doc in zip(articles, docs, strict=True):
        found = set()
        for fact in doc._.facts:
            right = {
                number
                for number, (heads, label, tails) in enumerate(article.facts)
                for a, b in [(fact.head, fact.tail), (fact.tail, fact.head)][: 1 + fact.symmetric]
                if label == fact.label and _is_named(a, heads) and _is_named(b, tails)
            }
            scores[fact.label].fp += not right
            found |= right
        for number, (_, label, _) in enumerate(article.facts):
            scores[label].tp += number in found
            scores[label].fn += number not in found
    return dict(sorted(scores.items()))


def summarise(scores: Mapping[str, PRFScore]) -> dict[str, dict[str, float]]:
    rows = {label: _describe(each) for label, each in scores.items()}
    macro = {key: fmean(row[key] for row in rows.values()) for key in "prf"}
    return {**rows, "macro": macro, "micro": _describe(sum(scores.values(), PRFScore()))}


def _describe(score: PRFScore) -> dict[str, float]:
    return {**score.to_dict(), "facts": score.tp + score.fn, "found": score.tp + score.fp}


def _as_fact(relation: Relation, renamed: Mapping[str, str]) -> Fact:
    ends = [(span.start_char, span.end_char) for span in (relation.head, relation.tail)]
    label = renamed.get(relation.label, relation.label)
    head, tail = reversed(ends) if label.startswith("-") else ends
    return Fact(head, label.removeprefix("-"), tail)


def _has_names(text: str, fact: Fact) -> bool:
    ends = fact.head, fact.tail
    words = [text[slice(*end)].split() for end in ends]
    is_described = any(w[0].lower() == "the" and "".join(w[1:]).islower() for w in words if w)
    return not is_described and not any(is_pronoun(text, end) for end in ends)


def _matches(first: Fact, second: Fact) -> bool:
    orders = [(second.head, second.tail), (second.tail, second.head)]
    return first.label == second.label and any(
        overlap(first.head, head) and overlap(first.tail, tail)
        for head, tail in orders[: 1 + (first.label in SYMMETRIC)]
    )


def _is_named(entity: Entity, names: Iterable[str]) -> bool:
    return _plain(entity.name) in map(_plain, names)


def _plain(name: str) -> str:
    return " ".join(name.lower().split()).removeprefix("the ").rstrip(".")
