"""A bidirectional LSTM over sequences of unequal length.

Each direction is an LSTM of its own, so that padding always comes last. Packed sequences would
rule out torch's fused kernel, which is several times as fast on a CPU.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..arrays.batching import group_by_length
from ..arrays.keys import Array

_LEAST_CELLS, _MOST_CELLS = 512, 4096
# Each new shape costs a kernel, which takes longer to make than a sentence takes to read.
_LENGTH_STEP = 4


class Grids(NamedTuple):
    """Sequences that lie end to end, padded in groups of like length."""

    groups: list[Tensor]  # (2, longest, sequences) positions: forwards, then backwards
    cells: Tensor  # (2, positions) the place of each in the flattened groups of either direction

    @classmethod
    def of(cls, lengths: Array, device: torch.device) -> Self:
        starts, groups, n_cells = lengths.cumsum() - lengths, [], 0
        cells = np.empty((2, lengths.sum()), np.int64)
        for group in group_by_length(lengths, _LEAST_CELLS, _MOST_CELLS):
            first, size = starts[group], lengths[group]
            times = np.arange(size[0] + -size[0] % _LENGTH_STEP)[:, None]
            steps, is_real = np.minimum(times, size - 1), times < size
            grid = np.array([first + steps, first + size - 1 - steps])
            places = is_real.ravel().nonzero()[0] + n_cells
            cells[0, grid[0][is_real]] = cells[1, grid[1][is_real]] = places
            groups.append(torch.as_tensor(grid, device=device))
            n_cells += is_real.size
        return cls(groups, torch.as_tensor(cells, device=device))

    def read(self, directions: Sequence[nn.Module], inputs: Tensor) -> list[Tensor]:
        """The (positions, width) states of the forward and of the backward LSTM."""
        halves = []
        for way, lstm in enumerate(directions):
            outputs = [lstm(functional.embedding(grid[way], inputs))[0] for grid in self.groups]
            flat = torch.cat([each.flatten(end_dim=1) for each in outputs])
            halves.append(flat.index_select(0, self.cells[way]))
        return halves
