"""A text without its typography, and where each of its characters came from."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from ..arrays.keys import Array
from .layout import UNSPACED, Break, Line, find_lines

_WORDNET = Path(__file__).parents[1] / "features" / "wordnet.npz"

Extent = tuple[int, int]
# A stretch of text, and what takes its place.
_Edit = tuple[int, int, str]

# Zero-width joiners stay, since some scripts spell with them.
_CHARACTERS = {
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\u2010\u2011", "-"),
    **{each: unicodedata.normalize("NFKC", each) for each in map(chr, range(0xFB00, 0xFB07))},
    **dict.fromkeys(("\r\n", *"\r\v\x85\u2028"), "\n"),
    **dict.fromkeys("\f\u2029", "\n\n"),
}
_ODD_CHARACTER = re.compile("\u00ad\r?\n|" + "|".join(_CHARACTERS) + r"|[^\S \t\n]| (?=• )")
_SUPERSCRIPTS = "\u00b9\u00b2\u00b3\u2070\u2074-\u2079\u2020\u2021"
_NOTE = r"\[(?:\^?\d{1,3}(?:[,;\u2013-] ?\d{1,3})*|[a-z]|(?:note|nb) \d+|[a-z]+ needed|edit)\]"
# A number that a PDF has lowered to the line, as in "Vienna.12 He".
_BARE_NOTE = r"(?<=[^\W\d_]{4}\.)\d{1,3}(?![^\s])"
_STOP_AND_NOTE = re.compile(rf"\.{_BARE_NOTE}")
# Not the brackets of benzo[a]pyrene, nor the power of a unit such as km².
_FOOTNOTE = re.compile(
    rf"(?<=[.,;:!?])(?:{_NOTE}(?::\d+(?:[\u2013-]\d+)?)?)++|{_BARE_NOTE}"
    rf"|(?<=\S)[ \t]*+(?:{_NOTE})++(?![\w-])"
    rf"|(?:(?<=[.,;:!?\u201d\"])|(?<=[^\W\d_]{{3}}))[{_SUPERSCRIPTS}]++"
)
_BAR = re.compile(r" \| ")
_BARRED_LINE = re.compile(r"^(?!\|).* \| .*", re.MULTILINE)
_SPACES = re.compile(r"[ \t]{2,}|\t")
# One set of characters is searched many times as fast as a choice of patterns.
_NOTE_MARK = re.compile(rf"[\[{_SUPERSCRIPTS}]")
_SUSPECT = re.compile(rf"[|•{re.escape(''.join(_CHARACTERS))}]")
_ODD_SPACE = re.compile(r"[^\S ]")
_OPENING = re.compile(
    r"[^\w\"'`(\u2018\u201c\u00ab]|\( ?(?:\d|[a-zA-Z]\b|[ivx]+\b)"
    r"|(?:\d{1,3}|[a-zA-Z]|[ivxIVX]+) ?[.):\u3001]"
)
_LETTERS = re.compile(r"[^\W\d_]*")
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class CleanText:
    """Character `i` of `text` stands for the source's from `starts[i]` to `ends[i]`.

    The text is a run of blocks, such as paragraphs and list items, with one space between them.
    """

    text: str
    starts: Array
    ends: Array
    blocks: tuple[Line, ...]

    @classmethod
    def unchanged(cls, text: str) -> Self:
        starts = np.arange(len(text))
        return cls(text, starts, starts + 1, (Line(0, len(text), Break.PARAGRAPH),))

    def from_source(self, extents: Iterable[Extent] | Array) -> Array:
        """(extents, 2) offsets in this text. An extent is empty if nothing of it is left."""
        return np.searchsorted(self.starts, np.array(extents, np.int64).reshape(-1, 2))

    def to_source(self, extents: Array) -> Array:
        return np.stack([self.starts[extents[:, 0]], self.ends[extents[:, 1] - 1]], axis=1)

    def edit(self, edits: Iterable[_Edit]) -> Self:
        """The edits are in order. All of a replacement stands for all that it replaces."""
        pieces, sources, done = list[str](), list[tuple[int, int, int]](), 0
        for start, end, new in edits:
            pieces += self.text[done:start], new
            sources += (done, done, 1), (start, end - 1, 0)
            done = end
        if not pieces:
            return self
        pieces.append(self.text[done:])
        lengths = np.array([*map(len, pieces)])
        firsts, lasts, is_kept = np.array([*sources, (done, done, 1)]).T
        shifts = np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
        shifts *= is_kept.repeat(lengths)
        return replace(
            self,
            text="".join(pieces),
            starts=self.starts[firsts.repeat(lengths) + shifts],
            ends=self.ends[lasts.repeat(lengths) + shifts],
        )


def may_need_cleaning(text: str) -> bool:
    """A quick test, which also holds for the text's tokens with spaces between them."""
    return (
        bool(_OPENING.match(text) or _SUSPECT.search(text) or _ODD_SPACE.search(text))
        or "  " in text
        or _may_have_notes(text)
        or not unicodedata.is_normalized("NFC", text)
    )


