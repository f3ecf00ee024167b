"""What the layers take as input."""

from functools import cached_property

import numpy as np
import torch
from spacy.vocab import Vocab
from thinc.types import Floats2d

from ..features.chunks import N_CHUNK_TAGS
from ..features.schema import Schema, look_up_vectors
from ..features.table import Features
from ..networks.classifier import Inputs
from ..networks.sequences import Factor, Sequences
from ..ragged import find


def table_sizes(schema: Schema) -> dict[str, int]:
    """The rows of each embedding table of a network."""
    offsets = 2 * schema.max_offset + 1
    return {
        "chunk": N_CHUNK_TAGS,
        "offset1": offsets,
        "offset2": offsets,
        "entity": len(schema.types) + 1,
    }


def fixed_width(schema: Schema) -> int:
    """The width of the columns that are not learned: the arc labels, and off or on the path."""
    return len(schema.arcs) + 2


class Batch:
    """The features of some pairs, with the views of them that voters share."""

    def __init__(self, features: Features, schema: Schema, vocab: Vocab) -> None:
        self.features = features
        self.schema = schema
        self._vocab = vocab
        self._words, self._token_words = np.unique(features.words, return_inverse=True)
        # For each distinct word, its place among the training words, or -1.
        self.word_rows = find(self._words, schema.words)
        self._inputs: dict[torch.device, Inputs] = {}

    @cached_property
    def vectors(self) -> Floats2d:
        """(distinct words, width) pretrained vectors."""
        return look_up_vectors(self._vocab, self._words)

    def network_inputs(self, device: torch.device) -> Inputs:
        if device not in self._inputs:
            self._inputs[device] = self._factorize(device)
        return self._inputs[device]

    def _factorize(self, device: torch.device) -> Inputs:
        """The paper's seven input parts, as factors over the positions of all contexts."""
        features, limit = self.features, self.schema.max_offset
        contexts = features.contexts()
        offsets = (contexts.columns - features.heads[contexts.rows].T).clip(-limit, limit) + limit
        # Only the two heads show a type, and the first wins where they are one token.
        types = np.zeros(len(contexts.values), np.int64)
        for side in (1, 0):
            types[contexts.starts + features.heads[:, side]] = features.types[:, side] + 1
        on_path = np.zeros_like(types)
        on_path[contexts.starts[features.paths.rows] + features.paths.values] = 1

        ids = zip(table_sizes(self.schema), (features.chunks, *offsets, types), strict=True)
        tables = {name: np.unique(values, return_inverse=True) for name, values in ids}
        fixed = (features.arcs, np.eye(2))
        sizes = [len(self._words), *map(len, fixed), *(len(used) for used, _ in tables.values())]
        _, arc_rows, path_rows, *table_rows = (
            np.arange(end - size, end) for size, end in zip(sizes, np.cumsum(sizes), strict=True)
        )
        chunk_rows, offset1_rows, offset2_rows, type_rows = table_rows
        chunks, offsets1, offsets2, types = (numbers for _, numbers in tables.values())
        roles = np.stack(np.meshgrid(path_rows, type_rows), axis=2).reshape(-1, 2)
        factors = [
            Factor(contexts.values, np.stack([self._token_words, arc_rows, chunk_rows[chunks]], 1)),
            Factor(offsets1, offset1_rows[:, None]),
            Factor(offsets2, offset2_rows[:, None]),
            Factor(2 * types + on_path, roles),
        ]
        return Inputs(
            fixed=tuple(torch.tensor(each, dtype=torch.float32, device=device) for each in fixed),
            table_rows={
                name: torch.as_tensor(used, device=device) for name, (used, _) in tables.items()
            },
            sequences=Sequences(features.lengths, factors, device),
        )
