"""The pairs of arguments that the voters judge."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from spacy.tokens import Doc

from ..arrays.keys import Array, distinct
from ..errors import RelvoteError
from .argument_table import Arguments
from .bags import Bags
from .tokens import Tokens

# Returns (pairs, 2) argument numbers. A pair is unordered: its class carries the direction.
PairSuggester = Callable[[Arguments], Array]
# Two entity types, in alphabetical order.
TypePair = tuple[str, str]


@dataclass(frozen=True)
class Candidates:
    """A batch of Docs with its `pairs`: (pairs, 2) argument numbers, all in text order.

    For a pipe that learned from facts, the pairs are in the order of their `bags` instead.
    """

    docs: Sequence[Doc]
    tokens: Tokens
    arguments: Arguments
    pairs: Array
    bags: Bags | None = None

    @classmethod
    def find(
        cls, docs: Sequence[Doc], tokens: Tokens, arguments: Arguments, suggester: PairSuggester
    ) -> Candidates:
        one, other = np.asarray(suggester(arguments), np.int64).reshape(-1, 2).T
        if ((one == other) | (arguments.docs[one] != arguments.docs[other])).any():
            raise RelvoteError("The 'candidates' function must pair two arguments of one Doc.")
        pairs = np.array([np.minimum(one, other), np.maximum(one, other)]).T
        places, _ = distinct(pairs[:, 0] * len(arguments.spans) + pairs[:, 1])
        return cls(docs, tokens, arguments, pairs[places])

    def in_bags(self, spans_key: str | None) -> Candidates:
        bags, pairs = Bags.gather(self.docs, spans_key, self.arguments, self.pairs)
        return replace(self, pairs=pairs, bags=bags)

    def take(self, rows: Array) -> Candidates:
        return replace(self, pairs=self.pairs[rows], bags=self.bags and self.bags.take(rows))

    def type_pairs(self) -> tuple[list[TypePair], Array]:
        """The combinations of types that occur, and each pair's number among them."""
        names, types = sorted({*self.arguments.types}), self.arguments.types
        one, other = np.array([*map(names.index, types)], np.int64)[self.pairs.T]
        keys = np.minimum(one, other) * len(names) + np.maximum(one, other)
        firsts, places = distinct(keys)
        numbers = (divmod(key, len(names)) for key in keys[firsts].tolist())
        return [(names[first], names[second]) for first, second in numbers], places

    def without(self, unwanted: Collection[TypePair]) -> Candidates:
        """The same batch less the pairs with these combinations of types."""
        if not unwanted or not len(self.pairs):
            return self
        combinations, places = self.type_pairs()
        wanted = np.array([each not in unwanted for each in combinations])
        return self.take(wanted[places])

    def doc_bounds(self) -> Array:
        """Doc `i` has the pairs from `bounds[i]` to `bounds[i + 1]`."""
        return self.arguments.docs[self.pairs[:, 0]].searchsorted(np.arange(len(self.docs) + 1))
