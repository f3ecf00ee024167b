"""Prediction with a bidirectional LSTM, one matrix product a time step.

It computes no padding, and multiplies a repeated word by the input weights once. On a CPU with
only AVX2, that takes a third less time than torch's fused kernel, given enough sequences.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..arrays.keys import Array, renumber

# Larger groups would not fit in the cache.
_GROUP_SIZE = 256


def read_in_steps(directions: Sequence[Any], inputs: Tensor, rows: Array, lengths: Array) -> Tensor:
    """As `read_both_ways`, on a CPU and without a gradient."""
    width = directions[0].hidden_size
    # tanh(x) = 2 sigmoid(2x) - 1, and torch's sigmoid takes under half the time.
    scale = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(width)
    biases = torch.stack([each.bias_ih_l0 + each.bias_hh_l0 for each in directions]) * scale
    input_weights = torch.stack([each.weight_ih_l0.T for each in directions]) * scale
    state_weights = torch.stack([each.weight_hh_l0.T for each in directions]) * scale
    starts, order = lengths.cumsum() - lengths, (-lengths).argsort(kind="stable")
    states = inputs.new_empty(2 * len(rows), width)
    way = np.arange(2)[:, None]
    for group in np.array_split(order, -(-len(order) // _GROUP_SIZE)):
        first, size = starts[group], lengths[group]
        times = np.arange(size[0])[:, None]
        is_real = times < size
        positions = np.array([first + times, first + size - 1 - times])[:, is_real]
        used, numbers = renumber(rows[positions].ravel())
        own = inputs.index_select(0, torch.from_numpy(used)).expand(2, -1, -1)
        projected = torch.baddbmm(biases[:, None], own, input_weights).flatten(end_dim=1)
        places = np.array([numbers.reshape(2, -1) + way * len(used), 2 * positions + way])
        steps = torch.from_numpy(places).split(is_real.sum(axis=1).tolist(), dim=2)
        _recur(projected, state_weights, steps, states)
    return states.view(len(rows), -1)


def _recur(projected: Tensor, weights: Tensor, steps: Sequence[Tensor], states: Tensor) -> None:
    """A step has (2, directions, sequences) rows: to read of `projected`, and to fill of `states`.

    The cells are kept doubled, as their sigmoid needs them.
    """
    state = cell = projected.new_zeros(2, steps[0].shape[2], weights.shape[1])
    for sources, targets in steps:
        if (size := sources.shape[1]) < state.shape[1]:
            state, cell = state[:, :size], cell[:, :size]
        gates = torch.embedding(projected, sources).baddbmm_(state, weights).sigmoid_()
        admit, keep, candidate, emit = gates.chunk(4, dim=2)
        cell = (keep * cell).addcmul_(admit, candidate, value=4).sub_(admit, alpha=2)
        state = torch.addcmul(-emit, emit, cell.sigmoid(), value=2)
        states.numpy()[targets.numpy()] = state.numpy()
