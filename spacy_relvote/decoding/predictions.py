"""The voters' probabilities for a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from ..annotation.relations import NO_RELATION
from ..arrays.keys import Array
from ..pairs.candidates import Candidates
from ..pairs.classes import BACKWARD, Classes, Link


@dataclass(frozen=True)
class Predictions:
    """`probabilities` is (voters, pairs, classes), and NaN where a cascade spared a voter.

    A fine-tuned starter has the predictions for the labels that it kept in `kept`.
    """

    candidates: Candidates
    classes: Classes
    voters: Sequence[str]
    probabilities: Array
    kept: Predictions | None = None

    def only(self, voters: Sequence[str]) -> Self:
        """What a committee of just these voters would have predicted."""
        rows = [self.voters.index(name) for name in voters]
        kept = self.kept and self.kept.only(voters)
        return replace(self, voters=voters, probabilities=self.probabilities[rows], kept=kept)


@cache
def describe_choice(choice: tuple[Link, ...], winner: Link) -> str:
    """A voter's choice, read from the head of the winning relation to its tail."""
    opposite = -winner.direction or BACKWARD
    names = (f"{label} (reversed)" if way == opposite else label for label, way in choice)
    return " + ".join(names) or NO_RELATION
