"""Shortest dependency paths, for many pairs of tokens at once."""

from typing import NamedTuple

import numpy as np

from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..pairs.tokens import Tokens

# Bounds the work on a parse that chains a long list into one branch.
MAX_PATH_ARCS = 64


class Paths(NamedTuple):
    """Each pair's path as `tokens`, from the first end to the second.

    `slopes` has a value for each of those tokens: 1 on the way up, 0 at the top and -1 on the
    way down. Ends that no path joins get the path of just those two, with slopes 1 and -1.
    """

    tokens: RaggedArray
    slopes: Array


def find_paths(tokens: Tokens, firsts: Array, seconds: Array) -> Paths:
    """Climb from the deeper end of every pair, an arc a round, until the ends meet."""
    ends = np.array([firsts, seconds])
    climbed = 0 * ends
    trail = [ends]
    for _ in range(MAX_PATH_ARCS):
        depths = tokens.depths[ends]
        moves = (ends[0] != ends[1]) & (depths >= depths[::-1]) & (depths > 0)
        if not moves.any():
            break
        ends = np.where(moves, tokens.parents[ends], ends)
        climbed += moves
        trail.append(tokens.parents[trail[-1]])

    joined = (ends[0] == ends[1]) & (climbed.sum(axis=0) <= MAX_PATH_ARCS)
    n_up, n_down = climbed * joined
    lengths = np.where(joined, n_up + n_down + 1, 2)
    steps = RaggedArray.ranges(0 * lengths, lengths)
    pairs = steps.rows
    slopes = np.where(joined[pairs], np.sign(n_up[pairs] - steps.values), 1 - 2 * steps.values)
    descending = slopes < 0
    heights = np.where(descending, lengths[pairs] - 1 - steps.values, steps.values)
    ancestors = np.array(trail)  # (height, end, pair)
    return Paths(steps.with_values(ancestors[heights, descending.astype(int), pairs]), slopes)
