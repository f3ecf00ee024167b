"""The pairs of arguments that the voters judge."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from spacy.tokens import Doc

from ..arrays.keys import Array
from ..errors import RelvoteError
from .argument_table import Arguments
from .tokens import Tokens

# Returns (pairs, 2) argument numbers. A pair is unordered: its class carries the direction.
PairSuggester = Callable[[Arguments], Array]
# Two entity types, in alphabetical order.
TypePair = tuple[str, str]


@dataclass(frozen=True)
class Candidates:
    """A batch of Docs with its `pairs`: (pairs, 2) argument numbers, all in text order."""

    docs: Sequence[Doc]
    tokens: Tokens
    arguments: Arguments
    pairs: Array

    @classmethod
    def find(
        cls, docs: Sequence[Doc], tokens: Tokens, arguments: Arguments, suggester: PairSuggester
    ) -> Candidates:
        pairs = np.sort(np.asarray(suggester(arguments), np.int64).reshape(-1, 2), axis=1)
        n_arguments = len(arguments.spans)
        first, second = np.divmod(np.unique(pairs[:, 0] * n_arguments + pairs[:, 1]), n_arguments)
        if np.any((first == second) | (arguments.docs[first] != arguments.docs[second])):
            raise RelvoteError("The 'candidates' function must pair two arguments of one Doc.")
        return cls(docs, tokens, arguments, np.stack([first, second], axis=1))

    def type_pairs(self) -> tuple[list[TypePair], Array]:
        """The combinations of types that occur, and each pair's number among them."""
        names, numbers = np.unique(self.arguments.types, return_inverse=True)
        first, second = np.sort(numbers[self.pairs], axis=1).T
        keys, places = np.unique(first * len(names) + second, return_inverse=True)
        return [*zip(*names[np.stack(np.divmod(keys, len(names)))].tolist(), strict=True)], places

    def without(self, unwanted: Collection[TypePair]) -> Candidates:
        """The same batch less the pairs with these combinations of types."""
        if not unwanted or not len(self.pairs):
            return self
        combinations, places = self.type_pairs()
        wanted = np.array([each not in unwanted for each in combinations])
        return replace(self, pairs=self.pairs[wanted[places]])

    def doc_bounds(self) -> Array:
        """Doc `i` has the pairs from `bounds[i]` to `bounds[i + 1]`."""
        return np.searchsorted(self.arguments.docs[self.pairs[:, 0]], range(len(self.docs) + 1))
