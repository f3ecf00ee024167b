"""The majority vote (Nguyen & Grishman 2015, section 2.2.3)."""

import numpy as np

from ..arrays.keys import Array


def vote(probabilities: Array) -> tuple[Array, Array]:
    """Turn (voters, pairs, classes) probabilities into (pairs,) winners and (voters, pairs) votes.

    The class with the most votes wins. A tie goes to the class whose surest voter is surest,
    and then to the lowest class number.
    """
    choices = probabilities.argmax(axis=2)
    cast = choices[:, :, None] == np.arange(probabilities.shape[2])
    counts = cast.sum(axis=0)
    surest = np.where(cast, probabilities, 0).max(axis=0)
    leading = counts == counts.max(axis=1, keepdims=True)
    return np.where(leading, surest, -1).argmax(axis=1), choices
