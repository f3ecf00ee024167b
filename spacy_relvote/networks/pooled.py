"""A network whose work for a pair is only to pool states that all pairs share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .projection import Ranges, drop

N_DISTANCES = 16


class PooledInputs(NamedTuple):
    stretches: Ranges  # For each pair in turn, each stretch of its tokens.
    columns: Tensor  # (pairs, 3) rows of the table: the two types, and the distance
    token_features: Tensor | None = None  # (tokens, features) rows of the filters' table


class PooledClassifier(nn.Module):
    """The largest value of each unit in each stretch, then one hidden layer.

    With `n_filters`, a convolution over `window` tokens comes first. A stretch then lists the
    windows' first tokens.
    """

    def __init__(
        self,
        *,
        input_width: int,
        n_stretches: int,
        n_columns: int,
        n_token_values: int,
        window: int,
        n_filters: int,
        hidden_width: int,
        n_classes: int,
    ) -> None:
        super().__init__()
        self.window, self.n_stretches = window, n_stretches
        self.filters = nn.Linear(input_width, window * n_filters) if n_filters else None
        self.token_table = nn.Parameter(torch.zeros(n_token_values, window * n_filters))
        self.hidden = nn.Linear(n_stretches * (n_filters or input_width), hidden_width)
        self.table = nn.Parameter(torch.empty(n_columns, hidden_width).uniform_(-0.1, 0.1))
        self.output = nn.Linear(hidden_width, n_classes)

    def forward(self, states: Tensor, inputs: PooledInputs, *, dropout: float) -> Tensor:
        if self.filters is not None and inputs.token_features is not None:
            products = self.filters(states)
            for column in inputs.token_features.T:
                products = products + self.token_table.index_select(0, column)
            taps = products.chunk(self.window, dim=1)
            states = sum((tap.roll(-n, 0) for n, tap in enumerate(taps[1:], 1)), taps[0])
        pooled = inputs.stretches.max(states).view(len(inputs.columns), -1)
        if self.filters is not None:
            pooled = pooled.tanh()
        hidden = self.hidden(pooled) + functional.embedding(inputs.columns, self.table).sum(dim=1)
        return self.output(drop(hidden.relu(), dropout))
