"""The gold entities and tags of a batch, on its clean tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.training import Example

from ...annotation.arguments import find_entities
from ...arrays.keys import Array, find
from ...errors import RelvoteError
from ...pairs.tokens import Tokens
from ...text.tokenization import token_extents

# In a column of targets, marks a token or span that gives no gradient.
IGNORED = -100


class Gold(NamedTuple):
    spans: dict[tuple[int, int], int]  # The class of each start and end, from 1.
    is_judged: Array  # (tokens,)
    tags: Array  # (tokens,) numbers of the references' part-of-speech tags


def align_gold(
    examples: Sequence[Example],
    tokens: Tokens,
    spans_key: str | None,
    labels: Sequence[str],
    tags: Array,
    *,
    strip_stops: bool,
) -> Gold:
    """By character offsets. An entity that ends inside a token makes its tokens unjudged."""
    spans, is_judged = {}, np.zeros(len(tokens.words), bool)
    tag_numbers = np.full(len(tokens.words), IGNORED)
    for number, (example, first) in enumerate(
        zip(examples, tokens.doc_starts.tolist(), strict=True)
    ):
        reference, clean = example.reference, tokens.cleaned.get(number)
        extents = clean.extents if clean else token_extents(example.predicted)
        if (entities := find_entities(reference, spans_key)) is None or not len(extents):
            continue
        own = slice(first, first + len(extents))
        partners = np.searchsorted(token_extents(reference)[:, 0], extents[:, 0], side="right") - 1
        iob, tag = reference.to_array(["ENT_IOB", "TAG"]).reshape(-1, 2)[partners].T
        is_judged[own] = (iob != 0) | (not iob.any())
        tag_numbers[own] = np.where((found := find(tag, tags)) < 0, IGNORED, found)
        starts, ends = extents.T.tolist()
        for entity in entities:
            if entity.label_ not in labels:
                raise RelvoteError(
                    f"The entity type {entity.label_!r} was not in the data that initialised "
                    "entity_tagger. Initialise it on all of the data."
                )
            start, end = bisect_right(ends, entity.start_char), bisect_left(starts, entity.end_char)
            if strip_stops and end - start > 1 and entity.text.endswith("."):
                end -= ends[end - 2] == starts[end - 1] == entity.end_char - 1
            if (
                start < end
                and starts[start] >= entity.start_char
                and ends[end - 1] <= entity.end_char
            ):
                spans[first + start, first + end] = labels.index(entity.label_) + 1
            else:
                is_judged[first + start : first + end] = False
    return Gold(spans, is_judged, tag_numbers)