def _may_have_notes(text: str) -> bool:
    return bool(_NOTE_MARK.search(text) or _STOP_AND_NOTE.search(text))


def clean_text(source: str, lang: str) -> CleanText | None:
    """None if the text is clean as it is.

    Accents are composed, wrapped lines joined and spaces made single. List markers, footnote
    marks and invisible characters go.
    """
    if not may_need_cleaning(source):
        return None
    clean = CleanText.unchanged(source)
    odd = _ODD_CHARACTER.finditer(source)
    clean = clean.edit((*m.span(), _replace(m[0])) for m in odd)
    clean = clean.edit(_compose(clean.text))
    notes = _FOOTNOTE.finditer(clean.text) if _may_have_notes(clean.text) else ()
    clean = clean.edit((*match.span(), "") for match in notes)
    clean = clean.edit(_part_items(clean.text))
    lines = list(find_lines(clean.text, lang))
    openings = [(clean.starts[line.start], line.opening) for line in lines if line.opening]
    clean = clean.edit(_join(clean.text, lines, lang))
    clean = clean.edit((*match.span(), " ") for match in _SPACES.finditer(clean.text))
    if clean.text == source.removesuffix(" ") or not lines:
        return None
    starts = np.searchsorted(clean.starts, [start for start, _ in openings]).tolist()
    ends = [*(start - 1 for start in starts[1:]), len(clean.text)]
    return replace(
        clean, blocks=tuple(map(Line, starts, ends, (level for _, level in openings), strict=True))
    )


def _replace(odd: str) -> str:
    """The only plain space that is odd is one before a bullet, where an item begins."""
    return "\n" if odd == " " else _CHARACTERS.get(odd, " " * odd.isspace())


def _part_items(text: str) -> Iterator[_Edit]:
    """Bars part the items of a line, and not a table's cells, if each has the words of a clause."""
    for line in _BARRED_LINE.finditer(text) if "|" in text else ():
        items = [each.split() for each in _BAR.split(line[0])]
        if all(len(words) > 3 and any(map(str.islower, words)) for words in items):
            yield from ((*bar.span(), "\n• ") for bar in _BAR.finditer(text, *line.span()))


def _compose(text: str) -> Iterator[_Edit]:
    """Compose each letter with the marks, or the Korean vowel and final, that follow it."""
    for word in () if unicodedata.is_normalized("NFC", text) else _WORD.finditer(text):
        start = word.start()
        for end in () if word[0].isascii() else range(start + 1, word.end() + 1):
            if end == word.end() or not _attaches(text[end]):
                if (composed := unicodedata.normalize("NFC", text[start:end])) != text[start:end]:
                    yield start, end, composed
                start = end


def _attaches(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" or "\u1161" <= character <= "\u11c2"


def _join(text: str, lines: list[Line], lang: str) -> Iterator[_Edit]:
    """One space between two lines, but none within a hyphenated word or an unspaced script."""
    done = 0
    for start, end, opening in lines:
        before = text[max(done - 2, 0) : done]
        is_hyphenated = before.endswith("-") and len(before.strip()) == 2
        is_glued = is_hyphenated or (UNSPACED.match(before[-1:]) and UNSPACED.match(text[start]))
        if is_hyphenated and not opening and _is_syllable_break(text, done - 1, start, lang):
            yield done - 1, start, ""
        elif start > done:
            yield done, start, " " if done and (opening or not is_glued) else ""
        done = end
    if done < len(text):
        yield done, len(text), ""


def _is_syllable_break(text: str, hyphen: int, following: int, lang: str) -> bool:
    """Whether the hyphen is the typesetter's, as in "foun-ded" but not in "Oslo-based"."""
    first = _LETTERS.findall(text[max(hyphen - 40, 0) : hyphen][::-1])[0][::-1]
    second = _LETTERS.findall(text, following, following + 40)[0]
    if lang != "en" or not first or not second.islower():
        return False
    words = _english_words()
    return second not in words or (
        f"{first}{second}".lower() in words and first.lower() not in words
    )


@cache
def _english_words() -> frozenset[str]:
    listed = np.load(_WORDNET)["words"].tobytes().decode().split("\n")
    return frozenset({*listed, *STOP_WORDS})
