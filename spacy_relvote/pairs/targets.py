"""What the voters should say of each candidate pair, by the gold annotation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays.keys import Array
from .candidates import Candidates
from .classes import Classes, Link
from .gold import Annotation, argument_keys, pair_key
from .gold_facts import BagTargets, GoldFacts, make_bag_targets, match_bags


def match_gold(
    candidates: Candidates, golds: Sequence[Annotation]
) -> Iterator[list[tuple[frozenset[Link], bool]]]:
    """For each Doc, its pairs' gold links and whether each pair was judged.

    A bag's links are on its first pair, and its other pairs are not judged.
    """
    if candidates.bags is not None:
        sizes = iter(candidates.bags.members.lengths.tolist())
        for matches in match_bags(candidates, _facts_of(golds)):
            yield [
                (frozenset(), False) if place else (each.links, each.is_judged)
                for each in matches
                for place in range(next(sizes))
            ]
        return
    keys = argument_keys(candidates.arguments)
    for gold, (start, end) in zip(golds, pairwise(candidates.doc_bounds()), strict=True):
        pairs = [(keys[a], keys[b]) for a, b in candidates.pairs[start:end].tolist()]
        yield [
            (gold.links_from(*pair), pair_key(*pair) not in gold.unjudged_pairs) for pair in pairs
        ]


def count_reached(candidates: Candidates, golds: Sequence[Annotation]) -> int:
    """How many of the gold relations, or facts, the candidates could find."""
    if candidates.bags is None:
        return sum(len(links) for each in match_gold(candidates, golds) for links, _ in each)
    per_doc = match_bags(candidates, _facts_of(golds))
    return sum(sum({m.pair: len(m.links) for m in matches}.values()) for matches in per_doc)


def _facts_of(golds: Sequence[Annotation]) -> list[GoldFacts]:
    return [gold.facts for gold in golds if gold.facts]


class Targets(NamedTuple):
    """The pair numbered `pairs[i]` has the target `distributions[rows[i]]`. Most share a few."""

    pairs: Array
    rows: Array
    distributions: Array


def make_targets(
    candidates: Candidates, golds: Sequence[Annotation], classes: Classes
) -> Iterator[Targets | BagTargets | None]:
    """The targets of each Doc, or None where it has no judged pair."""
    if candidates.bags is not None:
        yield from make_bag_targets(candidates, _facts_of(golds), classes)
        return
    starts = candidates.doc_bounds()[:-1]
    for gold, matches, start in zip(golds, match_gold(candidates, golds), starts, strict=True):
        kept = [i for i, (links, judged) in enumerate(matches) if judged or links]
        numbers: dict[tuple[frozenset[Link], bool], int] = {}
        rows = [numbers.setdefault(matches[i], len(numbers)) for i in kept]
        # On an unjudged pair, the relations listed are known and no other label is.
        distinct = [
            classes.target(links, gold.unjudged_labels if judged else classes.labels)
            for links, judged in numbers
        ]
        yield Targets(start + np.array(kept), np.array(rows), np.stack(distinct)) if kept else None
