"""What our encoders share: they read clean sentences, and give a row for each token of the Doc."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..pairs.tokens import Tokens

Encode = Callable[[Model, Tokens, bool], Tensor]


def forward_docs(
    encode: Encode, model: Model, docs: Sequence[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    """`encode` gives the (tokens, width) states of the clean words. Other tokens get zeros."""
    ops, tokens = model.ops, Tokens.of_words(docs)
    bounds = [*pairwise(tokens.source_starts.tolist())]
    if not len(tokens.words):
        return [ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs], lambda _: []
    with torch.inference_mode(not is_train):
        states = encode(model, tokens, is_train)
        if tokens.cleaned:
            rows = torch.as_tensor(tokens.sources, device=states.device)
            states = states.new_zeros(bounds[-1][1], states.shape[1]).index_copy_(0, rows, states)
    values: Any = torch2xp(states, ops=ops)

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        states.backward(xp2torch(ops.xp.concatenate(gradients), device=states.device))
        return []

    return [values[start:end] for start, end in bounds], backprop


def cut_windows(starts: Array, total: int, longest: int) -> tuple[Array, Array]:
    """The starts and lengths of the sentences, of which one over `longest` is cut evenly."""
    lengths = np.concatenate([starts[1:], [total]]) - starts
    if lengths.max() > longest:
        parts = RaggedArray.ranges(0 * lengths, -(-lengths // longest))
        starts = (
            starts[parts.rows] + lengths[parts.rows] * parts.values // parts.lengths[parts.rows]
        )
        lengths = np.diff(starts, append=total)
    return starts, lengths
