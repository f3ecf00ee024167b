"""The shared encoder: a bidirectional LSTM that reads each sentence once."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..arrays.keys import Array
from .bilstm import read_both_ways
from .projection import drop


class SentenceInputs(NamedTuple):
    vectors: Tensor  # (distinct words, input width) projected from the pretrained ones
    hashes: Tensor  # (distinct words, attributes, 2) rows of the hash table. The word comes first.
    words: Array  # (tokens,) among the distinct words
    lengths: Array  # (sentences,)


class SentenceLSTM(nn.Module):
    def __init__(
        self,
        *,
        n_attributes: int,
        embed_size: int,
        embed_width: int,
        input_width: int,
        width: int,
        depth: int,
    ) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(embed_size, embed_width).uniform_(-0.05, 0.05))
        self.mix = nn.Linear(n_attributes * embed_width, input_width)
        self.norm = nn.LayerNorm(input_width)
        widths = [input_width, *[width] * (depth - 1)]
        self.layers = nn.ModuleList(nn.LSTM(n, width // 2) for n in widths for _ in range(2))

    def forward(self, inputs: SentenceInputs, *, dropout: float, word_dropout: float) -> Tensor:
        """(tokens, width + input width): each token's state, then its word out of context.

        `word_dropout` hides a word's own row, and leaves its shape.
        """
        embedded = functional.embedding(inputs.hashes, self.table).sum(dim=2)
        if word_dropout:
            word = embedded[:, :1] * (torch.rand_like(embedded[:, :1, :1]) >= word_dropout)
            embedded = torch.cat([word, embedded[:, 1:]], dim=1)
        words = self.norm(inputs.vectors + self.mix(drop(embedded.flatten(1), dropout)))
        tokens = words.index_select(0, torch.as_tensor(inputs.words, device=words.device))
        # Without dropout, all the tokens of a word are one input.
        states, rows = (tokens, None) if dropout else (words, inputs.words)
        for first in range(0, len(self.layers), 2):
            states = drop(states, dropout if first else dropout / 3)
            directions = self.layers[first], self.layers[first + 1]
            states, rows = read_both_ways(directions, states, inputs.lengths, rows), None
        return torch.cat([states, tokens], dim=1)
