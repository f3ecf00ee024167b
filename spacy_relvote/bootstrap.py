"""The paired bootstrap of two systems' F-scores, from their counts on each document."""

from dataclasses import dataclass

import numpy as np

from .arrays.keys import Array
from .errors import RelvoteError, check_range

DEFAULT_RESAMPLES = 10_000

# The most resamples times documents that are in memory at once.
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Difference:
    """Two F-scores, `b - a`, its 95% interval from `low` to `high`, and a two-sided p-value."""

    a: float
    b: float
    difference: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class Comparison:
    micro: Difference
    macro: Difference
    per_label: tuple[Difference, ...]


def paired_bootstrap(
    a: Array, b: Array, *, n_resamples: int = DEFAULT_RESAMPLES, seed: int = 0
) -> Comparison:
    """Compare two (documents, labels, 3) arrays: true positives, false positives, false negatives.

    Each resample draws documents with replacement, the same for both systems. The interval is
    the middle 95% of the resampled differences, and the p-value twice the share of them on the
    rarer side of zero, so that the two agree.
    """
    check_settings(n_resamples, seed)
    if a.shape != b.shape or a.ndim != 3 or a.shape[2] != 3:
        raise RelvoteError(
            f"The counts have the shapes {a.shape} and {b.shape}. Both must be (documents, "
            "labels, 3), for the same documents and labels."
        )
    n_docs = len(a)
    if n_docs < 2:
        raise RelvoteError(
            f"A comparison resamples documents, and there are {n_docs}. Use a corpus with more."
        )
    counts = np.stack([a, b], axis=1).astype(np.float64)
    rng = np.random.default_rng(seed)
    block_size = max(1, _BLOCK_CELLS // n_docs)
    blocks = []
    for start in range(0, n_resamples, block_size):
        size = min(block_size, n_resamples - start)
        weights = rng.multinomial(n_docs, np.full(n_docs, 1 / n_docs), size)
        scores = _f_scores(np.tensordot(weights, counts, axes=1))
        blocks.append(scores[:, 1] - scores[:, 0])
    # Equal macro averages of different scores can differ in the last bit, and must still tie.
    differences = np.concatenate(blocks).round(12)

    first, second = _f_scores(counts.sum(axis=0))
    low, high = np.quantile(differences, [0.025, 0.975], axis=0)
    rarer = np.minimum((differences <= 0).sum(axis=0), (differences >= 0).sum(axis=0))
    p_values = np.minimum(1, 2 * (rarer + 1) / (n_resamples + 1))
    table = np.stack([first, second, second - first, low, high, p_values], axis=1)
    micro, macro, *per_label = (Difference(*row) for row in table.tolist())
    return Comparison(micro, macro, tuple(per_label))


def check_settings(n_resamples: int, seed: int) -> None:
    check_range("resamples", n_resamples, 1)
    check_range("seed", seed, 0)


def _f_scores(totals: Array) -> Array:
    """From (..., labels, 3) counts to (..., 2 + labels): micro-F, macro-F, then each label's F."""
    hits, extra, missed = np.moveaxis(totals, -1, 0)
    sizes = 2 * hits + extra + missed
    per_label = 2 * hits / np.maximum(sizes, 1)
    micro = 2 * hits.sum(axis=-1) / np.maximum(sizes.sum(axis=-1), 1)
    # A label without gold relations has an F of 0, and is left out of the mean.
    macro = per_label.sum(axis=-1) / np.maximum((hits + missed > 0).sum(axis=-1), 1)
    return np.concatenate([micro[..., None], macro[..., None], per_label], axis=-1)
