"""The voters' probabilities for a batch, and the relations that a vote makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..candidates import Candidates
from ..labels import BACKWARD, SYMMETRIC, Classes, Link
from ..ragged import Array
from ..relations import NO_RELATION, Relation
from ..voting import vote


@dataclass(frozen=True)
class Predictions:
    """`probabilities` is (voters, pairs, classes)."""

    candidates: Candidates
    classes: Classes
    voters: Sequence[str]
    probabilities: Array

    def only(self, voters: Sequence[str]) -> "Predictions":
        """What a committee of just these voters would have predicted."""
        rows = [self.voters.index(name) for name in voters]
        return replace(self, voters=voters, probabilities=self.probabilities[rows])

    def relations(self) -> list[list[Relation]]:
        """Each Doc's relations.

        The score is the voters' mean probability of the classes that hold the relation.
        """
        arguments = self.candidates.arguments
        winners, choices = vote(self.probabilities)
        related = np.flatnonzero(winners)
        per_doc: list[list[Relation]] = [[] for _ in self.candidates.docs]
        for (first, second), winner, chosen, means in zip(
            self.candidates.pairs[related].tolist(),
            winners[related].tolist(),
            choices[:, related].T.tolist(),
            self.probabilities[:, related].mean(axis=0).tolist(),
            strict=True,
        ):
            for link in self.classes.links[winner]:
                head, tail = (second, first) if link.direction == BACKWARD else (first, second)
                votes = (_describe(self.classes.links[choice], link) for choice in chosen)
                relation = Relation(
                    head=arguments.spans[head],
                    tail=arguments.spans[tail],
                    label=link.label,
                    score=min(1.0, sum(means[i] for i in self.classes.containing[link])),
                    votes=dict(zip(self.voters, votes, strict=True)),
                    symmetric=link.direction == SYMMETRIC,
                )
                per_doc[arguments.docs[first]].append(relation)
        return per_doc


def _describe(choice: Sequence[Link], winner: Link) -> str:
    """A voter's choice, read from the head of the winning relation to its tail."""
    opposite = -winner.direction or BACKWARD
    names = (f"{label} (reversed)" if way == opposite else label for label, way in choice)
    return " + ".join(names) or NO_RELATION
