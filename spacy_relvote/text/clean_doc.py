"""The words of a Doc as the voters read them: clean, and with the breaks between them marked."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..arrays.keys import Array
from ..arrays.trees import follow
from .cleaning import CleanText, clean_text, may_need_cleaning
from .tokenization import token_extents, trim

_COLUMNS: list[Any] = ["NORM", "TAG", "POS", "MORPH", "LEMMA", "DEP", "SENT_START"]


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
        kept = np.flatnonzero([bool(text[start:end].strip()) for start, end in bounds.tolist()])
        words = [trim(text, (start, end)) for start, end in bounds[kept].tolist()]
        doc = Doc(
            parsed.vocab,
            words=[text[start:end] for start, end in words],
            spaces=[text.startswith(" ", end) for _, end in words],
        )
        offsets = np.array(words, np.int64).reshape(-1, 2)
        openings, _, levels = np.array(clean.blocks).T
        breaks = np.zeros(len(kept) + 1, np.int64)
        np.maximum.at(breaks, np.searchsorted(offsets[:, 0], openings), levels)
        breaks = breaks[:-1]

        table: Any = parsed.to_array(_COLUMNS)
        opens = np.diff((table[:, -1] == 1).cumsum()[kept], prepend=0) + breaks > 0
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
        start = int(np.searchsorted(self.extents[:, 1], start_char, side="right"))
        end = int(np.searchsorted(self.extents[:, 0], end_char))
        inner = np.flatnonzero(self.breaks[start + 1 : end])
        return start, start + 1 + int(inner[0]) if len(inner) else end


def find_clean_text(doc: Doc) -> CleanText | None:
    # This is several times as fast as `doc.text`.
    words = " ".join(map(doc.vocab.strings.__getitem__, doc.to_array(ORTH).tolist()))
    return clean_text(doc.text, doc.vocab.lang) if may_need_cleaning(words) else None


def clean_doc(doc: Doc) -> CleanDoc | None:
    """With the Doc's own tokens and parse. None if it is clean as it is."""
    clean = find_clean_text(doc)
    return CleanDoc.of(doc, clean, doc) if clean else None


def _heads(parsed: Doc, kept: Array, breaks: Array) -> Array:
    """A word's head is its nearest ancestor that is kept, if no break lies between them."""
    numbers = np.full(len(parsed), -1)
    numbers[kept] = own = np.arange(len(kept))
    parents = np.arange(len(parsed)) + parsed.to_array("HEAD").astype(np.int64)
    ancestors, _ = follow(np.where(numbers < 0, parents, np.arange(len(parsed))))
    heads, blocks = numbers[ancestors[parents[kept]]], (breaks > 0).cumsum()
    return np.where((heads >= 0) & (blocks[heads] == blocks), heads - own, 0)
