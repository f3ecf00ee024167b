"""Finding sentences by their punctuation. In doubt it does not split, which loses no pair."""

import re
from itertools import compress
from typing import Any

from spacy.attrs import ORTH
from spacy.tokens import Doc, Token

from .layout import CLOSERS, STOPS

# Titles and other short forms that spaCy's tokenizers cut from their full stop.
_SHORT_FORM = re.compile(
    r"[A-Z][b-df-hj-np-tv-xz]{0,3}|Blvd|Brig|Capt|Cmdr|Col|Dept|Eq|Fig|Hon|Maj|Pres|Ref|Supt|al|approx|cf"
)
_OPENING_QUOTES = ('"', "'")
# The hashes of the words that were looked at, by whether they end in a stop.
_seen: dict[int, bool] = {}
_MOST_SEEN = 500_000


def find_sentence_starts(doc: Doc) -> list[int]:
    """The first token of each sentence."""
    keys, strings = doc.to_array(ORTH).tolist(), doc.vocab.strings
    starts = [0]
    for i in compress(range(len(keys) - 1), _end_in_stops(keys, strings)):
        if i < starts[-1]:
            continue
        start = i + 1
        while start < len(keys) and _closes(doc[start]):
            start += 1
        if start < len(keys) and _is_boundary(doc, starts[-1], i, start):
            starts.append(start)
    return starts[: len(keys)]


def _end_in_stops(keys: list[int], strings: Any) -> list[bool]:
    try:
        return [*map(_seen.__getitem__, keys)]
    except KeyError:
        found = [_seen[key] if key in _seen else strings[key][-1] in STOPS for key in keys]
        if len(_seen) < _MOST_SEEN:
            _seen.update(zip(keys, found, strict=True))
        return found


def _closes(token: Token) -> bool:
    """A straight quotation mark after a space opens the next sentence."""
    if token.text in _OPENING_QUOTES:
        return not token.nbor(-1).whitespace_
    return not token.text.strip(STOPS + CLOSERS)


def _is_boundary(doc: Doc, opening: int, stop: int, start: int) -> bool:
    """Whether the sentence that began at `opening` ends with `stop`, before the word `start`."""
    mark, following = doc[stop].text, doc[start]
    if mark.strip(STOPS):
        # An abbreviation ends a sentence only before a word such as "The".
        is_title = mark.istitle() and mark.count(".") == 1 and not doc[stop - 1].is_title
        return stop > 0 and not is_title and following.is_title and following.is_stop
    if following.text[0] in ",;:" or stop == opening:
        return False
    before = doc[stop - 1].text
    if mark == "." and (_SHORT_FORM.fullmatch(before) or (following.like_num and len(before) < 4)):
        return following.is_title and following.is_stop
    return not following.is_lower or (mark == "." and doc[opening].is_lower)
