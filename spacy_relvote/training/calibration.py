"""Fitting the decoder on dev before each evaluation, so that a checkpoint is scored as saved."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language

from ..annotation.arguments import has_arguments
from ..evaluation.confidence import fit_decoder
from ..pipeline.components import get_relation_pipe, predict_docs
from .corpus import read_configured

BeforeUpdate = Callable[[Language, dict[str, Any]], None]


def build_calibrate(then: Callable | None = None) -> BeforeUpdate:
    """For `training.before_update`. spaCy has room for one callback there, so it calls `then`."""
    return _Calibrate(then)


class _Calibrate:
    def __init__(self, then: BeforeUpdate | None) -> None:
        self._then, self._frequency = then, 1

    def __call__(self, nlp: Language, info: dict[str, Any]) -> None:
        if info["step"] == 0:
            self._frequency = nlp.config.interpolate()["training"]["eval_frequency"]
        # spaCy has no hook between an update and the evaluation that follows it.
        if info["step"] % self._frequency == 0:
            get_relation_pipe(nlp).after_next_update = partial(_calibrate, nlp)
        if self._then is not None:
            self._then(nlp, info)


def _calibrate(nlp: Language) -> None:
    pipe, examples = get_relation_pipe(nlp), list(read_configured(nlp, "dev"))
    docs = [example.predicted for example in examples]
    parsed = all(has_arguments(doc, pipe.generator.spans_key) for doc in docs)
    batches = predict_docs(nlp, (doc.copy() for doc in docs), parsed=parsed)
    pipe.decoder = fit_decoder(pipe.decoder, batches, pipe.make_matcher(examples))
