"""Why a pair got a relation, or did not."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from thinc.api import to_numpy

from ...annotation.arguments import extent_and_type
from ...annotation.relations import Relation
from ...decoding.predictions import Predictions, describe_choice
from ...errors import RelvoteError
from ...features.extractor import Extractor
from ...features.schema import Schema
from ...layers.committee import Committee
from ...layers.log_linear import get_table
from ...pairs.classes import BACKWARD, FORWARD, SYMMETRIC, Link


class Vote(NamedTuple):
    """A voter's `choice` for the pair, and its `probability` for the relation in question."""

    choice: str
    probability: float


class Feature(NamedTuple):
    """`weight` is what the feature adds to the log-odds of the relation against none."""

    template: str
    description: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    relation: Relation
    votes: dict[str, Vote]
    features: list[Feature]

    def __str__(self) -> str:
        relation = self.relation
        lines = [f"{relation.head.text} -[{relation.label}]-> {relation.tail.text}"]
        lines += [f"  {name}: {v.choice} ({v.probability:.2f})" for name, v in self.votes.items()]
        lines += [f"  {each.weight:+.2f}  {each.description}" for each in self.features]
        return "\n".join(lines)


def explain(
    relation: Relation,
    predictions: Predictions,
    committee: Committee,
    extractor: Extractor,
    schema: Schema,
    n_features: int,
) -> Explanation:
    """`predictions` are for the relation's Doc alone. Weights are the mean over the voters."""
    candidates, classes = predictions.candidates, predictions.classes
    if relation.label not in classes.labels:
        raise RelvoteError(f"The label {relation.label!r} is not one of {classes.labels}.")
    numbers = {extent_and_type(span): n for n, span in enumerate(candidates.arguments.spans)}
    head, tail = (numbers.get(extent_and_type(end), -1) for end in (relation.head, relation.tail))
    found = np.flatnonzero((candidates.pairs == sorted((head, tail))).all(axis=1))
    if not len(found):
        raise RelvoteError(
            f"The voters did not judge {relation.head.text!r} and {relation.tail.text!r}: one is "
            "not an entity of a trained type, they are too far apart, or training never saw "
            "their types related."
        )
    direction = FORWARD if head < tail else BACKWARD
    link = Link(relation.label, SYMMETRIC if relation.label in classes.symmetric else direction)
    holders = classes.holds[:, classes.distinct_links.index(link)]
    probabilities = predictions.probabilities[:, found[0]]
    votes = {
        name: Vote(describe_choice(classes.links[row.argmax()], link), float(row[holders].sum()))
        for name, row in zip(predictions.voters, probabilities, strict=True)
    }

    voters = (committee.get_ref(name) for name in predictions.voters)
    tables = [get_table(v.get_ref("log_linear")) for v in voters if v.has_ref("log_linear")]
    named = extractor.describe(candidates.take(found[:1]), schema)
    if not tables or not named:
        return Explanation(relation, votes, [])
    rows = np.array([row for row, _, _ in named])
    weights = np.mean([to_numpy(table.read(rows)) for table in tables], axis=0)
    likeliest = np.where(holders, probabilities.mean(axis=0), -1).argmax()
    if candidates.bags is not None and candidates.bags.is_read_backward[found[0]]:
        likeliest = classes.opposites[likeliest]
    totals: dict[tuple[str, str], float] = {}
    for (_, *words), weight in zip(named, weights[:, likeliest] - weights[:, 0], strict=True):
        key = words[0], words[1]
        totals[key] = totals.get(key, 0) + float(weight)
    features = [Feature(*key, weight) for key, weight in totals.items()]
    return Explanation(relation, votes, sorted(features, key=lambda f: -abs(f.weight))[:n_features])
