"""The entity tagger's head."""

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays.keys import Array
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
        members = np.stack([starts, ends - 1, np.minimum(ends - starts, _LONGEST_EMBEDDED)])
        firsts, lasts, lengths = torch.as_tensor(members, device=states.device)
        ranges = Ranges.of(RaggedArray.ranges(starts, ends), states.device)
        if len(starts) < len(states):
            hidden = self.hidden(torch.cat([states[firsts], states[lasts], ranges.mean(states)], 1))
        else:
            # The layer is linear, so with many spans it is cheaper to apply it to the tokens.
            first, last, inner = (states @ w.T for w in self.hidden.weight.chunk(3, dim=1))
            hidden = first.index_select(0, firsts) + last.index_select(0, lasts)
            hidden = hidden + ranges.mean(inner) + self.hidden.bias
        return self.output(drop((hidden + self.lengths.index_select(0, lengths)).relu(), dropout))
