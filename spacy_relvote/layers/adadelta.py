"""AdaDelta (Zeiler 2012) as a thinc optimizer."""

from dataclasses import dataclass

import torch
from thinc.api import Optimizer
from thinc.types import Floats2d, FloatsXd, Ints1d
from torch import Tensor

from ..errors import RelvoteError, check_range

Key = tuple[int, str]


@dataclass
class _State:
    """Running means of a parameter's squared gradients and squared steps."""

    gradients: Tensor
    steps: Tensor
    rows_updated_at: Tensor


class AdaDelta(Optimizer):
    """The same steps as `torch.optim.Adadelta`. It can also update a table a few rows at a time."""

    def __init__(self, *, learn_rate: float, rho: float, eps: float) -> None:
        super().__init__(learn_rate, eps=eps, use_averages=False)
        self.rho = rho
        self._states: dict[Key, _State] = {}

    def __call__(
        self, key: Key, weights: FloatsXd, gradient: FloatsXd, *, lr_scale: float = 1.0
    ) -> tuple[FloatsXd, FloatsXd]:
        """Update `weights` and zero `gradient`, both in place."""
        values = _view(weights)
        state = self._state(key, values)
        step = self._step(_view(gradient), state.gradients, state.steps)
        values.sub_(step, alpha=self.learn_rate * lr_scale)
        gradient.fill(0)
        return weights, gradient

    def update_rows(self, key: Key, weights: Floats2d, rows: Ints1d, gradient: Floats2d) -> None:
        """Update a table in place, from the gradient of its distinct `rows`; the rest is zero."""
        values, index = _view(weights), _view(rows).long()
        state = self._state(key, values)
        # A zero gradient leaves a row as it is but decays its means. Catch up on that now.
        skipped = self.nr_update[key] - state.rows_updated_at[index]
        self.nr_update[key] += 1
        state.rows_updated_at[index] = self.nr_update[key]
        decay = (self.rho ** skipped.to(values.dtype))[:, None]
        gradients = state.gradients.index_select(0, index).mul_(decay)
        steps = state.steps.index_select(0, index).mul_(decay)
        step = self._step(_view(gradient), gradients, steps)
        values.index_add_(0, index, step.mul_(-self.learn_rate))
        state.gradients.index_copy_(0, index, gradients)
        state.steps.index_copy_(0, index, steps)

    def _state(self, key: Key, values: Tensor) -> _State:
        if key not in self._states:
            never = torch.zeros(len(values), dtype=torch.int64, device=values.device)
            self._states[key] = _State(torch.zeros_like(values), torch.zeros_like(values), never)
        return self._states[key]

    def _step(self, gradient: Tensor, gradients: Tensor, steps: Tensor) -> Tensor:
        """The step to subtract. Brings both running means up to date."""
        gradients.mul_(self.rho).addcmul_(gradient, gradient, value=1 - self.rho)
        step = (gradients + self.eps).div_(steps + self.eps).rsqrt_().mul_(gradient)
        steps.mul_(self.rho).addcmul_(step, step, value=1 - self.rho)
        return step


def build_adadelta(learn_rate: float = 1.0, rho: float = 0.95, eps: float = 1e-6) -> AdaDelta:
    check_range("rho", rho, 0, 1)
    for name, value in (("learn_rate", learn_rate), ("eps", eps)):
        if not value > 0:
            raise RelvoteError(f"The setting '{name}' is {value}. It must be above 0.")
    return AdaDelta(learn_rate=learn_rate, rho=rho, eps=eps)


def _view(array: FloatsXd | Ints1d) -> Tensor:
    """A tensor on the array's own memory, whether NumPy's or CuPy's."""
    return torch.from_dlpack(array)
