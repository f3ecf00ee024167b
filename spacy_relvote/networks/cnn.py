"""The convolutional encoder."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .encoder import Encoder
from .projection import add_rows, project_windows
from .sequences import Sequences

# The paper's initial range depends on the length that it pads all sentences to.
_NOMINAL_LENGTH = 100


class CNN(Encoder):
    """`tanh(sum_j f_j x_(i+j) + b)` for each filter and token (Nguyen & Grishman 2015, 2.1.1).

    A token's window starts at it or, if `centred`, surrounds it. It reads zeros past either end
    of the sequence.
    """

    def __init__(
        self, input_width: int, *, window_widths: Sequence[int], n_filters: int, centred: bool
    ) -> None:
        super().__init__()
        self.window_widths = tuple(window_widths)
        self.n_filters = n_filters
        self.centred = centred
        self.output_width = len(window_widths) * n_filters
        filters = []
        for width in window_widths:
            fan_in = width * input_width
            bound = math.sqrt(6 / (fan_in + fan_in * n_filters / _NOMINAL_LENGTH))
            filters.append(torch.empty(input_width, width * n_filters).uniform_(-bound, bound))
        self.filters = nn.Parameter(torch.cat(filters, dim=1))
        self.bias = nn.Parameter(torch.zeros(self.output_width))

    def forward(self, columns: Sequence[Tensor], sequences: Sequences) -> Tensor:
        windows = sequences.windows(self.window_widths, centred=self.centred)
        parts = project_windows(columns, self.filters, windows, n_outputs=self.n_filters)
        return add_rows(parts.view(-1, self.output_width), windows.at[sequences.grid])

    def activate(self, scores: Tensor) -> Tensor:
        return torch.tanh(scores + self.bias)
