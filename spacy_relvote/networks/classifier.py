"""An encoder between its input tables and its output layer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from .encoder import Encoder
from .projection import max_over_time
from .sequences import Sequences

POOLINGS = ("max", "head", "words")


@dataclass(frozen=True)
class NetworkInputs:
    """The columns of a batch. `sequences` numbers their rows: the words, `fixed`, `table_rows`."""

    word_rows: Tensor  # Which of the batch's word vectors are in use.
    fixed: tuple[Tensor, ...]  # (rows, width) each
    table_rows: Mapping[str, Tensor]  # For each embedding table, the rows in use.
    sequences: Sequences
    heads: Tensor  # (sequences, 2) the place of each head in the flattened `sequences.grid`
    head_words: Tensor  # (sequences, 2) the heads' word vectors, among the batch's


class Classifier(nn.Module):
    """Embed, encode, pool, drop out, and map to one logit a class.

    `pooling` joins any of: the largest value of each state unit (`max`), the states at the two
    heads (`head`), and the heads' word vectors (`words`). The output weights start within
    `init_range` of zero.
    """

    def __init__(
        self,
        make_encoder: Callable[[int], Encoder],
        *,
        word_width: int,
        fixed_width: int,
        table_sizes: Mapping[str, int],
        table_width: int,
        pooling: Sequence[str],
        init_range: float,
        n_classes: int,
    ) -> None:
        super().__init__()
        self.pooling = tuple(pooling)
        self.tables = nn.ParameterDict(
            {
                name: torch.empty(size, table_width).uniform_(-0.25, 0.25)
                for name, size in table_sizes.items()
            }
        )
        self.encoder = make_encoder(word_width + fixed_width + len(table_sizes) * table_width)
        state_width = self.encoder.output_width
        widths = {"max": state_width, "head": 2 * state_width, "words": 2 * word_width}
        weight = torch.empty(sum(widths[name] for name in pooling), n_classes)
        self.output_weight = nn.Parameter(weight.uniform_(-init_range, init_range))
        self.output_bias = nn.Parameter(torch.zeros(n_classes))

    def forward(self, words: Tensor, inputs: NetworkInputs, *, dropout: float) -> Tensor:
        """(distinct words, width) word vectors to (sequences, classes) logits."""
        embedded = [self.tables[n].index_select(0, rows) for n, rows in inputs.table_rows.items()]
        columns = [words.index_select(0, inputs.word_rows), *inputs.fixed, *embedded]
        scores = self.encoder(columns, inputs.sequences)
        pooled = torch.cat([self._pool(name, scores, words, inputs) for name in self.pooling], 1)
        # The rate, not the module's mode, decides: threads share the mode.
        pooled = functional.dropout(pooled, dropout, training=dropout > 0)
        return torch.addmm(self.output_bias, pooled, self.output_weight)

    def _pool(self, name: str, scores: Tensor, words: Tensor, inputs: NetworkInputs) -> Tensor:
        if name == "max":
            return self.encoder.activate(max_over_time(scores))
        if name == "head":
            at_heads = functional.embedding(inputs.heads, scores.flatten(end_dim=1))
            return self.encoder.activate(at_heads).flatten(1)
        return functional.embedding(inputs.head_words, words).flatten(1)

    @torch.no_grad()
    def limit_norms(self, max_norm: float) -> None:
        """Scale down every column that is longer than `max_norm`: a unit's incoming weights."""
        for weight in (*self.tables.values(), *self.encoder.norm_limited(), self.output_weight):
            norms = weight.square().sum(dim=-2, keepdim=True).sqrt_()
            weight.mul_(max_norm / norms.clamp_(min=max_norm))
