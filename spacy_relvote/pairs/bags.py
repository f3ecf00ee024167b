"""The pairs of mentions that stand for each pair of entities: its bag."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ..annotation.arguments import extent_and_type
from ..annotation.facts import Entity
from ..arrays.keys import Array, combine, distinct
from ..arrays.ragged import RaggedArray
from ..facts.grouping import group_mentions
from .argument_table import Arguments

# A bag keeps so many of its pairs within sentences, the nearest. If it has none, it keeps one.
_MOST_WITHIN = 6


@dataclass(frozen=True)
class Bags:
    """The entities of a batch, in order of Doc and then of type, and a row for each pair.

    A bag's rows are together, the nearest first. A pair has a row in several bags if a mention
    names several entities.
    """

    entities: list[Entity]
    mentions: RaggedArray  # Each entity's argument numbers.
    kinds: Array  # (entities,) a number for each Doc and type
    ends: Array  # (pairs, 2) the entities of the first argument and of the second
    n_together: Array  # (pairs,) the bag's pairs within a sentence, kept or not
    n_partners: Array  # (pairs, 2) the entities of the other's type that share a sentence with each

    @classmethod
    def gather(
        cls, docs: Sequence[Doc], spans_key: str | None, arguments: Arguments, pairs: Array
    ) -> tuple[Bags, Array]:
        """The bags of these (pairs, 2) arguments, and the pairs that they keep."""
        entities, mentions, kinds = _group(docs, spans_key, arguments)
        order = mentions.values.argsort(kind="stable")
        owners = RaggedArray(mentions.rows[order], _count_owners(mentions, arguments))
        firsts = owners.take(pairs[:, 0])
        seconds = owners.take(pairs[firsts.rows, 1])
        ends = np.array([firsts.values[seconds.rows], seconds.values]).T
        is_two = ends[:, 0] != ends[:, 1]
        pairs, ends = pairs[firsts.rows[seconds.rows]][is_two], ends[is_two]

        gaps, distances = (
            np.diff(each[pairs])[:, 0] for each in (arguments.sentences, arguments.heads)
        )
        keys = ends.min(axis=1) * len(entities) + ends.max(axis=1)
        order = np.lexsort((distances, gaps, keys))
        pairs, ends, is_within = pairs[order], ends[order], gaps[order] == 0
        bags = RaggedArray(order, np.unique(keys, return_counts=True)[1])
        n_together = np.bincount(bags.rows[is_within], minlength=len(bags.lengths))[bags.rows]
        kept = bags.columns < np.where(n_together, np.minimum(n_together, _MOST_WITHIN), 1)
        sides = distinct(combine(ends.ravel(), kinds[ends[:, ::-1]].ravel()))[1]
        n_partners = np.bincount(sides, (is_within & (bags.columns == 0)).repeat(2))[sides]
        whole = cls(entities, mentions, kinds, ends, n_together, n_partners.reshape(-1, 2))
        return whole.take(kept), pairs[kept]

    def take(self, rows: Array | slice) -> Bags:
        columns = ("ends", "n_together", "n_partners")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @cached_property
    def members(self) -> RaggedArray:
        """Each bag's pair numbers."""
        keys = self.ends.min(axis=1) * len(self.entities) + self.ends.max(axis=1)
        return RaggedArray(np.arange(len(keys)), np.unique(keys, return_counts=True)[1])

    @cached_property
    def is_flipped(self) -> Array:
        """(pairs,) whether the later argument is of the bag's first entity."""
        return self.ends[:, 0] > self.ends[:, 1]

    @cached_property
    def is_read_backward(self) -> Array:
        """(pairs,) whether the voters' classes run from the later argument to the earlier.

        They run in the order of the types where those differ, so that what is learned about an
        entity holds whichever comes first.
        """
        return self.is_flipped & (self.kinds[self.ends[:, 0]] != self.kinds[self.ends[:, 1]])

    def are_shared(self, arguments: Arguments) -> Array:
        """(arguments,) whether each is a mention of several entities."""
        return _count_owners(self.mentions, arguments) > 1


def _count_owners(mentions: RaggedArray, arguments: Arguments) -> Array:
    return np.bincount(mentions.values, minlength=len(arguments.spans))


def _group(
    docs: Sequence[Doc], spans_key: str | None, arguments: Arguments
) -> tuple[list[Entity], RaggedArray, Array]:
    keys = zip(arguments.docs.tolist(), map(extent_and_type, arguments.spans), strict=True)
    numbers = {key: number for number, key in enumerate(keys)}
    found = []
    for doc in np.unique(arguments.docs).tolist():
        for entity in group_mentions(docs[doc], spans_key=spans_key):
            own = {numbers.get((doc, extent_and_type(span)), -1) for span in entity.mentions}
            if mentions := sorted(own - {-1}):
                found.append(((doc, arguments.types[mentions[0]]), mentions, entity))
    found.sort(key=lambda each: each[:2])
    kinds: dict[tuple[int, str], int] = {}
    return (
        [entity for *_, entity in found],
        RaggedArray(
            np.array([number for _, own, _ in found for number in own], np.int64),
            np.array([len(own) for _, own, _ in found], np.int64),
        ),
        np.array([kinds.setdefault(kind, len(kinds)) for kind, *_ in found], np.int64),
    )
