"""Fitting the decoder on dev before each evaluation, so that a checkpoint is scored as saved."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language

from ..annotation.arguments import has_arguments
from ..annotation.relations import is_annotated
from ..errors import RelvoteError
from ..evaluation.confidence import fit_decoder
from ..evaluation.matching import NOT_ANNOTATED
from ..pipeline.components import relation_pipes
from ..pipeline.relation_voter.pipe import RelationVoter
from ..pipeline.running import encoders_of, predict_docs
from .corpus import read_configured

BeforeUpdate = Callable[[Language, dict[str, Any]], None]


def build_calibrate(then: Callable | None = None) -> BeforeUpdate:
    """For `training.before_update`. spaCy has room for one callback there, so it calls `then`."""
    return _Calibrate(then)


class _Calibrate:
    def __init__(self, then: BeforeUpdate | None) -> None:
        self._then = then
        self._training: dict[str, Any] = {}

    def __call__(self, nlp: Language, info: dict[str, Any]) -> None:
        if info["step"] == 0:
            self._training = nlp.config.interpolate()["training"]
        # spaCy has no hook between an update and the evaluation that follows it.
        if info["step"] % self._training["eval_frequency"] == 0:
            for pipe in relation_pipes(nlp):
                if pipe.name not in self._training["frozen_components"]:
                    pipe.after_next_update = partial(_calibrate, nlp, pipe)
        if self._then is not None:
            self._then(nlp, info)


def _calibrate(nlp: Language, pipe: RelationVoter) -> None:
    examples = list(read_configured(nlp, "dev"))
    if not any(is_annotated(example.reference) for example in examples):
        raise RelvoteError(f"The dev corpus has no gold relations. {NOT_ANNOTATED}")
    docs = [example.predicted for example in examples]
    if all(has_arguments(doc, pipe.generator.spans_key) for doc in docs):
        earlier = encoders_of(nlp, pipe)
    else:
        earlier = nlp.pipe_names[: nlp.pipe_names.index(pipe.name)]
    batches = predict_docs(nlp, pipe, (doc.copy() for doc in docs), after=earlier)
    matcher = pipe.make_matcher(examples)
    pipe.decoder = fit_decoder(pipe.decoder, batches, matcher, cascade=pipe.model.attrs["cascade"])
