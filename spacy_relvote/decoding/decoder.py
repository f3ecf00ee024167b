"""The one rule by which probabilities become relations, in training and in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..annotation.arguments import get_entity_score
from ..annotation.relations import Relation
from ..arrays.keys import Array
from ..errors import RelvoteError
from ..pairs.classes import BACKWARD, SYMMETRIC, Classes
from .argument_types import ArgumentTypes, may_link
from .calibration import Calibration, best_other
from .pooling import pool_bags
from .predictions import Predictions, describe_choice
from .voting import vote

# F1 is highest where the threshold on calibrated scores is half of it, and F1 is often near 0.8.
DEFAULT_THRESHOLD = 0.4

# A least score for all labels or for some. None leaves it to the committee's `vote`.
Threshold = float | Mapping[str, float] | None


_TYPE_KEYS = ("argument_types", "confused_types")


class Proposals(NamedTuple):
    """For each relation, its pair, its number among the distinct links, and its score."""

    pairs: Array
    links: Array
    scores: Array
    evidence: Array  # (6, relations) what the calibration makes the score from


@dataclass(frozen=True)
class Decoder:
    """`vote` and `threshold` are settings, saved in the config. The rest is learned."""

    vote: str
    threshold: Threshold = None
    calibration: Calibration = field(default_factory=Calibration)
    # The least score of each label, where `threshold` gives none.
    thresholds: Mapping[str, float] = field(default_factory=dict)
    # A pair that the first voter finds less likely than this to be related goes to no other.
    cascade_threshold: float = 0.0
    # The types that each label had in training, and those that the recogniser takes them for.
    argument_types: ArgumentTypes = field(default_factory=dict)
    confused_types: ArgumentTypes = field(default_factory=dict)

    def to_cfg(self) -> dict[str, Any]:
        return {
            **{key: {k: sorted(v) for k, v in getattr(self, key).items()} for key in _TYPE_KEYS},
            "calibration": [*self.calibration],
            "thresholds": self.thresholds,
            "screen": self.cascade_threshold,
        }

    def from_cfg(self, cfg: Mapping[str, Any]) -> Self:
        """The same settings, with what `to_cfg` stored."""
        types: dict[str, Any] = {
            key: {label: frozenset(map(tuple, each)) for label, each in cfg.get(key, {}).items()}
            for key in _TYPE_KEYS
        }
        return replace(
            self,
            **types,
            calibration=Calibration(*cfg.get("calibration", ())),
            thresholds=cfg.get("thresholds", {}),
            cascade_threshold=cfg.get("screen", 0.0),
        )

    def cascade(self, classes: Classes) -> float:
        """The cascade is off under a threshold so low that a pair which it stops might pass."""
        is_safe = self._least_scores(classes).min() >= 2 * self.cascade_threshold
        return self.cascade_threshold if is_safe else 0.0

    def propose(self, predictions: Predictions) -> Proposals:
        """The relations that pass the vote, in the order of `decode`.

        A relation's probability is the voters' mean for the classes that hold it. Under a
        threshold, a pair gets what passes of its likeliest related class.
        """
        candidates = predictions.candidates
        if candidates.bags is None or not len(candidates.pairs):
            pairs, links, shares, rivals = self._vote(predictions)
        else:
            allowed = self._allowed(predictions)
            pairs, links, shares, rivals = pool_bags(predictions, candidates.bags, allowed)
        sureness = np.array([*map(get_entity_score, candidates.arguments.spans)], np.float32)
        doubts = 1 - sureness[candidates.pairs[pairs]].prod(axis=1)
        evidence = np.array([shares, *rivals[:3], doubts, rivals[3]])
        scores = self.calibration(evidence)
        kept = scores >= self._least_scores(predictions.classes)[links]
        return Proposals(pairs[kept], links[kept], scores[kept], evidence[:, kept])

    def _vote(self, predictions: Predictions) -> tuple[Array, Array, Array, Array]:
        """Each relation's pair, link, probability and rivals."""
        classes, probabilities = predictions.classes, predictions.probabilities
        holds, means = classes.holds, probabilities.mean(axis=0)
        is_open = np.ones(len(means), bool)
        if len(probabilities) > 1 and (cascade := self.cascade(classes)):
            # The others may not have been asked, and the result must be the same if they were.
            is_open = probabilities[0, :, 0] < 1 - cascade
            means[~is_open] = probabilities[0, ~is_open]
        allowed = self._allowed(predictions)
        means = means * allowed
        likeliest = means[:, 1:].argmax(axis=1) + 1
        winners = vote(probabilities)[0] if self._by_majority else likeliest
        is_open &= allowed[np.arange(len(winners)), winners]
        pairs, links = (holds[winners] & is_open[:, None]).nonzero()
        shares = np.minimum((means[pairs] * holds.T[links]).sum(axis=1), 1)
        rivals = _rivals(predictions, holds[likeliest].argmax(axis=1), means[:, 1:].max(axis=1))
        return pairs, links, shares, np.array([*rivals[:, pairs], 0 * shares])

    def decode(self, predictions: Predictions, source: str | None = None) -> list[list[Relation]]:
        """Each Doc's relations."""
        classes, candidates = predictions.classes, predictions.candidates
        per_doc: list[list[Relation]] = [[] for _ in candidates.docs]
        if not len(candidates.pairs):
            return per_doc
        pairs, links, scores, _ = self.propose(predictions)
        arguments, ends = candidates.arguments, candidates.pairs[pairs]
        for doc, (first, second), number, score, choices in zip(
            arguments.docs[ends[:, 0]].tolist(),
            ends.tolist(),
            links.tolist(),
            scores.tolist(),
            predictions.probabilities[:, pairs].argmax(axis=2).T.tolist(),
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
                votes=dict(zip(predictions.voters, votes, strict=True)),
                symmetric=link.direction == SYMMETRIC,
                source=source,
            )
            per_doc[doc].append(relation)
        return per_doc

    def _allowed(self, predictions: Predictions) -> Array:
        """(pairs, classes) whether the pair's types may have every label of the class."""
        types, known = predictions.candidates.arguments.types, self._allowed_by_types
        classes, rows = predictions.classes, []
        for first, second in predictions.candidates.pairs.tolist():
            if (key := (types[first], types[second])) not in known:
                rules = self.argument_types, self.confused_types
                barred = [not may_link(link, *key, *rules) for link in classes.distinct_links]
                known[key] = (~(classes.holds & barred).any(axis=1)).tobytes()
            rows.append(known[key])
        return np.frombuffer(b"".join(rows), bool).reshape(len(rows), len(classes))

    @cached_property
    def _allowed_by_types(self) -> dict[tuple[str, str], bytes]:
        return {}

    @property
    def _by_majority(self) -> bool:
        return self.threshold is None and self.vote == "majority"

    def _least_scores(self, classes: Classes) -> Array:
        links, setting = classes.distinct_links, self.threshold
        if self._by_majority or isinstance(setting, int | float):
            return np.full(len(links), setting or 0.0)
        by_label = {**self.thresholds, **(setting or {})}
        return np.array([by_label.get(link.label, DEFAULT_THRESHOLD) for link in links])


