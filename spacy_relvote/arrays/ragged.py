"""Lists of unequal length as flat NumPy arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .keys import ITEM_BASE, Array, combine


@dataclass(frozen=True)
class RaggedArray:
    """Row `i` is the next `lengths[i]` of `values`."""

    values: Array
    lengths: Array

    @classmethod
    def ranges(cls, starts: Array, ends: Array) -> RaggedArray:
        """A row `range(start, end)` for each start and end."""
        lengths = np.maximum(ends - starts, 0)
        shifts = (starts + lengths - lengths.cumsum()).repeat(lengths)
        return cls(np.arange(len(shifts)) + shifts, lengths)

    @classmethod
    def concatenate(cls, parts: Sequence[RaggedArray]) -> RaggedArray:
        return cls(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.lengths for part in parts]),
        )

    @cached_property
    def starts(self) -> Array:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def rows(self) -> Array:
        """For each value, the row that it is in."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    @cached_property
    def columns(self) -> Array:
        """For each value, its place in its row."""
        return np.arange(len(self.values)) - self.starts[self.rows]

    def with_values(self, values: Array) -> RaggedArray:
        return RaggedArray(values, self.lengths)

    def take(self, rows: Array) -> RaggedArray:
        starts = self.starts[rows]
        places = RaggedArray.ranges(starts, starts + self.lengths[rows])
        return places.with_values(self.values[places.values])

    def keep(self, mask: Array) -> RaggedArray:
        """The same rows with only the values where `mask` holds."""
        return RaggedArray(
            self.values[mask], np.bincount(self.rows[mask], minlength=len(self.lengths))
        )

    def sequence_keys(self, *fields: Array) -> Array:
        """A key for each row, read as a sequence whose items are `fields` (shaped as `values`).

        Equal sequences get equal keys, and an empty row gets 0.
        """
        powers = np.full(self.lengths.max(initial=0), ITEM_BASE).cumprod()
        totals = np.zeros(len(self.values) + 1, np.uint64)
        (combine(*fields) * powers[self.columns]).cumsum(out=totals[1:])
        return totals[self.starts + self.lengths] - totals[self.starts]
