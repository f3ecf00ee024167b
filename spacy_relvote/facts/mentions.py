"""A Doc's mentions, and the groups that they are joined into."""

from functools import lru_cache
from typing import Any, Self

import numpy as np
from spacy.tokens import Doc, Span

from ..annotation.sentences import Sentences
from ..text.splitting import find_sentence_starts
from .names import (
    GENERATIONS,
    PERSON,
    TITLE_GENDERS,
    Name,
    drop_possessive,
    kind_of,
    parse_name,
    tidy,
)

# What a group is known to be. Two groups with different values for one of these stay apart.
KB_ID, GIVEN, CLUSTER, MEANING = range(4)

_SHORT_TITLES = {title + stop for title in ("mr", "mrs", "ms") for stop in ("", ".")}


class Mention:
    """A span with its name, and a node of a union-find forest. A root has its group's `marks`."""

    def __init__(self, span: Span) -> None:
        self.span, self.start, self.end = span, span.start, span.end
        self.text, self.is_possessive, self.name = _read(span.text_with_ws, span.label_)
        self.title = ""
        self.before = word_before(span.doc, self.start)
        self.is_name = True
        self.parent: Self | None = None
        self.marks: dict[int, Any] = {}
        if self.name.kind == PERSON:
            self._read_surroundings()

    def root(self) -> Self:
        node = self
        while node.parent:
            node.parent = node.parent.parent or node.parent
            node = node.parent
        return node

    def join(self, other: Self) -> bool:
        """False if the two groups are known to differ."""
        first, second = self.root(), other.root()
        if first is not second:
            if second.marks:
                if any(first.marks.get(key, mark) != mark for key, mark in second.marks.items()):
                    return False
                first.marks |= second.marks
            second.parent = first
        return True

    def _read_surroundings(self) -> None:
        """Recognisers leave the "Ms" and the "Jr." of a name outside its span."""
        doc, name = self.span.doc, self.name
        title = word_before(doc, self.start - 1) if self.before == "." else self.before
        is_title = title in _SHORT_TITLES or (self.before != "." and title in TITLE_GENDERS)
        if is_title and (title in _SHORT_TITLES or doc[self.start - 1].is_title):
            self.title = title.capitalize()
            name = name._replace(gender=TITLE_GENDERS[title.rstrip(".")])
        after = doc[self.end].text if self.end < len(doc) else ""
        if after == "," and self.end + 1 < len(doc):
            after = doc[self.end + 1].text
        if after.rstrip(".") in ("Jr", "Sr", "Jnr", "Snr", "II", "III"):
            name = name._replace(suffix=GENERATIONS[after.lower().rstrip(".")])
        elif self.before == "the" and after in ("family", "brothers", "sisters", "clan", "dynasty"):
            name = name._replace(kind=after)
        self.name = name


@lru_cache(16384)
def _read(raw: str, label: str) -> tuple[str, bool, Name]:
    text = drop_possessive(whole := tidy(raw.strip()))
    return text, text != whole, parse_name(text, kind_of(label))


def word_before(doc: Doc, position: int) -> str:
    """In lower case."""
    word = doc[position - 1].lower_ if position else ""
    if word.isspace():
        return doc[position - 2].lower_ if position > 1 and word.count("\n") < 2 else ""
    return word


def sentence_openings(doc: Doc) -> list[int]:
    """For each token, the first of its sentence. Without boundaries, they come from punctuation."""
    has_own = doc.has_annotation("SENT_START")
    starts = Sentences(doc).edges[:-1] if has_own else find_sentence_starts(doc)
    openings = np.zeros(len(doc), np.int64)
    openings[starts] = starts
    return np.maximum.accumulate(openings).tolist()


def fullness(mention: Mention) -> tuple[int, ...]:
    """Greater for the fuller of two names. An acronym is short, whatever it stands for."""
    _, words, suffix, gender = mention.name
    is_acronym = " " not in mention.text and len(words) > 1 and mention.text.isupper()
    return not is_acronym, sum(map(len, words)), len(words), bool(suffix), bool(gender)
