"""Turning the voters' mean probability into the chance that a relation is right."""

from typing import NamedTuple

import numpy as np

from .ragged import Array

# How hard a fit is pulled toward no change: as much as a handful of relations would.
_PRIOR = np.array([4.0, 1.0])
_N_BINS = 10


class Calibration(NamedTuple):
    """`sigmoid(slope * logit(p) + shift)` (Platt 1999). The default changes nothing."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, probabilities: Array) -> Array:
        if self == Calibration():
            return probabilities
        return _sigmoid(self.slope * _logit(probabilities) + self.shift)

    @classmethod
    def fit(cls, probabilities: Array, is_right: Array) -> "Calibration":
        """Penalised maximum likelihood, by damped Newton steps."""
        inputs = np.stack([_logit(probabilities), np.ones(len(probabilities))])
        weights = start = np.array(cls())
        for _ in range(100):
            fitted = _sigmoid((weights[:, None] * inputs).sum(axis=0))
            gradient = (inputs * (fitted - is_right)).sum(axis=1) + _PRIOR * (weights - start)
            curvature = (inputs[:, None] * inputs * fitted * (1 - fitted)).sum(axis=2)
            step = np.linalg.solve(curvature + np.diag(_PRIOR), gradient)
            weights = weights - step / max(1, 4 * np.abs(step).max())
        # A slope of zero or less would undo the order of the scores.
        return cls(*weights.tolist()) if weights[0] > 0 else cls()


def calibration_error(scores: Array, is_right: Array) -> float:
    """The mean gap between score and precision over ten equal ranges of score, by their size."""
    bins = np.minimum(scores * _N_BINS, _N_BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, scores - is_right)).sum() / max(1, len(scores)))


def _logit(probabilities: Array) -> Array:
    inside = probabilities.astype(np.float64).clip(1e-6, 1 - 1e-6)
    return np.log(inside / (1 - inside))


def _sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(values / 2)
