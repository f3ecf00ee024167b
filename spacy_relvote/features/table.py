"""The extracted features of some pairs, which can be cut up and joined without the Docs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray


@dataclass(frozen=True)
class Features:
    """Token columns, stored once, and pairs that each read a stretch of them: their context.

    Places in `heads`, `extents` and `paths` count from the start of the pair's context.
    """

    tokens: Array  # (tokens,) numbers, counted through the Docs
    words: Array  # (tokens,) keys
    chunks: Array  # (tokens,) chunk tags
    arcs: Array  # (tokens, arc labels), true for the labels of the token's own and children's arcs
    columns: Array  # (tokens, 1 + token features) numbers from 1: the own arc label, then those.
    starts: Array  # (pairs,)
    lengths: Array  # (pairs,)
    heads: Array  # (pairs, 2)
    types: Array  # (pairs, 2)
    extents: Array  # (pairs, 2, 2) each argument's start and end
    paths: RaggedArray  # Values are (place, slope): see `Paths`.
    indicators: RaggedArray  # Rows of the log-linear table.

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, pairs: Array) -> Features:
        """These pairs, with only the tokens that they read."""
        starts, lengths = self.starts[pairs], self.lengths[pairs]
        size = len(self.tokens) + 1
        edges = np.bincount(starts, minlength=size) - np.bincount(starts + lengths, minlength=size)
        used = edges.cumsum().nonzero()[0]
        if len(used) == len(self.tokens) and np.array_equal(pairs, np.arange(len(self))):
            return self
        return Features(
            tokens=self.tokens[used],
            words=self.words[used],
            chunks=self.chunks[used],
            arcs=self.arcs[used],
            columns=self.columns[used],
            starts=used.searchsorted(starts),
            lengths=lengths,
            heads=self.heads[pairs],
            types=self.types[pairs],
            extents=self.extents[pairs],
            paths=self.paths.take(pairs),
            indicators=self.indicators.take(pairs),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Features], doc_starts: Array) -> Features:
        """`doc_starts` is what to add to each part's token numbers."""
        shifts = np.cumsum([0, *(len(part.words) for part in parts)])
        return cls(
            tokens=np.concatenate([part.tokens + doc_starts[i] for i, part in enumerate(parts)]),
            words=np.concatenate([part.words for part in parts]),
            chunks=np.concatenate([part.chunks for part in parts]),
            arcs=np.concatenate([part.arcs for part in parts]),
            columns=np.concatenate([part.columns for part in parts]),
            starts=np.concatenate([part.starts + shifts[i] for i, part in enumerate(parts)]),
            lengths=np.concatenate([part.lengths for part in parts]),
            heads=np.concatenate([part.heads for part in parts]),
            types=np.concatenate([part.types for part in parts]),
            extents=np.concatenate([part.extents for part in parts]),
            paths=RaggedArray.concatenate([part.paths for part in parts]),
            indicators=RaggedArray.concatenate([part.indicators for part in parts]),
        )

    def batches(self, max_tokens: int) -> Iterator[Array]:
        """Groups of pairs, longest first, that fill at most `max_tokens` when padded.

        Pairs of one sentence stay together, so that its tokens are projected once.
        """
        order = (-self.lengths).argsort(kind="stable")
        while len(order):
            size = max(1, max_tokens // self.lengths[order[0]])
            yield order[:size]
            order = order[size:]
