"""The voters' probabilities for a batch, and the relations that a vote makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ..calibration import Calibration, best_other
from ..candidates import Candidates
from ..labels import BACKWARD, SYMMETRIC, Classes, Link
from ..ragged import Array
from ..relations import NO_RELATION, Relation
from ..voting import vote

# F1 is highest where the threshold on calibrated scores is half of it, and F1 is often near 0.8.
DEFAULT_THRESHOLD = 0.4

# A least score for all labels or for some, or None for the majority vote.
Threshold = float | Mapping[str, float] | None


class Proposals(NamedTuple):
    """For each relation, its pair, its number among the distinct links, and its score."""

    pairs: Array
    links: Array
    scores: Array
    evidence: Array  # (4, relations) what the calibration makes the score from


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

    def propose(self) -> Proposals:
        """The relations that pass the vote, in the order of `relations`.

        A relation's probability is the voters' mean for the classes that hold it. Under a
        threshold, a pair gets what passes of its likeliest related class.
        """
        holds, means = self.classes.holds, self.probabilities.mean(axis=0)
        likeliest = means[:, 1:].argmax(axis=1) + 1
        winners = vote(self.probabilities)[0] if self.threshold is None else likeliest
        pairs, links = np.nonzero(holds[winners])
        shares = np.minimum((means[pairs] * holds.T[links]).sum(axis=1), 1)
        rivals = self._rivals(holds[likeliest].argmax(axis=1), means[:, 1:].max(axis=1))
        evidence = np.vstack([shares, rivals[:, pairs]])
        scores = self.calibration(evidence)
        kept = scores >= self._least_scores()[links]
        return Proposals(pairs[kept], links[kept], scores[kept], evidence[:, kept])

    def relations(self) -> list[list[Relation]]:
        """Each Doc's relations."""
        classes, arguments = self.classes, self.candidates.arguments
        per_doc: list[list[Relation]] = [[] for _ in self.candidates.docs]
        if not len(self.candidates.pairs):
            return per_doc
        pairs, links, scores, _ = self.propose()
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
            votes = (describe_choice(classes.links[choice], link) for choice in choices)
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

    def _rivals(self, links: Array, scores: Array) -> Array:
        """(3, pairs) as `Calibration` reads them, from each pair's likeliest link and its score."""
        classes, pairs = self.classes, self.candidates.pairs
        labels = np.array([classes.labels.index(link.label) for link in classes.distinct_links])
        backward = np.array([link.direction == BACKWARD for link in classes.distinct_links])
        ends = np.where(backward[links], pairs.T[::-1], pairs.T)
        sentences = self.candidates.arguments.sentences[pairs[:, 0]]
        groups = (sentences, *(ends * len(classes.labels) + labels[links]))
        return np.stack([best_other(each, scores) for each in groups])

    def _least_scores(self) -> Array:
        links, threshold = self.classes.distinct_links, self.threshold
        if isinstance(threshold, Mapping):
            return np.array([threshold.get(link.label, DEFAULT_THRESHOLD) for link in links])
        return np.full(len(links), threshold or 0.0)


@cache
def describe_choice(choice: tuple[Link, ...], winner: Link) -> str:
    """A voter's choice, read from the head of the winning relation to its tail."""
    opposite = -winner.direction or BACKWARD
    names = (f"{label} (reversed)" if way == opposite else label for label, way in choice)
    return " + ".join(names) or NO_RELATION
