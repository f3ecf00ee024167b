"""From a Doc's relations to its facts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from operator import attrgetter

from spacy.tokens import Doc

from ..annotation.arguments import extent_and_type
from ..annotation.facts import Entity, Fact
from ..annotation.relations import Relation, get_relations
from .grouping import find_groups


def merge_facts(
    doc: Doc, *, spans_key: str | None = None, clusters: str = "coref", pronouns: bool = True
) -> list[Fact]:
    """The facts that the Doc's relations state, in the order of their first evidence."""
    if not (relations := get_relations(doc)):
        return []
    entities = find_groups(doc, relations, spans_key, clusters, pronouns)
    return facts_between(entities, relations)


def facts_between(entities: Sequence[Entity], relations: Iterable[Relation]) -> list[Fact]:
    """A fact has the score of its best relation, which comes first in its evidence.

    A relation within one entity, or with an argument of no entity, is left out.
    """
    owners = defaultdict(list)
    for number, entity in enumerate(entities):
        for span in entity.mentions:
            owners[extent_and_type(span)].append(number)
            if span.label:
                owners[span.start, span.end, 0].append(number)
    evidence = defaultdict(list)
    for relation in relations:
        heads, tails = (
            owners[extent_and_type(relation.head)],
            owners[extent_and_type(relation.tail)],
        )
        for head, tail in product(heads, tails):
            if head != tail:
                first, second = sorted((head, tail)) if relation.symmetric else (head, tail)
                evidence[first, second, relation.label].append(relation)
    facts = []
    for (head, tail, label), found in evidence.items():
        found.sort(key=attrgetter("score"), reverse=True)
        score, symmetric = found[0].score, found[0].symmetric
        facts.append(Fact(entities[head], entities[tail], label, score, tuple(found), symmetric))
    return facts
