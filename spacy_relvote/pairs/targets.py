"""What the voters should say of each candidate pair, by the gold annotation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays.keys import Array
from .candidates import Candidates
from .classes import Classes, Link
from .gold import Annotation, argument_keys, pair_key


def match_gold(
    candidates: Candidates, golds: Sequence[Annotation]
) -> Iterator[list[tuple[frozenset[Link], bool]]]:
    """For each Doc, its pairs' gold links and whether each pair was judged."""
    keys = argument_keys(candidates.arguments)
    for gold, (start, end) in zip(golds, pairwise(candidates.doc_bounds()), strict=True):
        pairs = [(keys[a], keys[b]) for a, b in candidates.pairs[start:end].tolist()]
        yield [
            (gold.links_from(*pair), pair_key(*pair) not in gold.unjudged_pairs) for pair in pairs
        ]


class Targets(NamedTuple):
    """The pair numbered `pairs[i]` has the target `distributions[rows[i]]`. Most share a few."""

    pairs: Array
    rows: Array
    distributions: Array


def make_targets(
    candidates: Candidates, golds: Sequence[Annotation], classes: Classes
) -> Iterator[Targets | None]:
    """The targets of each Doc, or None where it has no judged pair."""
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