def _rivals(predictions: Predictions, links: Array, scores: Array) -> Array:
    """(3, pairs) as `Calibration` reads them, from each pair's likeliest link and its score."""
    classes, pairs = predictions.classes, predictions.candidates.pairs
    ends = np.where(classes.is_backward[links], pairs.T[::-1], pairs.T)
    sentences = predictions.candidates.arguments.sentences[pairs[:, 0]]
    groups = np.array([sentences, *(ends * len(classes.labels) + classes.label_numbers[links])])
    apart = 3 * groups + np.arange(3)[:, None]
    return best_other(apart.ravel(), np.concatenate([scores] * 3)).reshape(3, -1)


def check_threshold(threshold: Threshold, labels: Sequence[str] | None) -> None:
    """`labels` is None until they are known."""
    by_label = threshold if isinstance(threshold, Mapping) else {}
    for value in by_label.values() if isinstance(threshold, Mapping) else [threshold or 0]:
        if not 0 <= value <= 1:
            raise RelvoteError(f"The setting 'threshold' has {value}. It must be from 0 to 1.")
    if labels is not None and (unknown := set(by_label) - set(labels)):
        raise RelvoteError(
            f"The setting 'threshold' lists {', '.join(sorted(unknown))}, but the pipe's "
            f"labels are {', '.join(labels)}."
        )
