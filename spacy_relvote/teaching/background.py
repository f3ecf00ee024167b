"""Pairs that are taken as unrelated without a question, because the relation is rare.

The questions go where the relation is likely. A student that saw only those would find it in
ordinary text far too often.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays.keys import Array
from .pool import Verdict

# This share of a label's pairs, those least like its statements, are its background.
_BACKGROUND_SHARE = 0.85
# The answers about the background must be so many, and show at most this share of relations.
_FEWEST_ANSWERS, _MOST_RELATED = 20, 0.15
# A smaller background is covered well enough by the questions.
_FEWEST_PAIRS = 1000
_MOST_PER_VERDICT = 6


def find_backgrounds(
    labels: Sequence[str], relevance: Array, fits: Array, verdicts: Mapping[int, Verdict]
) -> dict[str, Array]:
    """For each rare label, which pairs are far from it. The arrays given are (pairs, labels)."""
    backgrounds = {}
    for label, scores, own in zip(labels, relevance.T, fits.T, strict=True):
        if not own.any():
            continue
        is_far = own & (scores <= np.quantile(scores[own], _BACKGROUND_SHARE))
        related = [
            any(each.label == label for each in verdict.accepted)
            for number, verdict in verdicts.items()
            if is_far[number]
        ]
        is_known = len(related) >= _FEWEST_ANSWERS and is_far.sum() >= _FEWEST_PAIRS
        if is_known and np.mean(related) <= _MOST_RELATED:
            backgrounds[label] = is_far
    return backgrounds


def presume_unrelated(
    labels: Sequence[str],
    relevance: Array,
    fits: Array,
    verdicts: Mapping[int, Verdict],
    rng: np.random.Generator,
) -> dict[int, Verdict]:
    """Further verdicts, by pair number."""
    is_background = ~fits
    for label, is_far in find_backgrounds(labels, relevance, fits, verdicts).items():
        is_background[:, labels.index(label)] |= is_far
    is_open = is_background.all(axis=1)
    is_open[[n for n, verdict in verdicts.items() if verdict.accepted or verdict.is_whole]] = False
    chosen = rng.permutation(np.flatnonzero(is_open))[: _MOST_PER_VERDICT * len(verdicts)]
    return dict.fromkeys(chosen.tolist(), Verdict((), True))
