"""The tagger's loss: on the spans' labels, on their edges, and on the base's tags."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...arrays.keys import Array
from ...networks.projection import drop
from ...networks.span_classifier import SpanClassifier
from ...pairs.tokens import Tokens
from .gold import IGNORED, Gold
from .spans import propose_spans, short_spans

# The loss is a sum. Over this many tokens it weighs as much as the relations' mean does.
_TOKENS_PER_UNIT = 8
# Learning the base's part-of-speech tags too costs nothing in use.
_TAG_WEIGHT = 0.1


def tagger_loss(
    head: SpanClassifier,
    states: Tensor,
    tokens: Tokens,
    gold: Gold,
    *,
    longest: int,
    dropout: float,
) -> tuple[Tensor, Array, Array, Array]:
    """The loss, and the starts, ends and probabilities of the spans that were judged."""
    tensor = partial(torch.as_tensor, device=states.device)
    states = drop(states, dropout)
    edge_logits = head.edges(states)
    wanted = np.array([*gold.spans], np.int64).reshape(-1, 2).T
    proposed = propose_spans(tokens, edge_logits.detach().sigmoid().cpu().numpy(), longest)
    size = len(states) + 1
    keys = np.unique(
        np.concatenate([s * size + e for s, e in (wanted, proposed, short_spans(tokens))])
    )
    starts, ends = np.divmod(keys, size)

    n_unjudged = np.append(0, (~gold.is_judged).cumsum())
    classes = np.where(n_unjudged[starts] == n_unjudged[ends], 0, IGNORED)
    classes[np.searchsorted(keys, wanted[0] * size + wanted[1])] = [*gold.spans.values()]
    edges = np.zeros((len(states), 2), np.float32)
    edges[wanted[0], 0] = edges[wanted[1] - 1, 1] = 1

    logits = head(states, starts, ends, dropout=dropout)
    loss = functional.cross_entropy(logits, tensor(classes), reduction="sum")
    loss += functional.binary_cross_entropy_with_logits(
        edge_logits, tensor(edges), tensor(gold.is_judged[:, None]).float(), reduction="sum"
    )
    loss += _TAG_WEIGHT * functional.cross_entropy(
        head.tags(states), tensor(gold.tags), reduction="sum"
    )
    return (
        loss * _TOKENS_PER_UNIT / len(states),
        starts,
        ends,
        logits.detach().softmax(1).cpu().numpy(),
    )
