"""The voters' loss."""

from thinc.api import get_array_module
from thinc.types import Floats2d, Floats3d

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
