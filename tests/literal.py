"""The paper's formulas as written: every pair gets its own full input matrix.

It runs a trained pipe's weights through torch's own convolution and GRU. It is the oracle for
outputs and gradients, and the baseline of `benchmarks/speed.py`.
"""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from spacy_relvote.arguments import get_arguments
from spacy_relvote.layers.weights import get_weights

from .literal_features import Chunked, atoms, dependency_path, feature_keys, head_of


class Instance(NamedTuple):
    first: object
    second: object
    ids: torch.Tensor  # (tokens, 5): word, chunk, offset 1, offset 2, entity type
    dense: torch.Tensor  # (tokens, vector + arc labels + 2)
    indicators: list


class Literal:
    def __init__(self, nlp):
        pipe = nlp.get_pipe("relation_voter")
        config = nlp.get_pipe_config("relation_voter")
        self.templates = config["features"]["templates"]
        self.margin = config["features"]["margin"]
        self.voters = config["model"]["voters"]
        self.schema = schema = pipe.learned.schema
        self.words, self.arcs, self.indicators = (
            {key: row for row, key in enumerate(keys.tolist())}
            for keys in (schema.words, schema.arcs, schema.indicators)
        )
        self.weights = {
            name: torch.tensor(value, requires_grad=True)
            for name, value in get_weights(pipe.model).items()
        }
        self.encoders = {
            (voter, name): self._encoder(f"{voter}.networks.{name}.encoder.", network)
            for voter, block in self.voters.items()
            for name, network in (block["networks"] or {}).items()
        }

    def instances(self, doc):
        """All pairs of each sentence, the earlier head first."""
        mentions = sorted(get_arguments(doc, None), key=lambda m: (head_of(m).i, m.start, m.end))
        chunks = Chunked(doc)
        instances = []
        for sentence in doc.sents:
            inside = [m for m in mentions if sentence.start <= head_of(m).i < sentence.end]
            rows = self._token_rows(sentence)
            for pair in combinations(inside, 2):
                instances.append(self._instance(*pair, sentence, rows, mentions, chunks))
        return instances

    def logits(self, instances):
        """(voters, instances, classes), with the voters in order of name."""
        ids = pad_sequence([each.ids for each in instances], batch_first=True)
        dense = pad_sequence([each.dense for each in instances], batch_first=True)
        lengths = torch.tensor([len(each.ids) for each in instances])
        mask = (torch.arange(ids.shape[1]) < lengths[:, None])[:, :, None]
        vectors, fixed = dense.tensor_split([self.schema.vector_width], dim=2)
        outputs = []
        for voter, block in sorted(self.voters.items()):
            logits = 0
            for name in block["networks"] or {}:
                prefix = f"{voter}.networks.{name}."
                words = self.weights[f"{voter}.words.table"][ids[:, :, 0]] * (ids[:, :, :1] >= 0)
                if self.schema.vectors:
                    words = words + vectors * block["words"]["vector_scale"]
                tables = [
                    self.weights[f"{prefix}tables.{table}"][ids[:, :, column]]
                    for column, table in enumerate(("chunk", "offset1", "offset2", "entity"), 1)
                ]
                inputs = torch.cat([words, fixed, *tables], dim=2) * mask
                states = self.encoders[voter, name](inputs, lengths)
                pooled = states.masked_fill(~mask, -torch.inf).amax(dim=1)
                logits = logits + pooled @ self.weights[f"{prefix}output_weight"]
                logits = logits + self.weights[f"{prefix}output_bias"]
            if block["log_linear"]:
                table = self.weights[f"{voter}.log_linear.table"]
                logits = logits + torch.stack([table[i.indicators].sum(0) for i in instances])
            outputs.append(logits)
        return torch.stack(outputs)

    def _token_rows(self, sentence):
        width = self.schema.vector_width
        rows = np.zeros((len(sentence), width + len(self.arcs) + 2), np.float32)
        for row, token in zip(rows, sentence, strict=True):
            if width:
                row[:width] = token.vocab.get_vector(token.orth)
            for each in (token, *token.children):
                if each.dep in self.arcs:
                    row[width + self.arcs[each.dep]] = 1
        return rows

    def _instance(self, first, second, sentence, rows, mentions, chunks):
        h1, h2, limit = head_of(first), head_of(second), self.schema.max_offset
        on_path = {token.i for token, _ in dependency_path(h1, h2)}
        types = {h2.i: second.label_, h1.i: first.label_}
        start = max(sentence.start, h1.i - self.margin)
        end = min(sentence.end, h2.i + self.margin + 1)
        context = sentence.doc[start:end]
        ids = [
            [
                self.words.get(token.orth, -1),
                chunks.tags[token.i],
                max(-limit, min(limit, token.i - h1.i)) + limit,
                max(-limit, min(limit, token.i - h2.i)) + limit,
                self.schema.types.index(types[token.i]) + 1 if token.i in types else 0,
            ]
            for token in context
        ]
        dense = rows[start - sentence.start : end - sentence.start].copy()
        for row, token in zip(dense, context, strict=True):
            row[-1 if token.i in on_path else -2] = 1
        keys = feature_keys(atoms(first, second, mentions, chunks), self.templates)
        indicators = [0, *(self.indicators[key] + 1 for key in keys if key in self.indicators)]
        return Instance(first, second, torch.tensor(ids), torch.from_numpy(dense), indicators)

    def _encoder(self, prefix, config):
        if "window_widths" in config:
            return self._cnn(prefix, config["window_widths"], config["n_filters"])
        return self._gru(prefix, config["direction"], config["hidden_width"])

    def _cnn(self, prefix, widths, n_filters):
        taps = self.weights[prefix + "filters"].unflatten(1, (-1, n_filters))
        filters = [each.permute(2, 0, 1).contiguous() for each in taps.split(widths, dim=1)]
        biases = self.weights[prefix + "bias"].split(n_filters)

        def encode(inputs, lengths):
            maps = [
                functional.conv1d(functional.pad(inputs.mT, (0, width - 1)), weight, bias)
                for width, weight, bias in zip(widths, filters, biases, strict=True)
            ]
            return torch.tanh(torch.cat(maps, dim=1)).mT

        return encode

    def _gru(self, prefix, direction, width):
        input_weights = self.weights[prefix + "input_weight"].split(3 * width, dim=1)
        biases = self.weights[prefix + "bias"].split(3 * width)
        gru = nn.GRU(len(input_weights[0]), width, bidirectional=direction == "bidirectional")
        parameters = {}
        for n, suffix in enumerate(("", "_reverse")[: len(biases)]):
            parameters[f"weight_ih_l0{suffix}"] = input_weights[n].T.contiguous()
            parameters[f"weight_hh_l0{suffix}"] = self.weights[prefix + "state_weight"][n].T
            parameters[f"bias_ih_l0{suffix}"] = biases[n]
            parameters[f"bias_hh_l0{suffix}"] = torch.zeros(3 * width)

        def encode(inputs, lengths):
            if direction == "backward":
                flipped = [row[:n].flip(0) for row, n in zip(inputs, lengths, strict=True)]
                inputs = pad_sequence(flipped, batch_first=True)
            packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
            states, _ = torch.func.functional_call(gru, parameters, (packed,))
            return pad_packed_sequence(states, batch_first=True)[0]

        return encode


def vote(distributions):
    """The winning class, given each voter's distribution for one pair."""
    choices = [int(np.argmax(each)) for each in distributions]
    counts = Counter(choices)
    tied = [
        (each[choice], -choice)
        for each, choice in zip(distributions, choices, strict=True)
        if counts[choice] == max(counts.values())
    ]
    return -max(tied)[1]
