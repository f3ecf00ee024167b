"""How right a committee's scores are: fitting its calibration, and reporting on it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.training import Example

from ..calibration import Calibration, calibration_error
from ..ragged import Array
from ..relations import is_annotated
from .gold import Annotation, LabelMap, link_of, symmetric_labels
from .predictions import Predictions

# Most pairs are plainly unrelated. Counting them would hide the errors in the scores that are used.
_LEAST_SCORE = 0.1
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def fit_calibration(
    batches: Sequence[Predictions], examples: Sequence[Example], label_map: LabelMap
) -> Calibration:
    raw = [replace(batch, calibration=Calibration()) for batch in batches]
    scores, is_right, _ = _judge(raw, examples, label_map)
    return Calibration.fit(scores, is_right)


def report_confidence(
    batches: Sequence[Predictions], examples: Sequence[Example], label_map: LabelMap
) -> dict[str, Any]:
    """The calibration error, and the micro scores under each of a range of thresholds."""
    scores, is_right, n_gold = _judge(batches, examples, label_map)
    rows = []
    for threshold in _THRESHOLDS:
        found = is_right[scores >= threshold]
        n_right = int(found.sum())
        counts = PRFScore(tp=n_right, fp=len(found) - n_right, fn=n_gold - n_right)
        rows.append({"threshold": threshold, **counts.to_dict()})
    return {"calibration_error": calibration_error(scores, is_right), "thresholds": rows}


def _judge(
    batches: Iterable[Predictions], examples: Sequence[Example], label_map: LabelMap
) -> tuple[Array, Array, int]:
    """The score of each plausible relation, whether it is right, and the number of gold ones."""
    batches = [replace(batch, threshold=_LEAST_SCORE) for batch in batches]
    symmetric = symmetric_labels([example.reference for example in examples])
    symmetric = symmetric.union(*(batch.classes.symmetric for batch in batches))
    per_doc = (relations for batch in batches for relations in batch.relations())
    judged, n_gold = [], 0
    for example, relations in zip(examples, per_doc, strict=True):
        if not is_annotated(example.reference):
            continue
        gold = Annotation.read(example.reference, label_map, symmetric)
        n_gold += sum(map(len, gold.links.values()))
        for relation in relations:
            if (verdict := gold.judge(*link_of(relation, label_map, symmetric))) is not None:
                judged.append((relation.score, verdict))
    scores, is_right = np.array(judged).reshape(-1, 2).T
    return scores, is_right, n_gold
