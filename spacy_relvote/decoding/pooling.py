"""From the voters' probabilities for pairs of mentions to those for facts."""

from typing import NamedTuple

import numpy as np

from ..arrays.keys import Array
from ..pairs.bags import Bags
from .calibration import best_other
from .predictions import Predictions

# A bag's other pairs are evidence too if they have this share of the odds of its best.
_LEAST_SHARE = 0.1
_LEAST_PROBABILITY = 0.01


class Pooled(NamedTuple):
    """For each relation, its pair and its number among the distinct links."""

    pairs: Array
    links: Array
    probabilities: Array
    rivals: Array  # (4, relations) in the Doc, for the head, for the tail, and in the bag


def pool_bags(predictions: Predictions, bags: Bags, allowed: Array) -> Pooled:
    """Each link of a bag is decided alone, and its odds are the sum of its pairs' odds.

    The best pair gets the bag's probability, and the others their own. A mention of several
    entities is the best only for want of another, since it would state the fact of them all.
    """
    classes, candidates, members = predictions.classes, predictions.candidates, bags.members
    probabilities = predictions.probabilities
    odds = probabilities * allowed / (np.maximum(probabilities[:, :, :1], 1e-30) * len(classes))
    odds[:, bags.is_flipped] = odds[:, bags.is_flipped][:, :, classes.opposites]
    pooled = _mean_probability(np.add.reduceat(odds, members.starts, axis=1))
    pooled[:, 0] = 0
    numbers, chosen = np.nonzero(pooled >= _LEAST_PROBABILITY)
    shares = pooled[numbers, chosen]
    ends = np.sort(bags.ends[members.starts[numbers]]).T
    links = classes.holds.argmax(axis=1)[chosen]
    ends = np.where(classes.is_backward[links], ends[::-1], ends)
    docs = candidates.arguments.docs[candidates.pairs[members.starts[numbers], 0]]
    groups = [
        *(np.array([docs, *ends]) * len(classes.labels) + classes.label_numbers[links]),
        numbers,
    ]
    rivals = np.array([best_other(each, shares) for each in groups])

    rows = members.take(numbers)
    own = _mean_probability(odds[:, rows.values, chosen[rows.rows]])
    is_shared = bags.are_shared(candidates.arguments)[candidates.pairs[rows.values]].any(axis=1)
    order = np.lexsort((-own, is_shared, rows.rows))
    pairs, own, is_best = rows.values[order], own[order], rows.columns == 0
    kept = is_best | (~is_shared[order] & (own >= _LEAST_SHARE * shares[rows.rows]))
    found = np.where(
        bags.is_flipped[pairs], classes.opposites[chosen[rows.rows]], chosen[rows.rows]
    )
    return Pooled(
        pairs[kept],
        classes.holds.argmax(axis=1)[found[kept]],
        np.where(is_best, shares[rows.rows], own)[kept],
        rivals[:, rows.rows[kept]],
    )


def _mean_probability(odds: Array) -> Array:
    return (odds / (1 + odds)).mean(axis=0)
