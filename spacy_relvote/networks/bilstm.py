"""A bidirectional LSTM over sequences of unequal length.

Each direction is an LSTM of its own, so that padding always comes last. Packed sequences would
rule out torch's fused kernel, which is several times as fast on a CPU.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..arrays.batching import group_by_length
from ..arrays.keys import Array
from .stepped_lstm import read_in_steps

_LEAST_CELLS, _MOST_CELLS = 512, 4096
# Each new shape costs a kernel, which takes longer to make than a sentence takes to read.
_LENGTH_STEP = 4
# With fewer sequences, the calls of each step cost more than stepping saves.
_FEWEST_STEPPED = 48
# With AVX-512, the fused kernel multiplies over twice as fast as torch's matrix product.
_STEPS_PAY = torch.backends.cpu.get_cpu_capability() == "AVX2"


def read_both_ways(
    directions: Sequence[nn.Module], inputs: Tensor, lengths: Array, rows: Array | None = None
) -> Tensor:
    """The (positions, 2 * width) states of a forward and a backward LSTM.

    The sequences lie end to end. Position `n` reads `inputs[rows[n]]`, by default `inputs[n]`.
    """
    rows = np.arange(len(inputs)) if rows is None else rows
    is_stepped = _STEPS_PAY and len(lengths) >= _FEWEST_STEPPED and inputs.is_cpu
    read = read_in_steps if is_stepped and not torch.is_grad_enabled() else read_padded
    return read(directions, inputs, rows, lengths)


def read_padded(
    directions: Sequence[nn.Module], inputs: Tensor, rows: Array, lengths: Array
) -> Tensor:
    grids, cells = _pad(lengths)
    halves = []
    for way, lstm in enumerate(directions):
        own = (torch.as_tensor(rows[grid[way]], device=inputs.device) for grid in grids)
        outputs = [lstm(functional.embedding(each, inputs))[0].flatten(end_dim=1) for each in own]
        places = torch.as_tensor(cells[way], device=inputs.device)
        halves.append(torch.cat(outputs).index_select(0, places))
    return torch.cat(halves, dim=1)


def _pad(lengths: Array) -> tuple[list[Array], Array]:
    """Groups of like length, as (2, longest, sequences) positions: forwards, then backwards.

    Also the (2, positions) place of each in the flattened groups of either direction.
    """
    starts, grids, n_cells = lengths.cumsum() - lengths, [], 0
    cells = np.empty((2, lengths.sum()), np.int64)
    for group in group_by_length(lengths, _LEAST_CELLS, _MOST_CELLS):
        first, size = starts[group], lengths[group]
        times = np.arange(size[0] + -size[0] % _LENGTH_STEP)[:, None]
        steps, is_real = np.minimum(times, size - 1), times < size
        grids.append(grid := np.array([first + steps, first + size - 1 - steps]))
        places = is_real.ravel().nonzero()[0] + n_cells
        cells[0, grid[0][is_real]] = cells[1, grid[1][is_real]] = places
        n_cells += is_real.size
    return grids, cells
