"""A recurrent network that reads a sentence once for all of its pairs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..arrays.keys import Array
from .bilstm import read_both_ways
from .pooled import PooledClassifier, PooledInputs
from .projection import add_rows, drop


class ContextInputs(NamedTuple):
    """The tokens of each distinct context, laid end to end."""

    words: Tensor  # (positions,) rows of the word vectors
    columns: Tensor  # (positions, columns) rows of the table
    lengths: Array  # (contexts,)
    pooled: PooledInputs


class ContextLSTM(nn.Module):
    """A token is its projected word plus its columns' rows. Only the pooling knows the pair."""

    def __init__(self, *, input_width: int, n_rows: int, width: int, **sizes: int) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, width)
        self.table = nn.Parameter(torch.empty(n_rows, width).uniform_(-0.1, 0.1))
        self.directions = nn.ModuleList(nn.LSTM(width, width) for _ in range(2))
        self.head = PooledClassifier(
            input_width=2 * width, n_token_values=0, window=1, n_filters=0, **sizes
        )

    def forward(self, words: Tensor, inputs: ContextInputs, *, dropout: float) -> Tensor:
        tokens = self.project(words).index_select(0, inputs.words)
        tokens = drop(tokens + add_rows(self.table, inputs.columns), dropout / 3)
        states = read_both_ways([*self.directions], tokens, inputs.lengths)
        return self.head(drop(states, dropout / 2), inputs.pooled, dropout=dropout)
