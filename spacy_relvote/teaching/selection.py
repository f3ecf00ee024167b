"""Choosing the pairs that the next questions are spent on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, cycle

import numpy as np

from ..arrays.keys import Array
from .pool import Pair

# The pairs of one sentence are much alike.
_MOST_OF_SENTENCE = 4


def score_doubt(votes: Array) -> Array:
    """(pairs, labels) how unsure the committee is, plus how far its voters disagree."""
    mean = votes.mean(axis=0)
    return 4 * mean * (1 - mean) + np.ptp(votes, axis=0)


def rank(scores: Array, numbers: Array) -> list[int]:
    """The numbers whose score is above 0, the highest first."""
    order = (-scores).argsort(kind="stable")
    return numbers[order[scores[order] > 0]].tolist()


def choose(pairs: Sequence[Pair], rankings: Sequence[Sequence[int]], n_questions: int) -> list[int]:
    """Pairs from each ranking in turn, with at most so many questions in all."""
    chosen: dict[int, None] = {}
    in_sentence: Counter[int] = Counter()

    def fresh(ranking: Sequence[int]) -> Iterator[int]:
        varied = (n for n in ranking if in_sentence[pairs[n].sentence] < _MOST_OF_SENTENCE)
        for number in chain(varied, ranking):
            if number not in chosen and len(pairs[number].questions) <= n_questions:
                yield number

    n_empty = 0
    for stream in cycle([*map(fresh, rankings)]):
        if not n_questions or n_empty == len(rankings):
            break
        number = next(stream, None)
        n_empty = n_empty + 1 if number is None else 0
        if number is not None:
            chosen[number] = None
            in_sentence[pairs[number].sentence] += 1
            n_questions -= len(pairs[number].questions)
    return [*chosen]
