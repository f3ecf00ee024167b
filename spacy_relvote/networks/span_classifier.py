"""The entity tagger's head."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays.keys import Array, distinct
from ..arrays.ragged import RaggedArray
from .projection import Ranges, drop

_LONGEST_EMBEDDED = 12
# It starts by finding no span, since the pairs of random spans would run into millions.
_FIRST_LOGIT = 4.0


class SpanClassifier(nn.Module):
    """Labels a span from its first and last token, the mean of its tokens, and its length.

    `edges` says how likely each token is to start and to end a span, so that few need a label.
    """

    def __init__(self, *, input_width: int, hidden_width: int, n_labels: int, n_tags: int) -> None:
        super().__init__()
        self.edges = nn.Linear(input_width, 2)
        self.hidden = nn.Linear(3 * input_width, hidden_width)
        self.lengths = nn.Parameter(torch.zeros(_LONGEST_EMBEDDED + 1, hidden_width))
        self.output = nn.Linear(hidden_width, 1 + n_labels)
        self.tags = nn.Linear(input_width, max(n_tags, 1))
        with torch.no_grad():
            self.edges.bias.fill_(-_FIRST_LOGIT / 2)
            self.output.bias[0] = _FIRST_LOGIT

    def forward(self, states: Tensor, starts: Array, ends: Array, *, dropout: float) -> Tensor:
        """(spans, 1 + labels) logits. Class 0 is no entity."""
        tensor = partial(torch.as_tensor, device=states.device)
        ranges = Ranges.of(RaggedArray.ranges(starts, ends), states.device)
        # The layer is linear, so it is applied to the tokens where they are fewer than the spans.
        *outer, inner = self.hidden.weight.T.chunk(3)
        is_few = len(starts) < len(states)
        hidden = ranges.mean(states) @ inner if is_few else ranges.mean(states @ inner)
        for places, weight in zip((starts, ends - 1), outer, strict=True):
            firsts, numbers = distinct(places)
            products = states.index_select(0, tensor(places[firsts])) @ weight
            hidden = hidden + products.index_select(0, tensor(numbers))
        lengths = self.lengths.index_select(0, tensor(np.minimum(ends - starts, _LONGEST_EMBEDDED)))
        return self.output(drop((hidden + self.hidden.bias + lengths).relu(), dropout))
