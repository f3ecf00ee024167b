"""The default way to pair arguments: all those that are near each other."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError, check_range
from ..text.layout import Break
from .argument_table import Arguments
from .candidates import PairSuggester


class Reach(NamedTuple):
    """How far apart two heads may be: in sentences, in tokens, and in other arguments.

    `breaks` is the strongest `Break` that may lie between them.
    """

    window: int = 0
    max_distance: int = 128
    max_between: int = 24
    breaks: int = 0

    @classmethod
    def learn(cls, arguments: Arguments, related: Array, labels: Array) -> Self:
        """Widen each default until it admits nearly all of the `related` (pairs, 2).

        It must also admit most of each label, since a rare one may be the only one to reach far.
        """
        if not len(related):
            return cls()
        first, second = np.sort(related, axis=1).T
        gaps = [each[second] - each[first] for each in (arguments.sentences, arguments.heads)]
        breaks = (arguments.blocks[:, first] != arguments.blocks[:, second]).sum(axis=0)
        table = np.stack([*gaps, second - first - 1, breaks])
        needed = np.quantile(table, _COVERED, axis=1, method="inverted_cdf")
        for label, count in zip(*np.unique(labels, return_counts=True), strict=True):
            if count >= _FEWEST_OF_LABEL:
                own = table[:, labels == label]
                most = np.quantile(own, _COVERED_OF_LABEL, axis=1, method="inverted_cdf")
                needed = np.maximum(needed, most)
        return cls(*needed.clip(cls(), _WIDEST).tolist())


# The rest would multiply the pairs, and are too few to learn from.
_COVERED = 0.97
_COVERED_OF_LABEL, _FEWEST_OF_LABEL = 0.75, 5
_WIDEST = Reach(window=16, max_distance=512, max_between=64, breaks=Break.PARAGRAPH)


@dataclass(frozen=True)
class SentencePairs:
    """Pairs the arguments within `reach`, of which the config's `limits` replace any part."""

    limits: dict[str, int]
    count_by: str
    reach: Reach = Reach()  # noqa: RUF009 (a tuple)

    @cached_property
    def limited(self) -> Reach:
        reach = self.reach._replace(**self.limits)
        # Whether a sentence ends with its line can be an accident of wrapping.
        return reach._replace(breaks=max(reach.breaks, Break.SENTENCE if reach.window else 0))

    def __call__(self, arguments: Arguments) -> Array:
        window, max_distance, max_between, breaks = self.limited
        following = np.arange(len(arguments.spans)) + 1
        ends = [
            arguments.docs.searchsorted(arguments.docs, side="right"),
            arguments.sentences.searchsorted(arguments.sentences + window, side="right"),
            arguments.heads.searchsorted(arguments.heads + max_distance, side="right"),
        ]
        if breaks < Break.PARAGRAPH:
            ends.append(arguments.blocks[breaks].searchsorted(arguments.blocks[breaks], "right"))
        if self.count_by == "head":
            ends.append(following + max_between + 1)
        partners = RaggedArray.ranges(following, np.minimum.reduce(ends))
        pairs = np.array([partners.rows, partners.values]).T
        if self.count_by == "head":
            return pairs
        return pairs[_starts_between(arguments, pairs) <= max_between]


def build_sentence_pairs(
    max_distance: int | None = None,
    max_between: int | None = None,
    count_by: str = "head",
    window: int | None = None,
) -> PairSuggester:
    """Pair the arguments of a sentence, and of sentences up to `window` apart.

    The heads are at most `max_distance` tokens apart, with at most `max_between` other
    arguments between them. That keeps the cost linear where a "sentence" is really a table.
    A limit of None is learned from the training data.

    With `count_by="start"`, an argument is between if it starts at or after the first head and
    before the second. With `max_between=3`, that is the paper's rule for ACE 2005.
    """
    given = {"window": window, "max_distance": max_distance, "max_between": max_between}
    limits = {name: value for name, value in given.items() if value is not None}
    for name, value in limits.items():
        check_range(name, value, 1 if name == "max_distance" else 0)
    if count_by not in ("head", "start"):
        raise RelvoteError(f"The setting 'count_by' is {count_by!r}. Use 'head' or 'start'.")
    return SentencePairs(limits, count_by)


def _starts_between(arguments: Arguments, pairs: Array) -> Array:
    """For each pair, how many other arguments start from its first head to before its second."""
    heads, starts = arguments.heads[pairs], arguments.starts[pairs]
    n_earlier = np.searchsorted(np.sort(arguments.starts), heads)
    n_own = ((heads[:, :1] <= starts) & (starts < heads[:, 1:])).sum(axis=1)
    return n_earlier[:, 1] - n_earlier[:, 0] - n_own
