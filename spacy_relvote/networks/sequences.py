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

from ..ragged import Array, Ragged, combine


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
    grid: Tensor  # (sequences, longest) each sequence's places in that order, as `Sequences.grid`.


class Sequences:
    """Sequences of `lengths` positions, laid end to end."""

    def __init__(self, lengths: Array, factors: Sequence[Factor], device: torch.device) -> None:
        self._steps = Ragged.ranges(np.zeros_like(lengths), lengths)
        self._factors = factors
        self._device = device
        self._windows: dict[tuple[int, ...], Windows] = {}
        self._packings: dict[tuple[bool, ...], Packing] = {}

    @cached_property
    def grid(self) -> Tensor:
        """(sequences, longest) positions. Padding repeats the last, which leaves a max as it is."""
        return self._tensor(self._steps.starts[:, None] + self._padded_steps())

    def windows(self, widths: tuple[int, ...]) -> Windows:
        if widths not in self._windows:
            self._windows[widths] = self._find_windows(widths)
        return self._windows[widths]

    def packing(self, reverse: tuple[bool, ...]) -> Packing:
        if reverse not in self._packings:
            self._packings[reverse] = self._pack(reverse)
        return self._packings[reverse]

    def _find_windows(self, widths: tuple[int, ...]) -> Windows:
        steps = self._steps
        reach = np.arange(max(widths))
        # A window that runs off the end of its sequence reads zeros there.
        inside = steps.values[:, None] + reach < steps.lengths[steps.rows, None]
        places = (np.arange(len(inside))[:, None] + reach) * inside
        tap_places = np.concatenate([np.arange(width) for width in widths])
        taps = np.arange(len(tap_places))

        products, sizes, at = [], [], []
        n_windows = 0
        for keys, rows in self._factors:
            windows = np.where(inside, keys[places], -1)
            _, firsts, numbers = np.unique(
                combine(*windows.T), return_index=True, return_inverse=True
            )
            tapped = windows[firsts][:, tap_places]  # (distinct windows, taps)
            products.append((rows[tapped] * len(taps) + taps[:, None])[tapped >= 0].ravel())
            filled = np.minimum(inside[firsts].sum(axis=1, keepdims=True), widths)
            sizes.append(filled.ravel() * rows.shape[1])
            at.append(numbers + n_windows)
            n_windows += len(firsts)
        bags = Ragged(np.concatenate(products), np.concatenate(sizes))
        return Windows(*map(self._tensor, (bags.values, bags.starts, np.stack(at, axis=1))))

    def _pack(self, reverse: tuple[bool, ...]) -> Packing:
        steps, lengths = self._steps, self._steps.lengths
        ranks = np.argsort(np.argsort(-lengths, kind="stable"))
        step_sizes = np.bincount(steps.values)
        step_starts = step_sizes.cumsum() - step_sizes
        positions = np.empty((len(reverse), len(steps.values)), np.int64)
        for row, backward in zip(positions, reverse, strict=True):
            times = lengths[steps.rows] - 1 - steps.values if backward else steps.values
            row[step_starts[times] + ranks[steps.rows]] = np.arange(len(row))
        grid = step_starts[self._padded_steps()] + ranks[:, None]
        return Packing(step_sizes.tolist(), self._tensor(positions), self._tensor(grid))

    def _padded_steps(self) -> Array:
        lengths = self._steps.lengths
        return np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._device)
