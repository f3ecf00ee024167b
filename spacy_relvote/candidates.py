"""Which pairs of arguments the voters judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from spacy.tokens import Doc

from .arguments import Arguments
from .errors import RelvoteError, check_range
from .ragged import Array, Ragged
from .tokens import Tokens

# Returns (pairs, 2) argument numbers. A pair is unordered: its class carries the direction.
PairFinder = Callable[[Arguments], Array]


@dataclass(frozen=True)
class Candidates:
    """A batch of Docs with its `pairs`: (pairs, 2) argument numbers, all in text order."""

    docs: Sequence[Doc]
    tokens: Tokens
    arguments: Arguments
    pairs: Array

    @classmethod
    def find(
        cls, docs: Sequence[Doc], tokens: Tokens, arguments: Arguments, finder: PairFinder
    ) -> "Candidates":
        pairs = np.sort(np.asarray(finder(arguments), np.int64).reshape(-1, 2), axis=1)
        n_arguments = len(arguments.spans)
        first, second = np.divmod(np.unique(pairs[:, 0] * n_arguments + pairs[:, 1]), n_arguments)
        if np.any((first == second) | (arguments.docs[first] != arguments.docs[second])):
            raise RelvoteError("The 'candidates' function must pair two arguments of one Doc.")
        return cls(docs, tokens, arguments, np.stack([first, second], axis=1))

    def doc_bounds(self) -> Array:
        """Doc `i` has the pairs from `bounds[i]` to `bounds[i + 1]`."""
        return np.searchsorted(self.arguments.docs[self.pairs[:, 0]], range(len(self.docs) + 1))


def build_sentence_pairs(max_distance: int = 128, max_between: int = 24) -> PairFinder:
    """Pair the arguments of each sentence.

    The heads are at most `max_distance` tokens apart, with at most `max_between` other
    arguments between them. That keeps the cost linear where a "sentence" is really a table.
    """
    check_range("max_distance", max_distance, 1)
    check_range("max_between", max_between, 0)
    return partial(_sentence_pairs, max_distance=max_distance, max_between=max_between)


def _sentence_pairs(arguments: Arguments, *, max_distance: int, max_between: int) -> Array:
    following = np.arange(len(arguments.spans)) + 1
    limits = [
        np.searchsorted(arguments.sentences, arguments.sentences, side="right"),
        np.searchsorted(arguments.heads, arguments.heads + max_distance, side="right"),
        following + max_between + 1,
    ]
    partners = Ragged.ranges(following, np.min(limits, axis=0))
    return np.stack([partners.rows, partners.values], axis=1)
