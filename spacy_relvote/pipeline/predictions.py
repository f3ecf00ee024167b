"""The voters' probabilities for a batch, and the relations that a vote makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..calibration import Calibration
from ..candidates import Candidates
from ..labels import BACKWARD, SYMMETRIC, Classes, Link
from ..ragged import Array
from ..relations import NO_RELATION, Relation
from ..voting import vote

# F1 is highest where the threshold on calibrated scores is half of it, and F1 is often near 0.8.
DEFAULT_THRESHOLD = 0.4

# A least score for all labels or for some, or None for the majority vote.
Threshold = float | Mapping[str, float] | None


@dataclass(frozen=True)
class Predictions:
    """`probabilities` is (voters, pairs, classes)."""

    candidates: Candidates
    classes: Classes
    voters: Sequence[str]
    probabilities: Array
    calibration: Calibration
    threshold: Threshold

    def only(self, voters: Sequence[str]) -> "Predictions":
        """What a committee of just these voters would have predicted."""
        rows = [self.voters.index(name) for name in voters]
        return replace(self, voters=voters, probabilities=self.probabilities[rows])

    def relations(self) -> list[list[Relation]]:
        """Each Doc's relations.

        The score is the voters' mean probability of the classes that hold the relation,
        calibrated. Under a threshold, a pair gets what passes of its likeliest related class.
        """
        classes, arguments = self.classes, self.candidates.arguments
        means = self.probabilities.mean(axis=0)
        if self.threshold is None:
            winners = vote(self.probabilities)[0]
        else:
            winners = means[:, 1:].argmax(axis=1) + 1
        pairs, links = np.nonzero(classes.holds[winners])
        shares = (means[pairs] * classes.holds.T[links]).sum(axis=1)
        scores = self.calibration(np.minimum(shares, 1))
        kept = scores >= self._least_scores()[links]
        pairs, links, scores = pairs[kept], links[kept], scores[kept]

        per_doc: list[list[Relation]] = [[] for _ in self.candidates.docs]
        ends = self.candidates.pairs[pairs]
        for doc, (first, second), number, score, choices in zip(
            arguments.docs[ends[:, 0]].tolist(),
            ends.tolist(),
            links.tolist(),
            scores.tolist(),
            self.probabilities[:, pairs].argmax(axis=2).T.tolist(),
            strict=True,
        ):
            link = classes.distinct_links[number]
            head, tail = (second, first) if link.direction == BACKWARD else (first, second)
            votes = (_describe(classes.links[choice], link) for choice in choices)
            relation = Relation(
                head=arguments.spans[head],
                tail=arguments.spans[tail],
                label=link.label,
                score=score,
                votes=dict(zip(self.voters, votes, strict=True)),
                symmetric=link.direction == SYMMETRIC,
            )
            per_doc[doc].append(relation)
        return per_doc

    def _least_scores(self) -> Array:
        links, threshold = self.classes.distinct_links, self.threshold
        if isinstance(threshold, Mapping):
            return np.array([threshold.get(link.label, DEFAULT_THRESHOLD) for link in links])
        return np.full(len(links), threshold or 0.0)


@cache
def _describe(choice: tuple[Link, ...], winner: Link) -> str:
    """A voter's choice, read from the head of the winning relation to its tail."""
    opposite = -winner.direction or BACKWARD
    names = (f"{label} (reversed)" if way == opposite else label for label, way in choice)
    return " + ".join(names) or NO_RELATION
