"""Fitting the length of training, and how often it is evaluated, to the corpus."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import registry

from ..annotation.limits import MOST_TOKENS_IN_MEMORY
from ..annotation.relations import count_relations
from ..arrays.batching import batch_by_size
from ..errors import check_range
from .corpus import read_configured

# Smaller corpora get the epochs of this size: the batcher repeats them as well.
_FEWEST_RELATIONS = 250
# The key in the pipeline's meta for the values that were set.
_FITTED = "schedule"


@dataclass(frozen=True)
class Schedule:
    """A corpus of `n` relations gets `epochs * (1000 / n) ** falloff` epochs, but at least one.

    Training is evaluated at most once an epoch, and at most `evaluations` times.
    """

    epochs: float
    evaluations: int
    falloff: float

    def fit(self, n_relations: int, epoch: int, given: Mapping[str, Any]) -> tuple[int, int]:
        """The steps in all and between evaluations, if `epoch` steps go over the corpus once.

        The `max_steps`, `max_epochs` and `eval_frequency` that are `given` hold unless they are 0.
        """
        epochs = max(1, self.epochs * (1000 / max(n_relations, _FEWEST_RELATIONS)) ** self.falloff)
        # spaCy counts steps from 0, so the last one of an epoch is `epoch - 1`.
        limits = [n for n in (given["max_steps"], given["max_epochs"] * epoch - 1) if n > 0]
        steps = min(limits, default=round(epochs * epoch))
        n_evaluations = min(self.evaluations, math.ceil(steps / epoch))
        frequency = given["eval_frequency"] or max(1, steps // n_evaluations)
        # Steps after the last evaluation could never reach the best model.
        return given["max_steps"] or steps // frequency * frequency or steps, frequency


def build_fit_schedule(
    epochs: float = 20.0, evaluations: int = 20, falloff: float = 0.5
) -> Callable[[Language], None]:
    """For `initialize.after_init`: set `max_steps` and `eval_frequency` where they are 0."""
    check_range("epochs", epochs, 1)
    check_range("evaluations", evaluations, 1)
    check_range("falloff", falloff, 0)
    return partial(_fit_schedule, Schedule(epochs, evaluations, falloff))


def _fit_schedule(schedule: Schedule, nlp: Language) -> None:
    training = nlp.config.interpolate()["training"]
    batcher = registry.resolve({"batcher": training["batcher"]})["batcher"]
    stream = read_configured(nlp, "train")
    examples = next(batch_by_size(stream, len, MOST_TOKENS_IN_MEMORY), [])
    n_relations = sum(count_relations(example.reference) for example in examples)
    epoch, n_examples = sum(1 for _ in batcher(examples)), len(examples)
    del examples
    n_more = 0
    for example in stream:
        n_more, n_relations = n_more + 1, n_relations + count_relations(example.reference)
    steps, frequency = schedule.fit(
        n_relations, round(epoch * (1 + n_more / max(n_examples, 1))), training
    )
    if n_more:
        # With this, spaCy reads the corpus anew for each epoch, and does not hold it.
        nlp.config["training"]["max_epochs"] = -1
    fitted = {"max_steps": steps, "eval_frequency": frequency}
    fitted = {name: value for name, value in fitted.items() if not training[name]}
    nlp.config["training"].update(fitted)
    if training["optimizer"].get("total_steps", 0) is None:
        nlp.config["training"]["optimizer"]["total_steps"] = fitted["total_steps"] = steps
    nlp.meta[_FITTED] = fitted | ({"max_epochs": training["max_epochs"]} if n_more else {})


def unfit_schedule(training: dict[str, Any], meta: Mapping[str, Any]) -> None:
    """Open again what `FitSchedule` set, so that a saved config suits another corpus too."""
    for name, value in meta.get(_FITTED, {}).items():
        if name == "total_steps":
            training["optimizer"][name] = None
        else:
            training[name] = value if name == "max_epochs" else 0
