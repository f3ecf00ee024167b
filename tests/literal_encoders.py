"""The encoders over full input matrices, on torch's own convolution and GRU.

Each maps padded (pairs, tokens, width) inputs, and their lengths, to a state for each token.
"""

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence


def make_encoder(weights, prefix, config, *, is_lower=False):
    kind = config["@architectures"].split(".")[1]
    if kind == "Stack":
        lower = make_encoder(weights, prefix + "lower.", config["lower"], is_lower=True)
        upper = make_encoder(weights, prefix + "upper.", config["upper"])
        return lambda inputs, lengths: upper(
            _zero_padding(lower(inputs, lengths), lengths), lengths
        )
    own = {name.removeprefix(prefix): each for name, each in weights.items()}
    if kind == "CNN":
        centred = is_lower or "head" in config["pooling"]
        return _cnn(own, config["window_widths"], config["n_filters"], centred)
    cell = _gru if kind == "GRU" else _ff
    directions = {"forward": [False], "backward": [True], "bidirectional": [False, True]}
    backward = directions[config["direction"]]
    parts = [own[name].chunk(len(backward), dim=-1) for name in ("input_weight", "bias")]
    passes = [cell(*each) for each in zip(*parts, own["state_weight"], strict=True)]

    def encode(inputs, lengths):
        states = [
            _flip(run(_flip(inputs, lengths), lengths), lengths) if flips else run(inputs, lengths)
            for run, flips in zip(passes, backward, strict=True)
        ]
        return torch.cat(states, dim=2)

    return encode


def _cnn(weights, widths, n_filters, centred):
    taps = weights["filters"].unflatten(1, (-1, n_filters))
    filters = [each.permute(2, 0, 1).contiguous() for each in taps.split(widths, dim=1)]
    biases = weights["bias"].split(n_filters)
    paddings = [((width - 1) // 2, width // 2) if centred else (0, width - 1) for width in widths]

    def encode(inputs, lengths):
        maps = [
            functional.conv1d(functional.pad(inputs.mT, padding), weight, bias)
            for padding, weight, bias in zip(paddings, filters, biases, strict=True)
        ]
        return torch.tanh(torch.cat(maps, dim=1)).mT

    return encode


def _gru(input_weight, bias, state_weight):
    gru = nn.GRU(len(input_weight), len(state_weight))
    parameters = {
        "weight_ih_l0": input_weight.T.contiguous(),
        "weight_hh_l0": state_weight.T,
        "bias_ih_l0": bias,
        "bias_hh_l0": torch.zeros(len(bias)),
    }

    def run(inputs, lengths):
        packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
        states, _ = torch.func.functional_call(gru, parameters, (packed,))
        return pad_packed_sequence(states, batch_first=True)[0]

    return run


def _ff(input_weight, bias, state_weight):
    def run(inputs, lengths):
        states = [torch.zeros(len(inputs), len(bias))]
        for step in inputs.unbind(dim=1):
            states.append(torch.sigmoid(step @ input_weight + bias + states[-1] @ state_weight))
        return torch.stack(states[1:], dim=1)

    return run


def read_both_ways(weights, tokens):
    """One sequence through torch's bidirectional LSTM."""
    lstm = nn.LSTM(tokens.shape[1], tokens.shape[1], bidirectional=True)
    parameters = {
        name: weights[f"directions.{int('reverse' in name)}.{name.removesuffix('_reverse')}"]
        for name, _ in lstm.named_parameters()
    }
    return torch.func.functional_call(lstm, parameters, (tokens,))[0]


def _flip(padded, lengths):
    flipped = [row[:length].flip(0) for row, length in zip(padded, lengths, strict=True)]
    return pad_sequence(flipped, batch_first=True)


def _zero_padding(padded, lengths):
    return padded * (torch.arange(padded.shape[1]) < lengths[:, None])[:, :, None]
