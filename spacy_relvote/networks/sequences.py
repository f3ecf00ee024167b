"""A batch of input sequences in factored form, and the index arithmetic on it.

The input at a position is a concatenation of columns, and each column's value is a row of a
small matrix: a word, a distance, an entity type. The sequences are never written out. A
network multiplies the distinct rows by its weights, and then only adds up the results.
The indices for that are worked out here, on the CPU, once for all the networks of a committee.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..arrays.keys import Array, combine, distinct
from ..arrays.ragged import RaggedArray


class Factor(NamedTuple):
    """Columns that vary together. Position `n` reads `rows[keys[n]]`, one row a column.

    Rows are numbered through the matrices of all columns, stacked in order.
    """

    keys: Array  # (positions,)
    rows: Array  # (keys, columns)


class Windows(NamedTuple):
    """Each distinct window of each factor, as bags of (row, tap) products to add up."""

    products: Tensor  # All the bags, flat: `row * taps + tap`.
    offsets: Tensor  # (windows * widths,) the start of each bag.
    at: Tensor  # (positions, factors) the windows that start at each position.


class Packing(NamedTuple):
    """Positions in time-major order, longest sequence first, for each direction of reading."""

    step_sizes: list[int]  # How many sequences are still running at each step.
    positions: Tensor  # (directions, positions)
    grid: Tensor  # (sequences, longest, directions) where `Sequences.grid` is in `positions`, flat.


class Sequences:
    """Sequences of `lengths` positions, laid end to end."""

    def __init__(self, lengths: Array, factors: Sequence[Factor], device: torch.device) -> None:
        self._steps = RaggedArray.ranges(np.zeros_like(lengths), lengths)
        self._factors = factors
        self._device = device
        self._windows: dict[tuple[tuple[int, ...], bool], Windows] = {}
        self._packings: dict[tuple[bool, ...], Packing] = {}

    @cached_property
    def grid(self) -> Tensor:
        """(sequences, longest) positions. Padding repeats the last, which leaves a max as it is."""
        return self._tensor(self._grid)

    @cached_property
    def cells(self) -> Tensor:
        """(positions,) the place of each in the flattened `grid`."""
        return self._tensor(self._steps.rows * self._grid.shape[1] + self._steps.values)

    @cached_property
    def unfactored(self) -> Sequences:
        """Sequences of the same lengths over one column, with a row for each position."""
        positions = np.arange(len(self._steps.values))
        return Sequences(self._steps.lengths, [Factor(positions, positions[:, None])], self._device)

    def windows(self, widths: tuple[int, ...], *, centred: bool = False) -> Windows:
        if (widths, centred) not in self._windows:
            self._windows[widths, centred] = self._find_windows(widths, centred)
        return self._windows[widths, centred]

    def packing(self, reverse: tuple[bool, ...]) -> Packing:
        if reverse not in self._packings:
            self._packings[reverse] = self._pack(reverse)
        return self._packings[reverse]

    def _find_windows(self, widths: tuple[int, ...], centred: bool) -> Windows:
        if widths == (1,):
            return self._single_windows()
        steps = self._steps
        shifts = np.concatenate([np.arange(n) - centred * ((n - 1) // 2) for n in widths])
        reach = np.arange(shifts.min(), shifts.max() + 1)
        # A window that runs off an end of its sequence reads zeros there.
        reached = steps.values[:, None] + reach
        inside = (reached >= 0) & (reached < steps.lengths[steps.rows, None])
        places = (np.arange(len(inside))[:, None] + reach) * inside
        tap_places, taps = shifts - reach[0], np.arange(len(shifts))
        first_taps = np.cumsum(widths) - widths

        products, sizes, at = [], [], []
        n_windows = 0
        for keys, rows in self._factors:
            windows = np.where(inside, keys[places], -1)
            firsts, numbers = distinct(combine(*windows.T))
            tapped = windows[firsts][:, tap_places]  # (distinct windows, taps)
            products.append((rows[tapped] * len(taps) + taps[:, None])[tapped >= 0].ravel())
            filled = np.add.reduceat(tapped >= 0, first_taps, axis=1, dtype=np.int64)
            sizes.append(filled.ravel() * rows.shape[1])
            at.append(numbers + n_windows)
            n_windows += len(firsts)
        bags = RaggedArray(np.concatenate(products), np.concatenate(sizes))
        return Windows(*map(self._tensor, (bags.values, bags.starts, np.stack(at, axis=1))))

    def _single_windows(self) -> Windows:
        """A window of one position is a key of its factor, so there are none to search for."""
        tables = [factor.rows for factor in self._factors]
        n_keys, n_columns = np.array([table.shape for table in tables]).T
        bags = RaggedArray(np.concatenate(tables, axis=None), n_columns.repeat(n_keys))
        at = np.array([factor.keys for factor in self._factors]).T + (n_keys.cumsum() - n_keys)
        return Windows(*map(self._tensor, (bags.values, bags.starts, np.ascontiguousarray(at))))

    def _pack(self, reverse: tuple[bool, ...]) -> Packing:
        steps, lengths = self._steps, self._steps.lengths
        ranks = np.argsort(np.argsort(-lengths, kind="stable"))
        step_sizes = np.bincount(steps.values)
        step_starts = step_sizes.cumsum() - step_sizes
        positions = np.empty((len(reverse), len(steps.values)), np.int64)
        grids = []
        for number, backward in enumerate(reverse):
            times = lengths[steps.rows] - 1 - steps.values if backward else steps.values
            places = step_starts[times] + ranks[steps.rows]
            positions[number, places] = np.arange(len(places))
            grids.append(places[self._grid] + number * len(places))
        grid = np.stack(grids, axis=2)
        return Packing(step_sizes.tolist(), self._tensor(positions), self._tensor(grid))

    @cached_property
    def _grid(self) -> Array:
        starts, lengths = self._steps.starts[:, None], self._steps.lengths[:, None]
        return starts + np.minimum(np.arange(lengths.max()), lengths - 1)

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._device)
