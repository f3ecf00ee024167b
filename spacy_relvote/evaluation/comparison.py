"""Whether two sets of predictions for one corpus differ by more than chance."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..arrays.keys import Array
from ..bootstrap import DEFAULT_RESAMPLES, paired_bootstrap
from .matching import Match, count_by_label


def compare_matches(
    a: Sequence[list[Match]],
    b: Sequence[list[Match]],
    *,
    n_resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    prefix: str = "rel",
) -> dict[str, Any]:
    """The paired bootstrap of two systems' matches in each document, under the scorer's keys."""
    labels = sorted({match.link.label for matches in (*a, *b) for match in matches})
    counts_a, counts_b = _tabulate(a, labels), _tabulate(b, labels)
    result = paired_bootstrap(counts_a, counts_b, n_resamples=n_resamples, seed=seed)
    return {
        "documents": len(a),
        "resamples": n_resamples,
        "seed": seed,
        f"{prefix}_micro_f": asdict(result.micro),
        f"{prefix}_macro_f": asdict(result.macro),
        f"{prefix}_per_type": dict(zip(labels, map(asdict, result.per_label), strict=True)),
    }


def _tabulate(documents: Sequence[list[Match]], labels: Sequence[str]) -> Array:
    """(documents, labels, 3) true positives, false positives and false negatives."""
    columns = {label: number for number, label in enumerate(labels)}
    counts = np.zeros((len(documents), len(labels), 3), np.int64)
    for row, matches in zip(counts, documents, strict=True):
        for label, score in count_by_label(matches).items():
            row[columns[label]] = score.tp, score.fp, score.fn
    return counts
