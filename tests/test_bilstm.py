"""The two ways to run a bidirectional LSTM, against torch's own on one sequence at a time."""

import numpy as np
import pytest
import torch

from spacy_relvote.networks import bilstm
from spacy_relvote.networks.stepped_lstm import read_in_steps


def make_case(n_sequences):
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    directions = [torch.nn.LSTM(6, 5) for _ in range(2)]
    lengths = random.integers(1, 12, n_sequences)
    return directions, 3 * torch.randn(40, 6), random.integers(0, 40, lengths.sum()), lengths


@pytest.mark.parametrize("read", [bilstm.read_padded, read_in_steps])
@pytest.mark.parametrize("n_sequences", [1, 7, 300])
@torch.inference_mode()
def test_the_states_are_torchs(read, n_sequences):
    (forward, backward), inputs, rows, lengths = case = make_case(n_sequences)
    expected = [
        torch.cat([forward(each)[0], backward(each.flip(0))[0].flip(0)], dim=1)
        for each in inputs[rows].split(lengths.tolist())
    ]
    torch.testing.assert_close(read(*case), torch.cat(expected))


def test_a_batch_that_prediction_would_step_through_has_a_gradient(monkeypatch):
    monkeypatch.setattr(bilstm, "_STEPS_PAY", True)
    directions, inputs, rows, lengths = make_case(100)
    states = bilstm.read_both_ways(directions, inputs, lengths, rows)
    states.sum().backward()
    assert all(each.weight_hh_l0.grad.any() for each in directions)
    with torch.no_grad():
        torch.testing.assert_close(bilstm.read_both_ways(directions, inputs, lengths, rows), states)
