"""The recurrent encoders."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .encoder import Encoder
from .projection import add_rows, project_windows
from .sequences import Sequences

# For each pass over the sequence, whether it starts from the end.
DIRECTIONS = {"forward": (False,), "backward": (True,), "bidirectional": (False, True)}


class Recurrent(Encoder):
    """A cell that runs over the sequence once for each direction, from a state of zeros.

    torch's own recurrent modules cannot take `x W` ready made, which is what pairs share.
    """

    n_gates: int

    def __init__(self, input_width: int, *, hidden_width: int, direction: str) -> None:
        super().__init__()
        self.reverse = DIRECTIONS[direction]
        self.output_width = len(self.reverse) * hidden_width
        self.input_weight = nn.Parameter(
            torch.empty(input_width, self.n_gates * self.output_width).uniform_(-0.2, 0.2)
        )
        self.bias = nn.Parameter(torch.zeros(self.n_gates * self.output_width))
        passes = [
            torch.cat([self.draw_gate(hidden_width) for _ in range(self.n_gates)], dim=1)
            for _ in self.reverse
        ]
        self.state_weight = nn.Parameter(torch.stack(passes))

    def draw_gate(self, width: int) -> Tensor:
        """The initial (width, width) weights from the state to one gate."""
        raise NotImplementedError

    def recur(self, gates: Tensor, step_sizes: list[int]) -> Tensor:
        """Packed (passes, positions, n_gates * hidden) projected inputs to packed states."""
        raise NotImplementedError

    def norm_limited(self) -> list[Tensor]:
        return [self.input_weight, self.state_weight]

    def forward(self, columns: Sequence[Tensor], sequences: Sequences) -> Tensor:
        n_passes, hidden_width, gates_width = self.state_weight.shape
        windows, packing = sequences.windows((1,)), sequences.packing(self.reverse)
        parts = project_windows(columns, self.input_weight, windows, n_outputs=len(self.bias))
        # Every position adds one part from each factor, so each part carries a share of the bias.
        parts = parts.add(self.bias, alpha=1 / windows.at.shape[1])
        passes = torch.arange(n_passes, device=parts.device)[:, None, None]
        rows = windows.at[packing.positions] * n_passes + passes
        states = self.recur(add_rows(parts.view(-1, gates_width), rows), packing.step_sizes)
        return functional.embedding(packing.grid, states.view(-1, hidden_width)).flatten(2)


class FF(Recurrent):
    """The plain cell, `h' = sigmoid(x W + b + h U)` (Nguyen & Grishman 2015, 2.1.2)."""

    n_gates = 1

    def draw_gate(self, width: int) -> Tensor:
        return torch.empty(width, width).uniform_(-0.2, 0.2)

    def recur(self, gates: Tensor, step_sizes: list[int]) -> Tensor:
        first, *later = gates.split(step_sizes, dim=1)
        states = [first.sigmoid()]
        for step in later:
            previous = states[-1][:, : step.shape[1]]
            states.append(torch.baddbmm(step, previous, self.state_weight).sigmoid())
        return torch.cat(states, dim=1)


class GRU(Recurrent):
    """Gated recurrent units (Cho et al. 2014).

    r, z = sigmoid(x W_rz + b_rz + h U_rz)
    c = tanh(x W_c + b_c + r * (h U_c))
    h' = z * h + (1 - z) * c
    """

    n_gates = 3

    def draw_gate(self, width: int) -> Tensor:
        return nn.init.orthogonal_(torch.empty(width, width))

    def recur(self, gates: Tensor, step_sizes: list[int]) -> Tensor:
        return _GatedRecurrence.apply(gates, self.state_weight, step_sizes, torch.is_grad_enabled())


class _GatedRecurrence(torch.autograd.Function):
    """The loop over time, on packed (passes, positions, 3 * hidden) projected inputs.

    The backward pass is written out so that the weights' gradient is one matrix product and
    not one a step. The projected inputs are overwritten with r, z and c.
    """

    @staticmethod
    def forward(ctx: Any, gates: Tensor, weight: Tensor, sizes: list[int], learns: bool) -> Tensor:
        width = weight.shape[1]
        states = gates.new_empty(*gates.shape[:2], width)
        state = states.new_zeros(len(states), sizes[0], width)
        previous, echoes = [], []
        # All views are made ahead: for one short Doc, the calls cost as much as the arithmetic.
        views = (gates[:, :, : 2 * width], *gates.chunk(3, dim=2), states)
        for reset_update, reset, update, candidate, output in _steps(sizes, *views):
            if output.shape != state.shape:
                state = state[:, : output.shape[1]]
            echo_rz, echo_c = torch.bmm(state, weight).split_with_sizes((2 * width, width), 2)
            reset_update.add_(echo_rz).sigmoid_()
            # tanh(x) = 2 sigmoid(2x) - 1, and torch's sigmoid takes a third of the time.
            candidate.addcmul_(reset, echo_c).mul_(2).sigmoid_().mul_(2).sub_(1)
            if learns:
                previous.append(state)
                echoes.append(echo_c)
            state = torch.lerp(candidate, state, update, out=output)
        if learns:
            ctx.sizes = sizes
            ctx.save_for_backward(gates, weight, torch.cat(previous, 1), torch.cat(echoes, 1))
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, None, None]:
        gates, weight, previous, echoes = ctx.saved_tensors
        reset, update, candidate = gates.chunk(3, dim=2)
        # How a state changes with the input of its tanh, and with each third of `h U`.
        by_candidate = (1 - update) * (1 - candidate * candidate)
        by_echo = by_candidate * reset
        by_reset = by_echo * echoes * (1 - reset)
        by_update = (previous - candidate) * update * (1 - update)
        d_gates = torch.stack([by_reset, by_update, by_echo], dim=2)

        d_states = d_states.clone()
        carried = d_states[:, :0]
        for d_state, d_step, step_update in _steps(ctx.sizes, d_states, d_gates, update)[::-1]:
            d_state[:, : carried.shape[1]] += carried
            d_echo = d_step.mul_(d_state[:, :, None]).flatten(2)
            carried = torch.bmm(d_echo, weight.mT).addcmul_(d_state, step_update)

        d_weight = torch.bmm(previous.mT, d_gates.flatten(2))
        torch.mul(d_states, by_candidate, out=d_gates[:, :, 2])
        return d_gates.flatten(2), d_weight, None, None


def _steps(sizes: list[int], *packed: Tensor) -> list[tuple[Tensor, ...]]:
    """For each time step, its stretch of each (passes, positions, ...) tensor."""
    return list(zip(*(each.split(sizes, dim=1) for each in packed), strict=True))
