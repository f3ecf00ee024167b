"""Turning the voters' mean probability into the chance that a relation is right."""

from typing import NamedTuple

import numpy as np

from ..arrays.keys import Array

# How hard a fit is pulled toward no change: as much as a handful of relations would.
_PRIOR = np.array([4.0, 1.0, 0.5, 0.5, 0.5, 0.1, 0.5])
_N_BINS = 10


class Calibration(NamedTuple):
    """`sigmoid(slope * logit(p) + shift)` (Platt 1999), with a term for each of three rivals.

    Voters judge a pair alone, and the data may show that pairs compete. The rivals are the
    likeliest relation on another pair of the `sentence`, and the likeliest with the same label and
    `head` or `tail`. `doubt` weighs the chance that an argument is wrong. The default changes
    nothing.

    For a fact, `sentence` weighs the likeliest with its label anywhere in the Doc, and `bag` the
    likeliest other between its two entities.
    """

    slope: float = 1.0
    shift: float = 0.0
    sentence: float = 0.0
    head: float = 0.0
    tail: float = 0.0
    doubt: float = 0.0
    bag: float = 0.0

    def __call__(self, evidence: Array) -> Array:
        """`evidence` is (6, relations): the probability, then what each term weighs."""
        if self == Calibration():
            return evidence[0]
        return _predict(np.array(self), _inputs(evidence))

    @classmethod
    def fit(cls, evidence: Array, is_right: Array) -> Calibration:
        """Penalised maximum likelihood, by damped Newton steps."""
        inputs = _inputs(evidence)
        weights = start = np.array(cls())
        for _ in range(100):
            fitted = _predict(weights, inputs)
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


def best_other(groups: Array, scores: Array) -> Array:
    """For each score, the highest of the others with its value in `groups`, or 0."""
    order = np.lexsort((-scores, groups))
    groups, ranked = groups[order], scores[order]
    leaders = groups.searchsorted(groups)
    rivals = leaders + (leaders == np.arange(len(order)))
    best = np.empty_like(scores)
    exists = rivals < groups.searchsorted(groups, side="right")
    best[order] = ranked.take(rivals, mode="clip") * exists
    return best


def _inputs(evidence: Array) -> Array:
    inside = np.minimum(np.maximum(evidence[0].astype(np.float64), 1e-6), 1 - 1e-6)
    return np.array([np.log(inside / (1 - inside)), np.ones(len(inside)), *evidence[1:]])


def _predict(weights: Array, inputs: Array) -> Array:
    return 0.5 + 0.5 * np.tanh((weights[:, None] * inputs).sum(axis=0) / 2)
