"""Making a Doc of a text whose tokens, sentences or spans may be given."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..arrays.keys import Array
from .cleaning import Extent


class RawText(NamedTuple):
    """The extents count characters."""

    text: str
    tokens: Sequence[Extent] | None = None
    sentences: Sequence[Extent] | None = None
    spans: Sequence[Extent] = ()


def tokenize(nlp: Language, raw: RawText) -> Doc:
    """The given tokens, or else the pipeline's, split wherever a span or sentence ends in one."""
    text, tokens = raw.text, raw.tokens
    spans = [trim(text, each) for each in raw.spans]
    if not tokens:
        doc = nlp.make_doc(text)
        if not raw.sentences and all(doc.char_span(*each) is not None for each in spans):
            return doc
        tokens = token_extents(doc).tolist()
    sentences = [trim(text, each) for each in raw.sentences or () if text[slice(*each)].strip()]
    cuts = {0, len(text), *(edge for each in (*tokens, *sentences, *spans) for edge in each)}

    starts: list[int] = []
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted(cuts)):
        if text[start] == " " and words and not spaces[-1] and not words[-1].isspace():
            spaces[-1] = True
            start += 1
        if start < end:
            starts.append(start)
            words.append(text[start:end])
            spaces.append(False)
    # Whitespace before the first sentence belongs to it.
    openings = {0, *(start for start, _ in sentences[1:])}
    sent_starts = [start in openings for start in starts] if sentences else None
    return Doc(nlp.vocab, words=words, spaces=spaces, sent_starts=sent_starts)  # type: ignore[arg-type]


def token_extents(doc: Doc) -> Array:
    """(tokens, 2) start and end characters."""
    return doc.to_array(["IDX", "LENGTH"]).astype(np.int64).reshape(-1, 2).cumsum(axis=1)


def trim(text: str, extent: Extent) -> Extent:
    """The extent less the whitespace at its edges."""
    start, end = extent
    words = text[start:end]
    return end - len(words.lstrip()), start + len(words.rstrip())
