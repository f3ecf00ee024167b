"""How right a committee's scores are: fitting its decoder, and reporting on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.scorer import PRFScore

from ..annotation.relations import Relation
from ..arrays.keys import Array
from ..decoding.argument_types import find_confusions
from ..decoding.calibration import Calibration, calibration_error
from ..decoding.decoder import DEFAULT_THRESHOLD, Decoder
from ..decoding.predictions import Predictions
from ..pairs.candidates import Candidates
from ..pairs.gold import argument_keys
from ..pairs.keys import SpanKey
from .matching import Matcher
from .scorer import score_matches

# Most pairs are plainly unrelated. Counting them would hide the errors in the scores that are used.
LEAST_SCORE = 0.1
# Lower, since the calibration may lift a probability.
_LEAST_FITTED = 0.03
# Under label smoothing, no pair is much less likely to be related than the last.
_CASCADES, _CASCADE_COST = (0.15, 0.1, 0.07), 0.003
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def fit_decoder(
    decoder: Decoder, batches: Sequence[Predictions], matcher: Matcher, *, cascade: bool = False
) -> Decoder:
    """The decoder with the calibration, threshold and confusions that suit these predictions."""
    spans = (keys for batch in batches for keys in _argument_keys_by_doc(batch.candidates))
    decoder = replace(
        decoder, cascade_threshold=0.0, confused_types=find_confusions(matcher.golds, spans)
    )
    raw = replace(decoder, calibration=Calibration(), threshold=_LEAST_FITTED)
    judged, is_right, _ = _judge(decode_batches(raw, batches), matcher)
    evidence = np.hstack([raw.propose(batch).evidence for batch in batches])
    decoder = replace(decoder, calibration=Calibration.fit(evidence[:, judged], is_right))
    found = decode_batches(replace(decoder, threshold=LEAST_SCORE), batches)
    # On calibrated scores, F1 is highest where the threshold is half of it.
    best = max(row["f"] for row in report_confidence(found, matcher)["thresholds"])
    threshold = min(max(round(best / 2, 1), LEAST_SCORE), DEFAULT_THRESHOLD)
    decoder = replace(decoder, thresholds=dict.fromkeys(batches[0].classes.labels, threshold))
    # A bag's score needs all of its pairs.
    is_cascaded = cascade and batches[0].candidates.bags is None
    return _fit_cascade(decoder, batches, matcher) if is_cascaded else decoder


def _fit_cascade(decoder: Decoder, batches: Sequence[Predictions], matcher: Matcher) -> Decoder:
    """The decoder with the highest cascade threshold that costs next to nothing here."""

    def score(cascade: float) -> float:
        found = decode_batches(replace(decoder, cascade_threshold=cascade), batches)
        return score_matches(matcher(found))["rel_micro_f"]

    least = score(0.0) - _CASCADE_COST
    return replace(
        decoder, cascade_threshold=next((c for c in _CASCADES if score(c) >= least), 0.0)
    )


def decode_batches(decoder: Decoder, batches: Iterable[Predictions]) -> list[list[Relation]]:
    return [relations for batch in batches for relations in decoder.decode(batch)]


def report_confidence(found: Sequence[Sequence[Relation]], matcher: Matcher) -> dict[str, Any]:
    """The calibration error and the scores by threshold, of relations kept from `LEAST_SCORE`."""
    judged, is_right, n_gold = _judge(found, matcher)
    scores = np.array([each.score for relations in found for each in relations])[judged]
    rows = []
    for threshold in _THRESHOLDS:
        kept = is_right[scores >= threshold]
        n_right = int(kept.sum())
        counts = PRFScore(tp=n_right, fp=len(kept) - n_right, fn=n_gold - n_right)
        rows.append({"threshold": threshold, **counts.to_dict()})
    return {"calibration_error": calibration_error(scores, is_right), "thresholds": rows}


def _argument_keys_by_doc(candidates: Candidates) -> Iterator[list[SpanKey]]:
    keys, docs = argument_keys(candidates.arguments), candidates.arguments.docs
    bounds = np.searchsorted(docs, range(len(candidates.docs) + 1))
    return (keys[start:end] for start, end in pairwise(bounds))


def _judge(found: Sequence[Sequence[Relation]], matcher: Matcher) -> tuple[Array, Array, int]:
    """The places of the relations that can be judged, which are right, and the gold count."""
    verdicts, start, n_gold = list[tuple[int, bool]](), 0, 0
    for relations, matches in zip(found, matcher(found), strict=True):
        verdicts += [(start + m.number, bool(m.gold)) for m in matches if m.number is not None]
        n_gold += sum(match.gold is not None for match in matches)
        start += len(relations)
    places, is_right = np.array(verdicts, np.int64).reshape(-1, 2).T
    return places, is_right.astype(float), n_gold
