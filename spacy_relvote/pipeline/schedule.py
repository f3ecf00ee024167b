"""Fitting the length of training, and how often it is evaluated, to the corpus."""

import math
from collections.abc import Callable
from functools import partial

from spacy.language import Language
from spacy.util import registry, resolve_dot_names

from ..errors import check_range


def build_fit_schedule(length: float = 170.0, evaluations: int = 20) -> Callable[[Language], None]:
    """For `initialize.after_init`: set `max_steps` and `eval_frequency` where they are 0.

    Without `max_epochs`, training takes `length` times the root of an epoch's steps: many epochs
    of a small corpus and few of a large one. It is evaluated at most once an epoch, and at most
    `evaluations` times.
    """
    check_range("length", length, 1)
    check_range("evaluations", evaluations, 1)
    return partial(_fit_schedule, length=length, evaluations=evaluations)


def _fit_schedule(nlp: Language, *, length: float, evaluations: int) -> None:
    config = nlp.config.interpolate()
    training = config["training"]
    (corpus,) = resolve_dot_names(config, [training["train_corpus"]])
    batcher = registry.resolve({"batcher": training["batcher"]})["batcher"]
    epoch = sum(1 for _ in batcher(corpus(nlp)))
    # spaCy counts steps from 0, so the last one of an epoch is `epoch - 1`.
    limits = [n for n in (training["max_steps"], training["max_epochs"] * epoch - 1) if n > 0]
    steps = min(limits, default=max(epoch, round(length * math.sqrt(epoch))))
    n_evaluations = min(evaluations, math.ceil(steps / epoch))
    frequency = training["eval_frequency"] or max(1, steps // n_evaluations)
    if not training["max_steps"]:
        # Steps after the last evaluation could never reach the best model.
        steps = steps // frequency * frequency or steps
        nlp.config["training"]["max_steps"] = steps
    nlp.config["training"]["eval_frequency"] = frequency
