"""Telling a corpus of facts from one of relations, and where in the text to show a fact."""

from collections.abc import Iterable
from itertools import pairwise

from spacy.tokens import Doc, Span

from .facts import Fact
from .relations import FACTS, Relation
from .sentences import Sentences
from .storage import read_entries


def count_gold_facts(doc: Doc) -> int:
    """Those without evidence. The others were merged from relations, which say more."""
    facts = (fact for _, entry in read_entries(doc, FACTS) for fact in entry["facts"])
    return sum(not fact["evidence"] for fact in facts)


def labels_facts(docs: Iterable[Doc]) -> bool:
    """Whether these gold Docs are learned from, and scored, by their facts."""
    return any(map(count_gold_facts, docs))


def nearest_relation(fact: Fact, sentences: Sentences) -> Relation:
    """The fact as a relation between the nearest mentions of its entities."""

    def distance(pair: tuple[Span, Span]) -> tuple[bool, int, int]:
        head, tail = (span.start for span in pair)
        gap = sentences.number(head) - sentences.number(tail)
        return pair[0] == pair[1], abs(gap), abs(head - tail)

    mentions = [(span, False) for span in fact.head.mentions]
    mentions += [(span, True) for span in fact.tail.mentions]
    neighbours = pairwise(sorted(mentions, key=lambda each: each[0].start))
    pairs = (
        (b, a) if is_tail else (a, b) for (a, is_tail), (b, other) in neighbours if is_tail != other
    )
    return Relation(*min(pairs, key=distance), fact.label, symmetric=fact.symmetric)
