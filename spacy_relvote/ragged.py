"""Lists of unequal length as flat NumPy arrays, and 64-bit keys for their contents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Saved models hold keys made with these two odd numbers: they are part of the stored format.
_FIELD_BASE = np.uint64(0x9E3779B97F4A7C15)
_ITEM_BASE = np.uint64(0xC2B2AE3D27D4EB4F)


@dataclass(frozen=True)
class Ragged:
    """Row `i` is the next `lengths[i]` of `values`."""

    values: Array
    lengths: Array

    @classmethod
    def ranges(cls, starts: Array, ends: Array) -> "Ragged":
        """A row `range(start, end)` for each start and end."""
        lengths = np.maximum(ends - starts, 0)
        shifts = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
        return cls(np.arange(len(shifts)) + shifts, lengths)

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> "Ragged":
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
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def columns(self) -> Array:
        """For each value, its place in its row."""
        return np.arange(len(self.values)) - self.starts[self.rows]

    def with_values(self, values: Array) -> "Ragged":
        return Ragged(values, self.lengths)

    def take(self, rows: Array) -> "Ragged":
        starts = self.starts[rows]
        places = Ragged.ranges(starts, starts + self.lengths[rows])
        return places.with_values(self.values[places.values])

    def keep(self, mask: Array) -> "Ragged":
        """The same rows with only the values where `mask` holds."""
        return Ragged(self.values[mask], np.bincount(self.rows[mask], minlength=len(self.lengths)))

    def sequence_keys(self, *fields: Array) -> Array:
        """A key for each row, read as a sequence whose items are `fields` (shaped as `values`).

        Equal sequences get equal keys, and an empty row gets 0.
        """
        powers = np.full(self.lengths.max(initial=0), _ITEM_BASE).cumprod()
        totals = np.zeros(len(self.values) + 1, np.uint64)
        np.cumsum(combine(*fields) * powers[self.columns], out=totals[1:])
        return totals[self.starts + self.lengths] - totals[self.starts]


def combine(*fields: Array) -> Array:
    """A uint64 key for each tuple of integers, by a polynomial hash that wraps around."""
    keys = fields[0].astype(np.uint64, copy=False)
    for values in fields[1:]:
        keys = keys * _FIELD_BASE + values.astype(np.uint64, copy=False)
    return keys


def find(keys: Array, inventory: Array) -> Array:
    """The place of each key in a sorted inventory, or -1."""
    if not len(inventory):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(inventory, keys), len(inventory) - 1)
    return np.where(inventory[places] == keys, places, -1)
