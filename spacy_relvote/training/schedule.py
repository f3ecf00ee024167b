"""Fitting the length of training, and how often it is evaluated, to the corpus."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import registry

from ..errors import check_range
from .corpus import sample_configured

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
    examples, n_examples, n_relations = sample_configured(nlp, "train")
    epoch = sum(1 for _ in batcher(examples)) * n_examples / max(len(examples), 1)
    steps, frequency = schedule.fit(n_relations, round(epoch), training)
    is_streamed = len(examples) < n_examples
    if is_streamed:
        # With this, spaCy reads the corpus anew for each epoch, and does not hold it.
        nlp.config["training"]["max_epochs"] = -1
    fitted = {"max_steps": steps, "eval_frequency": frequency}
    fitted = {name: value for name, value in fitted.items() if not training[name]}
    nlp.config["training"].update(fitted)
    if training["optimizer"].get("total_steps", 0) is None:
        nlp.config["training"]["optimizer"]["total_steps"] = fitted["total_steps"] = steps
    nlp.meta[_FITTED] = fitted | ({"max_epochs": training["max_epochs"]} if is_streamed else {})


def unfit_schedule(training: dict[str, Any], meta: Mapping[str, Any]) -> None:
    """Open again what `FitSchedule` set, so that a saved config suits another corpus too."""
    for name, value in meta.get(_FITTED, {}).items():
        if name == "total_steps":
            training["optimizer"][name] = None
        else:
            training[name] = value if name == "max_epochs" else 0
