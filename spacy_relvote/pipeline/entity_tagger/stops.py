"""Full stops that a tokenised corpus left on its words, as in "Oslo , Norway.".

The entities of such a corpus include the stop. The tagger learns them without it, so that it finds
"Norway" in ordinary text, and puts it back only in text that is tokenised too.
"""

from collections.abc import Collection

import numpy as np
from spacy.attrs import ENT_IOB, ORTH, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

_STOP, _COMMA = map(get_string_id, ".,")


def attached_stops(doc: Doc) -> set[int]:
    """The full stops that follow a word with no space, if the Doc spaces its other punctuation."""
    words, spaces, iob = doc.to_array([ORTH, SPACY, ENT_IOB]).T
    is_stop, is_comma, is_spaced = words[1:] == _STOP, words[1:] == _COMMA, spaces[:-1] == 1
    if not (is_spaced & (is_stop | is_comma)).any() or (is_comma & ~is_spaced).any():
        return set()
    begins_entity = iob[1:] == 3
    return {*(np.flatnonzero(is_stop & ~is_spaced & ~begins_entity) + 1).tolist()}


def count_included(doc: Doc, entities: Collection[Span]) -> int:
    """How many more of the entities include an attached stop than end before it."""
    starts = {doc[i].idx for i in attached_stops(doc)}
    return sum((span.end_char - 1 in starts) - (span.end_char in starts) for span in entities)


def include_stops(doc: Doc, found: list[tuple[Span, float]]) -> list[tuple[Span, float]]:
    stops = attached_stops(doc) - {span.start for span, _ in found} if found else ()
    return [
        (Span(doc, span.start, span.end + 1, span.label) if span.end in stops else span, score)
        for span, score in found
    ]
