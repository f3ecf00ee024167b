"""An encoder between its input tables and its output layer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from .cnn import CNN
from .gru import GRU
from .sequences import Sequences

Encoder = CNN | GRU


@dataclass(frozen=True)
class Inputs:
    """The columns of a batch. `sequences` numbers their rows: the words, `fixed`, `table_rows`."""

    fixed: tuple[Tensor, ...]  # (rows, width) each
    table_rows: Mapping[str, Tensor]  # For each embedding table, the rows in use.
    sequences: Sequences


class Classifier(nn.Module):
    """Embed, encode, drop out, and map to one logit a class."""

    def __init__(
        self,
        make_encoder: Callable[[int], Encoder],
        *,
        dense_width: int,
        table_sizes: Mapping[str, int],
        table_width: int,
        n_classes: int,
    ) -> None:
        """`dense_width` is the width of the words and the fixed columns together."""
        super().__init__()
        self.tables = nn.ParameterDict(
            {
                name: torch.empty(size, table_width).uniform_(-0.25, 0.25)
                for name, size in table_sizes.items()
            }
        )
        self.encoder = make_encoder(dense_width + len(table_sizes) * table_width)
        self.output_weight = nn.Parameter(
            torch.empty(self.encoder.output_width, n_classes).uniform_(-0.2, 0.2)
        )
        self.output_bias = nn.Parameter(torch.zeros(n_classes))

    def forward(self, words: Tensor, inputs: Inputs, *, dropout: float) -> Tensor:
        """(distinct words, width) word vectors to (sequences, classes) logits."""
        embedded = [self.tables[name][rows] for name, rows in inputs.table_rows.items()]
        pooled = self.encoder([words, *inputs.fixed, *embedded], inputs.sequences)
        # The rate, not the module's mode, decides: threads share the mode.
        pooled = functional.dropout(pooled, dropout, training=dropout > 0)
        return torch.addmm(self.output_bias, pooled, self.output_weight)

    @torch.no_grad()
    def limit_norms(self, max_norm: float) -> None:
        """Scale down every column that is longer than `max_norm`: a unit's incoming weights."""
        for weight in (*self.tables.values(), *self.encoder.norm_limited(), self.output_weight):
            norms = weight.square().sum(dim=-2, keepdim=True).sqrt_()
            weight.mul_(max_norm / norms.clamp_(min=max_norm))
