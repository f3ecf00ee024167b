"""What `teach` says at the end."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .folder import ANSWERS

# With fewer, a label is seldom learned at all.
FEWEST_EXAMPLES = 30
# The questions cover both directions and random pairs, so no sound teacher says yes so often.
_MOST_YES = 0.9


@dataclass(frozen=True)
class Summary:
    labels: Sequence[str]
    # What the teacher was asked, as a sentence.
    work: str
    examples: Counter[str]
    # The relations that `scores` were measured on. They are the teacher's unless `on_own_dev`.
    held_out: Counter[str]
    scores: Mapping[str, Any]
    on_own_dev: bool = False
    yes_share: float = 0.0

    def header(self) -> tuple[str, ...]:
        measure = "F1 on --dev" if self.on_own_dev else "Agreement (F1)"
        return "Label", "Examples", "In --dev" if self.on_own_dev else "Held out", measure

    def rows(self) -> list[tuple[Any, ...]]:
        by_label = {label: each["f"] for label, each in self.scores["rel_per_type"].items()}
        rows = [(k, self.examples[k], self.held_out[k], by_label.get(k, 0)) for k in self.labels]
        rows.append(
            ("all", self.examples.total(), self.held_out.total(), self.scores["rel_micro_f"])
        )
        return [(*counts, f"{100 * score:.0f}" if counts[2] else "-") for *counts, score in rows]

    def note(self) -> str:
        if self.on_own_dev:
            return (
                "These scores are from raw text. The same data chose the model and its threshold."
            )
        if not self.held_out:
            return "There are too few examples to hold any out, so agreement was not measured."
        return (
            "Agreement with the teacher is measured on held-out answers, which also calibrate "
            "the scores. It is not accuracy: the teacher's own mistakes do not show in it."
        )

    def warnings(self) -> list[str]:
        too_eager = (
            f"Warning: the teacher said yes to {self.yes_share:.0%} of the questions. It may not "
            f"understand them: check {ANSWERS}, or choose another --teacher."
        )
        return [too_eager] * (self.yes_share > _MOST_YES) + [
            f"Warning: {label!r} has too few examples ({count}), so "
            + ("do not rely on it" if count else "the pipeline will never find it")
            + f". It needs at least {FEWEST_EXAMPLES}: give more texts that have it, a larger "
            "--budget, or rules and examples in the schema."
            for label in self.labels
            if (count := self.examples[label]) < FEWEST_EXAMPLES
        ]
