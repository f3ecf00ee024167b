"""The words of a Doc as the voters read them: clean, and with the breaks between them marked."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Doc

from ..arrays.keys import Array
from ..arrays.trees import follow
from .cleaning import CleanText, clean_text, may_need_cleaning
from .splitting import find_sentence_starts
from .tokenization import token_extents, trim

_COLUMNS: list[Any] = ["NORM", "TAG", "POS", "MORPH", "LEMMA", "DEP", "SENT_START"]
_COPIES: WeakKeyDictionary[Doc, tuple[int, CleanDoc | None]] = WeakKeyDictionary()
_CLEAN_TEXTS: WeakKeyDictionary[Doc, CleanText] = WeakKeyDictionary()
# The hashes of words that are known to need no cleaning.
_plain_words: set[int] = set()
_MOST_PLAIN_WORDS = 500_000


@dataclass(frozen=True)
class CleanDoc:
    """`doc` has the clean words with their tags. Each array has a row for each of its tokens."""

    doc: Doc
    extents: Array  # (tokens, 2) characters in the source
    source_tokens: Array
    heads: Array  # Counted from the token, as spaCy does.
    breaks: Array  # The `Break` before the token.

    @classmethod
    def of(cls, source: Doc, clean: CleanText, parsed: Doc) -> Self:
        """The tokens and parse are those of `parsed`: the source, or another Doc on its text."""
        text, bounds = clean.text, clean.from_source(token_extents(parsed))
        words = [text[start:end].strip() for start, end in bounds.tolist()]
        lengths = np.array([*map(len, words)], np.int64)
        kept = np.flatnonzero(lengths)
        offsets = bounds[kept]
        for row in np.flatnonzero(offsets[:, 1] - offsets[:, 0] > lengths[kept]):
            offsets[row] = trim(text, offsets[row].tolist())
        spaces = [text.startswith(" ", end) for end in offsets[:, 1].tolist()]
        doc = Doc(parsed.vocab, words=[*filter(None, words)], spaces=spaces)
        openings, _, levels = np.array(clean.blocks).T
        breaks = np.zeros(len(kept) + 1, np.int64)
        np.maximum.at(breaks, np.searchsorted(offsets[:, 0], openings), levels)
        breaks = breaks[:-1]

        table: Any = parsed.to_array(_COLUMNS)
        opens = _opens(table[:, -1], kept, breaks)
        table = table[kept]
        table[:, -1] = np.where(opens, 1, -1 * parsed.has_annotation("SENT_START"))
        is_changed = parsed.to_array("ORTH")[kept] != doc.to_array("ORTH")
        table[is_changed, 0] = doc.to_array("NORM")[is_changed]
        doc.from_array(_COLUMNS, table)

        extents = clean.to_source(offsets)
        owners = np.searchsorted(token_extents(source)[:, 0], extents[:, 0], side="right") - 1
        return cls(doc, extents, owners, _heads(parsed, kept, breaks), breaks)

    def locate(self, start_char: int, end_char: int) -> tuple[int, int]:
        """The tokens of a stretch of the source, as far as the first break within it."""
        starts, ends, breaks = self._lists
        start, end = bisect_right(ends, start_char), bisect_left(starts, end_char)
        return start, next((i for i in range(start + 1, end) if breaks[i]), end)

    @cached_property
    def _lists(self) -> list[list[int]]:
        return [*self.extents.T.tolist(), self.breaks.tolist()]


def find_clean_text(doc: Doc) -> CleanText | None:
    if not _may_need_cleaning(doc):
        return None
    return _CLEAN_TEXTS.pop(doc, None) or clean_text(doc.text, doc.vocab.lang)


def keep_clean_text(doc: Doc, clean: CleanText) -> None:
    """Spare the next component the cleaning of this Doc's text."""
    _CLEAN_TEXTS[doc] = clean


def clean_doc(doc: Doc) -> CleanDoc | None:
    """With the Doc's own tokens and parse. None if it is clean as it is.

    Each component asks for it, so it is kept until the Doc changes.
    """
    if doc not in _COPIES and not _may_need_cleaning(doc):
        return None
    if (state := _state(doc)) != _COPIES.get(doc, (None,))[0]:
        clean = find_clean_text(doc)
        _COPIES[doc] = state, CleanDoc.of(doc, clean, doc) if clean else None
    return _COPIES[doc][1]


def set_sentences(doc: Doc) -> Doc:
    """End sentences at punctuation and at breaks. Boundaries that are set already stay."""
    if doc.has_annotation("DEP") or not len(doc):
        return doc
    given: Any = doc.to_array(SENT_START).astype(np.int64)
    clean = clean_doc(doc)
    found = np.full(len(doc), -1)
    if clean is None:
        found[find_sentence_starts(doc)] = 1
    else:
        starts = np.union1d(find_sentence_starts(clean.doc), np.flatnonzero(clean.breaks))
        found[clean.source_tokens[starts[1:].astype(np.int64)]] = 1
    values: Any = np.where(given == 0, found, given).astype(np.uint64)
    doc.from_array([SENT_START], values)
    if clean is not None:
        own: Any = np.where(_opens(values, clean.source_tokens, clean.breaks), 1, -1)
        clean.doc.from_array([SENT_START], own.astype(np.uint64))
        _COPIES[doc] = _state(doc), clean
    return doc


def _state(doc: Doc) -> int:
    return hash(doc.to_array(["ORTH", "SPACY", "HEAD", *_COLUMNS]).tobytes())


def _may_need_cleaning(doc: Doc) -> bool:
    """This is many times as fast as making `doc.text`."""
    keys, strings = doc.to_array(ORTH).tolist(), doc.vocab.strings
    if not _plain_words.issuperset(keys):
        new = {*keys} - _plain_words
        if may_need_cleaning(" ".join(["Word", *(strings[key] for key in new), "word"])):
            return True
        if len(_plain_words) < _MOST_PLAIN_WORDS:
            _plain_words.update(new)
    return may_need_cleaning(" ".join([strings[key] for key in keys[:2]]))


def _opens(sent_starts: Array, kept: Array, breaks: Array) -> Array:
    """Whether each kept token is the first of its sentence."""
    return np.diff((sent_starts == 1).cumsum()[kept], prepend=0) + breaks > 0


def _heads(parsed: Doc, kept: Array, breaks: Array) -> Array:
    """A word's head is its nearest ancestor that is kept, if no break lies between them."""
    numbers = np.full(len(parsed), -1)
    numbers[kept] = own = np.arange(len(kept))
    parents = np.arange(len(parsed)) + parsed.to_array("HEAD").astype(np.int64)
    ancestors, _ = follow(np.where(numbers < 0, parents, np.arange(len(parsed))))
    heads, blocks = numbers[ancestors[parents[kept]]], (breaks > 0).cumsum()
    return np.where((heads >= 0) & (blocks[heads] == blocks), heads - own, 0)


def clean_docs(docs: Sequence[Doc]) -> dict[int, CleanDoc]:
    """The copies of the Docs that need one, by number."""
    return {number: clean for number, doc in enumerate(docs) if (clean := clean_doc(doc))}
