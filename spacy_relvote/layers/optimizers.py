"""AdaDelta and AdamW as thinc optimizers that can also update a table a few rows at a time."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import torch
from thinc.api import Optimizer
from thinc.types import Floats2d, FloatsXd, Ints1d
from torch import Tensor
from torch.optim.adamw import adamw

from ..errors import RelvoteError, check_range

Key = tuple[int, str]
Means = tuple[Tensor, Tensor]


@dataclass
class _State:
    means: Means
    rows_updated_at: Tensor


class _Weight(NamedTuple):
    values: Tensor
    gradient: Tensor
    first_mean: Tensor
    second_mean: Tensor


class TensorOptimizer(Optimizer):
    """Keeps two running means for each weight. The voters' layers call it with tensors."""

    def __init__(
        self, *, learn_rate: float, row_rate: float, other_rate: float, encoder_rate: float
    ) -> None:
        super().__init__(learn_rate, use_averages=False)
        rates = {"learn": learn_rate, "row": row_rate, "other": other_rate, "encoder": encoder_rate}
        self._scales = {f"{name}_rate": rate / learn_rate for name, rate in rates.items()}
        self._states: dict[Key, _State] = {}

    def __call__(
        self, key: Key, weights: FloatsXd, gradient: FloatsXd, *, lr_scale: float = 1.0
    ) -> tuple[FloatsXd, FloatsXd]:
        """thinc's interface, for every layer that is not one of ours."""
        # spacy-transformers names a weight by its path in the torch module, and thinc by a word.
        scale = self._scales["encoder_rate" if "." in key[1] else "other_rate"]
        self._update([(key, _view(weights), _view(gradient))], lr_scale * scale)
        return weights, gradient

    def update_module(self, key: int, module: torch.nn.Module, rate: str) -> None:
        """Update the weights that have a gradient, at the rate of this name."""
        named = module.named_parameters()
        weights = [((key, name), w.data, w.grad) for name, w in named if w.grad is not None]
        self._update(weights, self._scales[rate])

    def update_rows(self, key: Key, weights: Floats2d, rows: Ints1d, gradient: Floats2d) -> None:
        """Update a table in place, from the gradient of its distinct `rows`; the rest is zero."""
        table, index, n_updates = _view(weights), _view(rows).long(), self.nr_update[key]
        state = self._state(key, table)
        wholes = (table, *state.means)
        values, first, second = parts = [whole.index_select(0, index) for whole in wholes]
        self._catch_up((first, second), n_updates - state.rows_updated_at[index])
        rate = self.learn_rate * self._scales["row_rate"]
        self._step([_Weight(values, _view(gradient).contiguous(), first, second)], rate, n_updates)
        for whole, part in zip(wholes, parts, strict=True):
            whole.index_copy_(0, index, part)
        self.nr_update[key] += 1
        state.rows_updated_at[index] = n_updates + 1

    def _update(self, weights: list[tuple[Key, Tensor, Tensor]], scale: float) -> None:
        """Update values and zero their gradients in place, many in a call: a GPU waits for each."""
        by_age: defaultdict[int, list[_Weight]] = defaultdict(list)
        for key, values, gradient in weights:
            weight = _Weight(values, gradient.contiguous(), *self._state(key, values).means)
            by_age[self.nr_update[key]].append(weight)
            self.nr_update[key] += 1
        for n_updates, group in by_age.items():
            self._step(group, self.learn_rate * scale, n_updates)
        for *_, gradient in weights:
            gradient.zero_()

    def _state(self, key: Key, values: Tensor) -> _State:
        if key not in self._states:
            never = torch.zeros(values.shape[:1], dtype=torch.int64, device=values.device)
            self._states[key] = _State((torch.zeros_like(values), torch.zeros_like(values)), never)
        return self._states[key]

    def _step(self, weights: list[_Weight], rate: float, n: int) -> None:
        """Update the values and means in place, after `n` earlier updates."""
        raise NotImplementedError

    def _catch_up(self, means: Means, n_skipped: Tensor) -> None:
        """Account for the updates in which each row had no gradient."""


