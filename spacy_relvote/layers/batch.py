"""What the layers take as input."""

from functools import cached_property
from typing import cast

import numpy as np
import torch
from spacy.vocab import Vocab
from thinc.types import Floats2d

from ..arrays.keys import Array, distinct, find
from ..features.schema import Schema, look_up_vectors
from ..features.table import Features
from ..features.word_table import read_word_table
from ..networks.classifier import NetworkInputs
from .encoding import Encoding
from .inputs import InputSpec, make_inputs


class Batch:
    """The features of some pairs, with the network inputs that voters share."""

    def __init__(
        self, features: Features, schema: Schema, vocab: Vocab, encoding: Encoding | None
    ) -> None:
        self.encoding = encoding
        self.features = features
        self.schema = schema
        self._vocab = vocab
        self._inputs: dict[tuple[InputSpec, bool, torch.device], NetworkInputs] = {}

    @property
    def token_words(self) -> Array:
        """Each token's number among the distinct words."""
        return self._distinct_words[1]

    @property
    def _words(self) -> Array:
        return self.features.words[self._distinct_words[0]]

    @cached_property
    def _distinct_words(self) -> tuple[Array, Array]:
        return distinct(self.features.words)

    @cached_property
    def word_rows(self) -> Array:
        """For each distinct word, its place among the training words, or -1."""
        return find(self._words, self.schema.words)

    @cached_property
    def vectors(self) -> Floats2d:
        """(distinct words, width) pretrained vectors."""
        if self.schema.word_table:
            return cast(Floats2d, read_word_table(self.schema.word_table, self._words))
        return look_up_vectors(self._vocab, self._words)

    def network_inputs(
        self, input_spec: InputSpec, in_context: bool, device: torch.device
    ) -> NetworkInputs:
        """`in_context` says that the words have a row for each token."""
        if (key := (input_spec, in_context, device)) not in self._inputs:
            words = np.arange(len(self.features.words)) if in_context else self.token_words
            self._inputs[key] = make_inputs(input_spec, self.features, words, self.schema, device)
        return self._inputs[key]
