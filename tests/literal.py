"""The paper's formulas as written: every pair gets its own full input matrix.

It runs a trained pipe's weights through torch's own convolution and GRU. It is the oracle for
outputs and gradients, and the baseline of `benchmarks`.
"""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from spacy_relvote.annotation.arguments import get_arguments
from spacy_relvote.layers.weights import get_weights

from .literal_encoders import make_encoder, read_both_ways
from .literal_features import Chunked, atoms, dependency_path, feature_keys, head_of, token_keys

TABLES = ("chunk", "offset1", "offset2", "entity", "step")


class Reading(NamedTuple):
    """The tokens that a network reads of a pair."""

    ids: torch.Tensor  # (tokens, 2 + tables): the word, a row of each table, and the arc label
    dense: torch.Tensor  # (tokens, vector + arc labels + 2)
    heads: list


class Instance(NamedTuple):
    first: object
    second: object
    readings: dict  # For each input and margin.
    indicators: list
    types: list


class Literal:
    def __init__(self, nlp):
        pipe = nlp.get_pipe("relation_voter")
        config = nlp.get_pipe_config("relation_voter")
        self.features = config["features"]
        self.voters = config["model"]["voters"]
        self.schema = schema = pipe.learned.schema
        self.words, self.arcs, self.indicators, *values = (
            {key: row for row, key in enumerate(keys.tolist())}
            for keys in (
                schema.words,
                schema.arcs,
                schema.indicators,
                *schema.token_values.values(),
            )
        )
        self.token_values = dict(zip(schema.token_values, values, strict=True))
        self.templates = self.features["templates"] + [
            template
            for n in self.token_values
            for template in (f"{n}.ALL1", f"{n}.ALL2", f"{n}.HEAD1+{n}.HEAD2", f"{n}.PATH")
        ]
        self.weights = {
            name: torch.tensor(value, requires_grad=True)
            for name, value in get_weights(pipe.model).items()
        }
        networks = {
            (voter, name): network
            for voter, block in self.voters.items()
            for name, network in (block["networks"] or {}).items()
        }
        self.encoders = {
            (voter, name): make_encoder(self.weights, f"{voter}.networks.{name}.encoder.", network)
            for (voter, name), network in networks.items()
            if not _is_lstm(network)
        }
        self.views = {_view(_end(network, "lower")) for network in networks.values()}

    def instances(self, doc):
        """All pairs of each sentence, the earlier head first."""
        mentions = sorted(get_arguments(doc, None), key=lambda m: (head_of(m).i, m.start, m.end))
        chunks = Chunked(doc)
        keys = token_keys(doc, mentions, self.features["token_features"] or {})
        types = {}
        for n, m in enumerate(mentions):
            rank = sum((head_of(o), o.label) == (head_of(m), m.label) for o in mentions[:n])
            shift = len(self.schema.types) * min(rank, self.schema.n_ranks - 1)
            types[m] = 1 + self.schema.types.index(m.label_) + shift
        instances = []
        for sentence in doc.sents:
            inside = [m for m in mentions if sentence.start <= head_of(m).i < sentence.end]
            rows = self._token_rows(sentence)
            for pair in combinations(inside, 2):
                readings = {
                    v: self._read(v, *pair, sentence, rows, chunks, keys, types) for v in self.views
                }
                fired = feature_keys(atoms(*pair, mentions, chunks, keys), self.templates)
                known = [self.indicators[key] + 1 for key in fired if key in self.indicators]
                instances.append(Instance(*pair, readings, [0, *known], [types[m] for m in pair]))
        return instances

    def logits(self, instances):
        """(voters, instances, classes), with the voters in order of name."""
        padded = {view: _pad([each.readings[view] for each in instances]) for view in self.views}
        outputs = []
        for voter, block in sorted(self.voters.items()):
            logits = sum(
                self._lstm(voter, name, padded, instances)
                if _is_lstm(network)
                else self._network(voter, name, padded)
                for name, network in (block["networks"] or {}).items()
            )
            if block["log_linear"]:
                table = self.weights[f"{voter}.log_linear.table"]
                logits = logits + torch.stack([table[i.indicators].sum(0) for i in instances])
            outputs.append(logits)
        return torch.stack(outputs)

    def _network(self, voter, name, padded):
        prefix, block = f"{voter}.networks.{name}.", self.voters[voter]
        lower, upper = (_end(block["networks"][name], side) for side in ("lower", "upper"))
        ids, dense, heads, lengths = padded[_view(lower)]
        mask = (torch.arange(ids.shape[1]) < lengths[:, None])[:, :, None]
        vectors, arcs, on_path = dense.tensor_split([self.schema.vector_width, -2], dim=2)
        words = self._words(voter, ids, vectors)

        columns = lower["columns"]
        if columns is None:
            columns = ["arcs", *TABLES[:4], "token_features"]
            columns += ["on_path"] * (lower["input"] == "sentence")
        if "token_features" in columns:
            columns = [*columns, *self.token_values]
        fixed = [each for key, each in (("arcs", arcs), ("on_path", on_path)) if key in columns]
        tables = [
            self.weights[f"{prefix}tables.{table}"][ids[:, :, number]]
            for number, table in enumerate((*TABLES, *self.token_values), start=1)
            if table in columns
        ]
        states = self.encoders[voter, name](torch.cat([words, *fixed, *tables], 2) * mask, lengths)
        pooled = [
            states.masked_fill(~mask, -torch.inf).amax(dim=1)
            if kind == "max"
            else {"head": states, "words": words}[kind][torch.arange(len(heads))[:, None], heads]
            for kind in upper["pooling"]
        ]
        pooled = torch.cat([each.flatten(1) for each in pooled], dim=1)
        return (
            pooled @ self.weights[f"{prefix}output_weight"] + self.weights[f"{prefix}output_bias"]
        )

    def _words(self, voter, ids, vectors):
        settings = self.voters[voter]["words"]
        words = vectors * settings["vector_scale"] if self.schema.vectors else 0
        if settings["tune"] or not self.schema.vectors:
            learned = self.weights[f"{voter}.words.table"][ids[:, :, 0]]
            words = words + learned * (ids[:, :, :1] >= 0)
        return words

    def _lstm(self, voter, name, padded, instances):
        """Reads the sentence again for each pair."""
        prefix, schema = f"{voter}.networks.{name}.", self.schema
        own = {key.removeprefix(prefix): each for key, each in self.weights.items()}
        ids, dense, heads, lengths = padded["sentence", None]
        words = self._words(voter, ids, dense[:, :, : schema.vector_width])
        sizes = [len(self.arcs) + 1, *(len(each) + 1 for each in self.token_values.values())]
        tables = own["table"].tensor_split(np.cumsum(sizes).tolist())
        columns = [ids[:, :, -1], *ids[:, :, 1 + len(TABLES) : -1].unbind(dim=2), ids[:, :, 1]]
        tokens = words @ own["project.weight"].T + own["project.bias"]
        tokens = tokens + sum(table[rows] for table, rows in zip(tables, columns, strict=True))
        n_types, hidden = len(schema.types) * schema.n_ranks, []
        for n, (first, second, _, _, types) in enumerate(instances):
            states = read_both_ways(own, tokens[n, : lengths[n]])
            shift = head_of(first).i - int(heads[n, 0])
            a, b, c, d = (
                min(max(edge - shift, 0), len(states))
                for edge in (first.start, first.end, second.start, second.end)
            )
            path = [token.i - shift for token, _ in dependency_path(*map(head_of, (first, second)))]
            inner = [i for i in path if 0 <= i < len(states)][1:-1]
            parts = [states[a:b], states[b:c], states[c:d], states[max(a - 3, 0) : a]]
            parts += [states[d : d + 3], *states[heads[n], None], states[inner]]
            pooled = torch.cat([each.amax(0) if len(each) else 0 * states[0] for each in parts])
            distance = min(int(2.5 * np.log2(max(c - b + 2, 1))), 15)
            rows = own["head.table"][[types[0] - 1, n_types + types[1] - 1, 2 * n_types + distance]]
            hidden.append(
                own["head.hidden.weight"] @ pooled + own["head.hidden.bias"] + rows.sum(0)
            )
        return torch.stack(hidden).relu() @ own["head.output.weight"].T + own["head.output.bias"]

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

    def _read(self, view, first, second, sentence, rows, chunks, keys, type_rows):
        h1, h2, limit = head_of(first), head_of(second), self.schema.max_offset
        slopes = {token.i: slope for token, slope in dependency_path(h1, h2)}
        types = {h2.i: type_rows[second], h1.i: type_rows[first]}
        kind, margin = view
        if kind == "path" or margin is None or margin > self.features["margin"]:
            margin = self.features["margin"]
        context = range(max(sentence.start, h1.i - margin), min(sentence.end, h2.i + margin + 1))
        places = [i for i in slopes if i in context] if kind == "path" else list(context)
        heads = [places.index(h1.i), places.index(h2.i)]
        ids = []
        for place, i in enumerate(places):
            token = sentence.doc[i]
            crossed = slopes.get(i) and 2 * self.arcs.get(token.dep, -1) + 4 + (slopes[i] > 0)
            ids.append(
                [
                    self.words.get(token.orth, -1),
                    chunks.tags[i],
                    *(max(-limit, min(limit, place - head)) + limit for head in heads),
                    types.get(i, 0),
                    crossed or int(i in slopes),
                    *(known.get(keys[n][i][0], -1) + 1 for n, known in self.token_values.items()),
                    self.arcs.get(token.dep, -1) + 1,
                ]
            )
        dense = rows[[i - sentence.start for i in places]]
        for row, i in zip(dense, places, strict=True):
            row[-1 if i in slopes else -2] = 1
        return Reading(torch.tensor(ids), torch.from_numpy(dense), heads)


def _end(network, side):
    """The lowest or the uppermost network of a stack."""
    return _end(network[side], side) if side in network else network


def _view(network):
    return network.get("input", "sentence"), network.get("margin")


def _is_lstm(network):
    return network["@architectures"] == "spacy-relvote.LSTM.v1"


def _pad(readings):
    ids, dense, heads = zip(*readings, strict=True)
    padded = (pad_sequence(each, batch_first=True) for each in (ids, dense))
    return *padded, torch.tensor(heads), torch.tensor([len(each) for each in ids])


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
