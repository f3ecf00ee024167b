import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from spacy_relvote.decoding.voting import vote

from . import literal


def winner(*distributions):
    return vote(np.array(distributions)[:, None])[0][0]


def test_the_majority_beats_one_sure_voter():
    assert winner([0.4, 0.6], [0.45, 0.55], [1.0, 0.0]) == 1


def test_a_tie_goes_to_the_surest_voter_and_not_to_the_sum():
    assert winner([0.1, 0.9, 0], [0.33, 0.34, 0.33], [0, 0.2, 0.8], [0, 0.2, 0.8]) == 1


def test_an_exact_tie_goes_to_no_relation():
    assert winner([0.3, 0.7], [0.7, 0.3]) == 0


@given(arrays(np.float32, array_shapes(min_dims=3, max_dims=3), elements=st.integers(0, 5)))
def test_vote_matches_the_literal_rule(scores):
    expected = [literal.vote(scores[:, pair]) for pair in range(scores.shape[1])]
    assert vote(scores)[0].tolist() == expected
