"""The gold annotation of a Doc, keyed so that another tokenisation of its text can find it."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from spacy.tokens import Doc

from ..annotation.facts import get_facts
from ..annotation.relations import Relation, get_relations, get_unjudged
from .argument_table import Arguments
from .classes import BACKWARD, FORWARD, SYMMETRIC, Link
from .gold_facts import GoldFacts
from .keys import LabelMap, SpanKey, span_key

PairKey = tuple[SpanKey, SpanKey]


def argument_keys(arguments: Arguments) -> list[SpanKey]:
    return [
        (span.start_char, span.end_char, name)
        for span, name in zip(arguments.spans, arguments.types, strict=True)
    ]


def link_of(
    relation: Relation, label_map: LabelMap, symmetric: Collection[str]
) -> tuple[PairKey, Link]:
    head, tail = span_key(relation.head, label_map), span_key(relation.tail, label_map)
    direction = FORWARD if head <= tail else BACKWARD
    link = Link(relation.label, SYMMETRIC if relation.label in symmetric else direction)
    return pair_key(head, tail), link


@dataclass(frozen=True)
class Annotation:
    """A Doc's relations and unjudged pairs. In every key the lesser span comes first.

    Where it has `facts`, each of those stands here as the nearest pair of its mentions.
    """

    relations: Mapping[tuple[PairKey, Link], Relation]
    links: Mapping[PairKey, frozenset[Link]]
    unjudged_pairs: frozenset[PairKey]
    unjudged_labels: frozenset[str]
    # The keys of `relations`, each as often as there are facts that it stands for.
    listed: Collection[tuple[PairKey, Link]]
    facts: GoldFacts | None

    @classmethod
    def read(
        cls, doc: Doc, label_map: LabelMap, symmetric: Collection[str], *, by_facts: bool = False
    ) -> Annotation:
        facts = GoldFacts(doc, label_map, symmetric) if by_facts else None
        listed = facts.relations.values() if facts else get_relations(doc)
        relations = {link_of(each, label_map, symmetric): each for each in listed}
        links = defaultdict(set)
        for pair, link in relations:
            links[pair].add(link)
        unjudged = get_unjudged(doc)
        pairs = (pair_key(*(span_key(s, label_map) for s in pair)) for pair in unjudged.pairs)
        return cls(
            relations,
            {pair: frozenset(each) for pair, each in links.items()},
            frozenset(pairs),
            unjudged.labels,
            [link_of(each, label_map, symmetric) for each in listed] if facts else relations,
            facts,
        )

    def links_from(self, first: SpanKey, second: SpanKey) -> frozenset[Link]:
        """The pair's links, with `FORWARD` meaning from `first` to `second`."""
        links = self.links.get(pair_key(first, second), frozenset())
        if first <= second:
            return links
        return frozenset(Link(label, -direction) for label, direction in links)

    def judge(self, pair: PairKey, link: Link) -> bool | None:
        """Whether a predicted link is right, or None where nobody checked."""
        if link in self.links.get(pair, ()):
            return True
        return None if pair in self.unjudged_pairs or link.label in self.unjudged_labels else False


def symmetric_labels(docs: Collection[Doc]) -> set[str]:
    """The labels that any relation or fact in the Docs marks as symmetric."""
    labels = {each.label for doc in docs for each in get_relations(doc) if each.symmetric}
    return labels | {each.label for doc in docs for each in get_facts(doc) if each.symmetric}


def pair_key(first: SpanKey, second: SpanKey) -> PairKey:
    return (first, second) if first <= second else (second, first)
