"""How right a committee's scores are: fitting its calibration, and reporting on it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.training import Example

from ..calibration import Calibration, calibration_error
from ..pipeline.gold import Annotation, LabelMap, link_of, symmetric_labels
from ..pipeline.predictions import DEFAULT_THRESHOLD, Predictions
from ..ragged import Array
from ..relations import is_annotated

# Most pairs are plainly unrelated. Counting them would hide the errors in the scores that are used.
_LEAST_SCORE = 0.1
# Lower, since the calibration may lift a probability.
_LEAST_FITTED = 0.03
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def fit_calibration(
    batches: Sequence[Predictions], examples: Sequence[Example], label_map: LabelMap
) -> Calibration:
    raw = [replace(each, calibration=Calibration(), threshold=_LEAST_FITTED) for each in batches]
    judged, is_right, _ = _judge(raw, examples, label_map)
    evidence = np.hstack([batch.propose().evidence for batch in raw])
    return Calibration.fit(evidence[:, judged], is_right)


def choose_threshold(
    batches: Sequence[Predictions], examples: Sequence[Example], label_map: LabelMap
) -> float:
    """On calibrated scores, F1 is highest where the threshold is half of it."""
    best = max(row["f"] for row in report_confidence(batches, examples, label_map)["thresholds"])
    return min(max(round(best / 2, 1), _LEAST_SCORE), DEFAULT_THRESHOLD)


def report_confidence(
    batches: Sequence[Predictions], examples: Sequence[Example], label_map: LabelMap
) -> dict[str, Any]:
    """The calibration error, and the micro scores under each of a range of thresholds."""
    batches = [replace(batch, threshold=_LEAST_SCORE) for batch in batches]
    judged, is_right, n_gold = _judge(batches, examples, label_map)
    scores = np.concatenate([batch.propose().scores for batch in batches])[judged]
    rows = []
    for threshold in _THRESHOLDS:
        found = is_right[scores >= threshold]
        n_right = int(found.sum())
        counts = PRFScore(tp=n_right, fp=len(found) - n_right, fn=n_gold - n_right)
        rows.append({"threshold": threshold, **counts.to_dict()})
    return {"calibration_error": calibration_error(scores, is_right), "thresholds": rows}


def _judge(
    batches: Sequence[Predictions], examples: Sequence[Example], label_map: LabelMap
) -> tuple[Array, Array, int]:
    """Which predicted relations can be judged, which of those are right, and the gold count."""
    symmetric = symmetric_labels([example.reference for example in examples])
    symmetric = symmetric.union(*(batch.classes.symmetric for batch in batches))
    per_doc = (relations for batch in batches for relations in batch.relations())
    verdicts: list[bool | None] = []
    n_gold = 0
    for example, relations in zip(examples, per_doc, strict=True):
        if not is_annotated(example.reference):
            verdicts += [None] * len(relations)
            continue
        gold = Annotation.read(example.reference, label_map, symmetric)
        n_gold += sum(map(len, gold.links.values()))
        verdicts += [gold.judge(*link_of(each, label_map, symmetric)) for each in relations]
    judged = np.array([verdict is not None for verdict in verdicts], bool)
    return judged, np.array(verdicts, float)[judged], n_gold
