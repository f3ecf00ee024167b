"""Fitting the length of training, and how often it is evaluated, to the corpus."""

import math
from collections.abc import Callable
from functools import partial

from spacy.language import Language
from spacy.util import registry, resolve_dot_names

from ..errors import check_range
from ..relations import count_relations

# Smaller corpora get the epochs of this size: the batcher repeats them as well.
_FEWEST_RELATIONS = 250


def build_fit_schedule(
    epochs: float = 20.0, evaluations: int = 20, falloff: float = 0.5
) -> Callable[[Language], None]:
    """For `initialize.after_init`: set `max_steps` and `eval_frequency` where they are 0.

    Without `max_epochs`, a corpus of 1,000 relations gets `epochs` epochs, and one with `n` times
    as many gets that over `n ** falloff`, but at least one. Training is evaluated at most once an
    epoch, and at most `evaluations` times.
    """
    check_range("epochs", epochs, 1)
    check_range("evaluations", evaluations, 1)
    check_range("falloff", falloff, 0)
    return partial(_fit_schedule, epochs=epochs, evaluations=evaluations, falloff=falloff)


def _fit_schedule(nlp: Language, *, epochs: float, evaluations: int, falloff: float) -> None:
    config = nlp.config.interpolate()
    training = config["training"]
    (corpus,) = resolve_dot_names(config, [training["train_corpus"]])
    batcher = registry.resolve({"batcher": training["batcher"]})["batcher"]
    examples = list(corpus(nlp))
    epoch = sum(1 for _ in batcher(examples))
    n_relations = sum(count_relations(example.reference) for example in examples)
    epochs = max(1, epochs * (1000 / max(n_relations, _FEWEST_RELATIONS)) ** falloff)
    # spaCy counts steps from 0, so the last one of an epoch is `epoch - 1`.
    limits = [n for n in (training["max_steps"], training["max_epochs"] * epoch - 1) if n > 0]
    steps = min(limits, default=round(epochs * epoch))
    n_evaluations = min(evaluations, math.ceil(steps / epoch))
    frequency = training["eval_frequency"] or max(1, steps // n_evaluations)
    if not training["max_steps"]:
        # Steps after the last evaluation could never reach the best model.
        steps = steps // frequency * frequency or steps
        nlp.config["training"]["max_steps"] = steps
    nlp.config["training"]["eval_frequency"] = frequency
