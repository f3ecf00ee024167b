"""The voters' loss."""

import numpy as np
from thinc.api import get_array_module
from thinc.types import Floats2d, Floats3d

from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..pairs.classes import EXCLUDED


def cross_entropy(logits: Floats3d, targets: Floats2d, smoothing: float) -> tuple[float, Floats3d]:
    """The loss summed over (voters, pairs, classes) logits, and its gradient."""
    xp = get_array_module(logits)
    included = targets != EXCLUDED
    shifted = xp.where(included, logits, -1e30)
    shifted -= shifted.max(axis=2, keepdims=True)
    log_probabilities = shifted - xp.log(xp.exp(shifted).sum(axis=2, keepdims=True))
    even = smoothing / included.sum(axis=1, keepdims=True, dtype="float32")
    wanted = ((1 - smoothing) * targets + even) * included
    return -float((wanted * log_probabilities).sum()), xp.exp(log_probabilities) - wanted


def bag_cross_entropy(
    logits: Array, targets: Array, sizes: Array, smoothing: float
) -> tuple[float, Array]:
    """The loss of bags of the next `sizes` (pairs, classes) logits, and its gradient.

    Each class is a yes or no against class 0. A bag's odds are the sum of its pairs' odds, so a
    fact is learned from the pairs that state it best, and its absence from all.
    """
    bags, n_classes = RaggedArray(logits, sizes), logits.shape[1]
    # Dividing by the number of classes makes a fact unlikely before any training.
    log_odds = logits - logits[:, :1] - np.float32(np.log(n_classes))
    highest = np.maximum.reduceat(log_odds, bags.starts)
    pooled = highest + np.log(np.add.reduceat(np.exp(log_odds - highest[bags.rows]), bags.starts))
    included = (targets != EXCLUDED) & (np.arange(n_classes) > 0)
    wanted = (1 - smoothing) * targets + smoothing / n_classes
    surprise = np.logaddexp(0, pooled)
    errors = (np.exp(pooled - surprise) - wanted) * included
    gradient = errors[bags.rows] * np.exp(log_odds - pooled[bags.rows])
    gradient[:, 0] = -gradient.sum(axis=1)
    return float(((surprise - wanted * pooled) * included).sum()), gradient
