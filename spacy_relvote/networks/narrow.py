"""Networks that first narrow each token to one small vector, and so cost little for a pair."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .bilstm import Grids
from .pooled import PooledClassifier, PooledInputs
from .projection import add_rows, drop


class NarrowInputs(NamedTuple):
    """Sequences of tokens, laid end to end."""

    used_words: Tensor  # The rows of the word vectors that are in use.
    words: Tensor  # (positions,) among those
    columns: Tensor  # (positions, columns) rows of the table
    layout: Any  # What the reader needs to know about the sequences.
    pooled: PooledInputs


class NarrowClassifier(nn.Module):
    """A token is the sum of its projected word and its columns' rows. A `reader` gives it context."""

    def __init__(
        self, reader: LSTMReader | CNNReader, *, input_width: int, n_rows: int, **sizes: int
    ) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, reader.width)
        self.table = nn.Parameter(torch.empty(n_rows, reader.width).uniform_(-0.1, 0.1))
        self.reader = reader
        self.head = PooledClassifier(
            input_width=reader.output_width, n_token_values=0, window=1, n_filters=0, **sizes
        )

    def forward(self, words: Tensor, inputs: NarrowInputs, *, dropout: float) -> Tensor:
        if len(inputs.used_words) < len(words):
            words = words.index_select(0, inputs.used_words)
        tokens = self.project(words).index_select(0, inputs.words)
        tokens = tokens + add_rows(self.table, inputs.columns)
        states = self.reader(drop(tokens, dropout / 3), inputs.layout)
        return self.head(drop(states, dropout / 2), inputs.pooled, dropout=dropout)


class LSTMReader(nn.Module):
    """A bidirectional LSTM, `width` wide in each direction."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width, self.output_width = width, 2 * width
        self.directions = nn.ModuleList(nn.LSTM(width, width) for _ in range(2))

    def forward(self, tokens: Tensor, layout: Grids) -> Tensor:
        return torch.cat(layout.read([*self.directions], tokens), dim=1)


class CNNReader(nn.Module):
    """A convolution over each token and its two neighbours."""

    def __init__(self, *, width: int, n_filters: int) -> None:
        super().__init__()
        self.width, self.output_width = width, n_filters
        self.filters = nn.Linear(3 * width, n_filters)

    def forward(self, tokens: Tensor, layout: Tensor) -> Tensor:
        """`layout` has each window's (positions, 3) tokens, from 1. A 0 reads zeros."""
        windows = functional.embedding(layout, functional.pad(tokens, (0, 0, 1, 0)))
        return self.filters(windows.flatten(1)).relu()
