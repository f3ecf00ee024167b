"""The gold facts of a Doc, keyed so that another grouping of its mentions can find them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..annotation.facts import Entity, Fact, get_clusters, get_facts, has_facts
from ..annotation.gold_facts import nearest_relation
from ..annotation.relations import Relation, get_unjudged
from ..annotation.sentences import Sentences
from ..arrays.keys import Array
from ..facts.merging import merge_facts
from .candidates import Candidates
from .classes import BACKWARD, FORWARD, SYMMETRIC, Classes, Link
from .keys import LabelMap, SpanKey, span_key

# Two entity numbers, the lesser first.
EntityPair = tuple[int, int]


def read_facts(doc: Doc) -> Sequence[Fact]:
    """In a corpus of facts, a Doc that has only relations has the facts that they state."""
    return get_facts(doc) if has_facts(doc) else merge_facts(doc)


def fact_key(head: int, tail: int, label: str, is_symmetric: bool) -> tuple[EntityPair, Link]:
    direction = SYMMETRIC if is_symmetric else FORWARD if head <= tail else BACKWARD
    return (min(head, tail), max(head, tail)), Link(label, direction)


class GoldFacts:
    """`relations` has each fact as a relation between the nearest mentions of its entities.

    Only the entities of facts have numbers.
    """

    def __init__(self, doc: Doc, label_map: LabelMap, symmetric: Collection[str]) -> None:
        self._label_map = label_map
        self.relations: dict[tuple[EntityPair, Link], Relation] = {}
        self.links: dict[EntityPair, set[Link]] = defaultdict(set)
        facts, sentences = read_facts(doc), Sentences(doc)
        # A corpus may have two entities that are equal in all but their facts.
        entities = [*{id(end): end for each in facts for end in (each.head, each.tail)}.values()]
        numbers = {id(entity): number for number, entity in enumerate(entities)}
        for fact in facts:
            head, tail = numbers[id(fact.head)], numbers[id(fact.tail)]
            pair, link = fact_key(head, tail, fact.label, fact.label in symmetric)
            self.relations[pair, link] = nearest_relation(fact, sentences)
            self.links[pair].add(link)
        self._ids = [entity.kb_id for entity in entities]
        self._sizes = [len(entity.mentions) for entity in entities]
        self._owners: dict[SpanKey, list[int]] = defaultdict(list)
        for number, entity in enumerate(entities):
            for key in self._keys(entity):
                self._owners[key].append(number)
        self._given_ids = {entity.kb_id for entity in get_clusters(doc)} - {None}
        unjudged = get_unjudged(doc)
        self.unjudged_labels = unjudged.labels
        self._unjudged_spans = {span_key(a, label_map) for a, b in unjudged.pairs if a == b}
        self._unjudged_pairs: dict[SpanKey, set[SpanKey]] = defaultdict(set)
        for first, second in ((span_key(s, label_map) for s in p) for p in unjudged.pairs):
            self._unjudged_pairs[first].add(second)
            self._unjudged_pairs[second].add(first)

    def identify(self, entity: Entity) -> int | None:
        """The gold entity that has more than half of these mentions, and no other of its ids."""
        counts = Counter(n for key in self._keys(entity) for n in self._owners.get(key, ()))
        if entity.kb_id in self._given_ids:
            return next((n for n in counts if self._ids[n] == entity.kb_id), None)
        best = max(counts, key=lambda n: (counts[n], -self._sizes[n]), default=None)
        return best if best is not None and 2 * counts[best] > len(entity.mentions) else None

    def is_judged(self, first: Entity, second: Entity) -> bool:
        """Not if all mentions of either are unjudged, or any pair of theirs is."""
        if not self._unjudged_pairs:
            return True
        ones, others = self._keys(first), self._keys(second)
        if self._unjudged_spans >= ones or self._unjudged_spans >= others:
            return False
        return all(others.isdisjoint(self._unjudged_pairs.get(key, ())) for key in ones)

    def _keys(self, entity: Entity) -> set[SpanKey]:
        return {span_key(span, self._label_map) for span in entity.mentions}


class BagMatch(NamedTuple):
    """`FORWARD` runs from the bag's first entity. `pair` is None unless both are gold."""

    pair: EntityPair | None
    links: frozenset[Link]
    is_judged: bool


def match_bags(candidates: Candidates, golds: Sequence[GoldFacts]) -> Iterator[list[BagMatch]]:
    """What the gold says of each Doc's bags."""
    bags = candidates.bags
    assert bags is not None
    ends = np.sort(bags.ends[bags.members.starts]).tolist()
    bounds = bags.members.starts.searchsorted(candidates.doc_bounds())
    for gold, (start, end) in zip(golds, pairwise(bounds), strict=True):
        used = {number for pair in ends[start:end] for number in pair}
        numbers, matches = {n: gold.identify(bags.entities[n]) for n in used}, []
        for first, second in ends[start:end]:
            is_judged = gold.is_judged(bags.entities[first], bags.entities[second])
            if (one := numbers[first]) is None or (other := numbers[second]) is None:
                matches.append(BagMatch(None, frozenset(), is_judged))
                continue
            pair, sign = (min(one, other), max(one, other)), 1 if one <= other else -1
            links = (Link(label, sign * way) for label, way in gold.links.get(pair, ()))
            matches.append(BagMatch(pair, frozenset(links), is_judged))
        yield matches


class BagTargets(NamedTuple):
    """Bag `i` has the next `sizes[i]` of `pairs`, and the target `distributions[rows[i]]`.

    A target is 1 for each class that holds. The voters' classes run against it where `turned`.
    """

    pairs: Array
    rows: Array
    distributions: Array
    sizes: Array
    turned: Array


def make_bag_targets(
    candidates: Candidates, golds: Sequence[GoldFacts], classes: Classes
) -> Iterator[BagTargets | None]:
    """The targets of each Doc, or None where it has no judged bag."""
    bags = candidates.bags
    assert bags is not None
    start, turned = 0, bags.is_flipped != bags.is_read_backward
    for gold, matches in zip(golds, match_bags(candidates, golds), strict=True):
        kept = [i for i, each in enumerate(matches) if each.is_judged or each.links]
        numbers: dict[tuple[frozenset[Link], bool], int] = {}
        rows = [numbers.setdefault(matches[i][1:], len(numbers)) for i in kept]
        targets = np.array(
            [
                classes.target(links, gold.unjudged_labels if is_judged else classes.labels)
                for links, is_judged in numbers
            ]
        )
        members = bags.members.take(start + np.array(kept, np.int64))
        start, pairs = start + len(matches), members.values
        own = pairs, np.array(rows), np.sign(targets), members.lengths, turned[pairs]
        yield BagTargets(*own) if kept else None