class AdaDelta(TensorOptimizer):
    """The same steps as `torch.optim.Adadelta` (Zeiler 2012)."""

    def __init__(self, *, learn_rate: float, rho: float, eps: float) -> None:
        rate = learn_rate
        super().__init__(learn_rate=rate, row_rate=rate, other_rate=rate, encoder_rate=rate)
        self.rho, self.eps = rho, eps

    def _step(self, weights: list[_Weight], rate: float, n: int) -> None:
        for values, gradient, gradients, steps in weights:
            gradients.mul_(self.rho).addcmul_(gradient, gradient, value=1 - self.rho)
            step = (gradients + self.eps).div_(steps + self.eps).rsqrt_().mul_(gradient)
            steps.mul_(self.rho).addcmul_(step, step, value=1 - self.rho)
            values.sub_(step, alpha=rate)

    def _catch_up(self, means: Means, n_skipped: Tensor) -> None:
        # A zero gradient leaves a row as it is, but decays its means.
        decay = (self.rho ** n_skipped.to(means[0].dtype))[:, None]
        for mean in means:
            mean.mul_(decay)


class AdamW(TensorOptimizer):
    """torch's AdamW under a linear warm-up and decay. A row without a gradient stands still."""

    def __init__(self, *, total_steps: int, warmup: float, decay: float, **rates: float) -> None:
        super().__init__(**rates)
        self.total_steps, self.warmup, self.decay = total_steps, warmup, decay

    def _step(self, weights: list[_Weight], rate: float, n: int) -> None:
        if self.total_steps:
            # Training that is resumed past the end starts the schedule again.
            done = (n % (self.total_steps + 1) + 1) / (self.total_steps + 2)
            rate *= min(done / self.warmup, (1 - done) / (1 - self.warmup))
        values, gradients, firsts, seconds = map(list, zip(*weights, strict=True))
        counts = torch.full((len(weights),), float(n), device=values[0].device)
        adamw(
            values,
            gradients,
            firsts,
            seconds,
            [],
            [*counts.unbind()],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            lr=rate,
            weight_decay=self.decay,
        )


def build_adadelta(learn_rate: float = 1.0, rho: float = 0.95, eps: float = 1e-6) -> AdaDelta:
    check_range("rho", rho, 0, 1)
    _check_positive(learn_rate=learn_rate, eps=eps)
    return AdaDelta(learn_rate=learn_rate, rho=rho, eps=eps)


def build_adamw(
    learn_rate: float = 3e-3,
    row_rate: float = 1e-2,
    other_rate: float = 1e-3,
    weight_decay: float = 0.01,
    total_steps: int | None = 0,
    warmup: float = 0.1,
    encoder_rate: float | None = None,
) -> AdamW:
    """The peak rates are for the networks, the word and feature rows, and every other layer.

    `encoder_rate` replaces the last for a transformer. They rise over the first `warmup` share
    of `total_steps` and then fall to zero. With no `total_steps` they are constant;
    `FitSchedule` replaces None by the length of the run.
    """
    rates = {"learn_rate": learn_rate, "row_rate": row_rate, "other_rate": other_rate}
    rates["encoder_rate"] = other_rate if encoder_rate is None else encoder_rate
    _check_positive(warmup=warmup, **rates)
    check_range("warmup", warmup, 0, 1)
    check_range("weight_decay", weight_decay, 0)
    check_range("total_steps", total_steps := total_steps or 0, 0)
    return AdamW(total_steps=total_steps, warmup=warmup, decay=weight_decay, **rates)


def _check_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not value > 0:
            raise RelvoteError(f"The setting '{name}' is {value}. It must be above 0.")


def _view(array: FloatsXd | Ints1d) -> Tensor:
    """A tensor on the array's own memory, whether NumPy's or CuPy's."""
    return torch.from_dlpack(array)
