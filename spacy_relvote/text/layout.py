"""Which line ends part a text, and which only wrap it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import groupby, pairwise, starmap
from typing import NamedTuple

from spacy.util import get_lang_class

# Letters and punctuation of the scripts that put no space between words.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uff00-\uff9f]"
)
# The name of each group is a style of list. A bullet or a heading needs no other line to prove it.
_MARKER = re.compile(
    r"(?:(?P<bullet>[•◦▪▫‣⁃●○■□►▸➢✓\uf0a7\uf0b7] *)"  # noqa: RUF001
    r"|(?P<heading>#{1,6} +)"
    r"|(?P<dash>[-*+·\u2013\u2014] +(?:\[[ xX]\] +)?)"
    r"|(?P<number>\(?\d{1,3}[.):] +|\[\d{1,3}\] +|\d{1,3}、 *)"
    r"|(?P<tight>(?:[-*]|\d{1,3}[.)])(?=[^\W\d_]))"
    r"|(?P<letter>\(?(?:[a-z]|[ivx]{2,4})[.)] +|\(?[A-Z]\) +)"
    r"|(?P<capital>(?:[A-Z]|[IVX]{2,4})\. +))(?=\S)"
)

_LINE = re.compile(r"^(?:[ \t]*>+(?![=\d]))*([ \t]*)(.*)$", re.MULTILINE)
_RULE = re.compile(r"[-=_*~+:| \t]*")
CLOSERS = "\"')]\u2019\u201d\u00bb\u300d\uff09"
STOPS = ".!?\u2026\u3002\uff01\uff1f\u0964\u061f"
_INNER_END = re.compile(r"[^\W\d_]{4}[.!?] +\w|[\u3002\uff01\uff1f]\w")
_INITIALS = re.compile(r"(?:\w\.)+")
# The English stop words with which an item ends as readily as a wrapped line does.
_LAST_WORDS = frozenset(
    """afterwards again alone already anyway anywhere back done down else elsewhere empty enough
    everything everywhere first here herself him himself it itself last me name nothing now off
    once one out part show side so something them themselves there together too top twice two up
    us well yet""".split()  # noqa: SIM905
)
# A line is cut short on purpose if the next word would leave it under this share of the longest.
_FULL = 0.7
# Wrapping leaves no room for the next word, give or take this many characters.
_SLACK = 4
# In a list without markers, one line in so many may look like prose.
_ODD_ONE_IN = 5


class Break(IntEnum):
    """What parts two lines, from the weakest to the strongest."""

    NONE = 0
    # A line ends with its sentence.
    SENTENCE = 1
    # A list item, table row or headline ends.
    LINE = 2
    PARAGRAPH = 3


class Line(NamedTuple):
    """`start` and `end` leave out the indent and any list marker."""

    start: int
    end: int
    opening: Break


class _Row(NamedTuple):
    start: int
    text: str
    indent: int


def find_lines(text: str, lang: str) -> Iterator[Line]:
    """The lines that have words, each with the break before it. All line ends must be LF."""
    rows = (_Row(m.start(2), m[2].rstrip(), len(m[1])) for m in _LINE.finditer(text))
    for is_blank, group in groupby(rows, lambda row: bool(_RULE.fullmatch(row.text))):
        if not is_blank:
            paragraph = _uncomment(list(group), lang)
            markers = _find_markers([row.text for row in paragraph], lang)
            openings = [Break.PARAGRAPH, *_find_breaks(paragraph, markers, lang)]
            for (start, line, _), marker, opening in zip(paragraph, markers, openings, strict=True):
                yield Line(start + len(marker), start + len(line), opening)


def _uncomment(rows: list[_Row], lang: str) -> list[_Row]:
    """Prose that is wrapped behind "# " ends in a full stop, which a run of headings does not."""
    if not all(row.text.startswith("# ") and row.text[2] != " " for row in rows):
        return rows
    if not _is_ended(rows[-1].text, lang) or all(_is_ended(row.text, lang) for row in rows):
        return rows
    return [_Row(start + 2, text[2:], indent) for start, text, indent in rows]


def _find_markers(lines: Sequence[str], lang: str) -> list[str]:
    """Each line's list marker, or "". A wrapped line can begin with a dash or a number too."""
    matches = [_MARKER.match(line) for line in lines]
    styles = Counter(match.lastgroup for match in matches if match)
    # Capitals are initials, unless they count from the beginning.
    capitals = [match[0].strip() for match in matches if match and match.lastgroup == "capital"]
    counts_up = capitals[:2] in (["A.", "B."], ["I.", "II."])

    def is_marker(number: int, style: str | None) -> bool:
        if style == "capital":
            return counts_up
        if style == "tight":
            return styles[style] > 1
        follows_an_end = number == 0 or _is_ended(lines[number - 1], lang)
        return style in ("bullet", "heading") or styles[style] > 1 or follows_an_end

    return [m[0] if m and is_marker(n, m.lastgroup) else "" for n, m in enumerate(matches)]


def _find_breaks(rows: Sequence[_Row], markers: Sequence[str], lang: str) -> Iterator[Break]:
    """The break after each line of a paragraph but the last."""
    lines = [row.text for row in rows]
    ended = [_is_ended(line, lang) for line in lines]
    # Where even the first line starts in lower case, that says nothing of the others.
    is_cased = not lines[0][len(markers[0])].islower()
    in_lower_case = [is_cased and line[0].islower() for line in lines[1:]]
    runs_on = [
        not is_ended and (is_lower or _runs_on(line, following, lang))
        for (line, following), is_ended, is_lower in zip(
            pairwise(lines), ended, in_lower_case, strict=False
        )
    ]
    width = max(map(len, lines))
    short = [len(a) + 1 + len(b.split()[0]) < _FULL * width for a, b in pairwise(lines)]
    # A short line that is plainly wrapped shows that lengths mean nothing here.
    is_even = not any(a and b for a, b in zip(runs_on, short, strict=True))
    is_list = not any(markers) and _is_list(rows, ended, runs_on, lang)
    is_table = len({line.count("\t") for line in lines}) == 1 and "\t" in lines[0]

    found = Break.PARAGRAPH
    for n, (line, following) in enumerate(pairwise(lines)):
        opens = found != Break.NONE or ended[n - 1]
        end = Break.SENTENCE if ended[n] and line[-1] not in ":;" else Break.LINE
        if (
            markers[n + 1]
            or (markers[n].startswith("#") and rows[n + 1].indent <= rows[n].indent)
            or _are_cells(line, following)
            or (is_table and not (runs_on[n] and len(lines) == 2))
        ):
            found = Break.LINE
        elif is_list:
            found = Break.NONE if in_lower_case[n] and not ended[n] else end
        elif n == 0 and short[n] and _is_greeting(line, following):
            found = Break.LINE
        elif runs_on[n] or (any(markers) and rows[n + 1].indent > rows[0].indent):
            found = Break.NONE
        elif (
            (markers[n] and ended[n])
            or (opens and line.isupper() and " " in line and not following.isupper())
            or (
                is_even
                and short[n]
                and (ended[n] or (opens and _is_headline(line, following, lang)))
            )
        ):
            found = end
        else:
            found = Break.NONE
        yield found


def _is_list(
    rows: Sequence[_Row], ended: Sequence[bool], runs_on: Sequence[bool], lang: str
) -> bool:
    """Whether each line stands alone. Wrapped prose ends in a full stop, but its lines do not."""
    lines = [row.text for row in rows]
    if all(ended) or all(starmap(_are_parallel, pairwise(lines))):
        return True
    n_like_prose = sum(
        wraps or (not is_ended and bool(_INNER_END.search(line)))
        for line, is_ended, wraps in zip(lines, ended, runs_on, strict=False)
    )
    n_odd = (len(lines) - 1) // _ODD_ONE_IN
    if n_like_prose > n_odd:
        return False
    is_open = lines[-1].rstrip(CLOSERS)[-1:] not in STOPS
    if len(lines) == 2:
        # A sentence without a full stop may be wrapped before its last few names.
        first, second = (_has_common_word(line, lang) for line in lines)
        is_tail = first and not second and not re.search("[,:]", lines[1])
        has_items = all(" " in line or UNSPACED.match(line) for line in lines)
        return is_open and has_items and not is_tail
    lengths = [row.indent + len(" ".join(row.text.split())) for row in rows]
    with_next = (n + 1 + len(line.split()[0]) for n, line in zip(lengths, lines[1:], strict=False))
    return is_open or n_odd > 0 or min(with_next) + _SLACK < max(lengths)


def _are_parallel(line: str, following: str) -> bool:
    """Items are often alike and repeat a phrase, which two halves of a sentence seldom do."""
    first, second = line.split(), following.split()
    is_alike = line[0].isupper() and following[0].isupper() and abs(len(first) - len(second)) <= 2
    return is_alike and any(a.islower() for a, _ in {*pairwise(first)} & {*pairwise(second)})


def _has_common_word(line: str, lang: str) -> bool:
    return any(word.islower() and word not in _word_lists(lang)[0] for word in line.split())


def _is_greeting(line: str, following: str) -> bool:
    return line.endswith(",") and len(line.split()) <= 3 and following[0].isupper()


def _are_cells(line: str, following: str) -> bool:
    return "|" in (line[0], following[0]) or (" | " in line and " | " in following)


def _is_headline(line: str, following: str, lang: str) -> bool:
    first = following.split()[0]
    opens_sentence = first.istitle() and first.lower() in _word_lists(lang)[0]
    return (len(line.split()) > 2 or opens_sentence) and not _INNER_END.search(line)


def _is_ended(line: str, lang: str) -> bool:
    word = line.split()[-1].rstrip(CLOSERS)
    return word.endswith((*STOPS, ":", ";")) and not _is_abbreviation(word, lang)


def _runs_on(line: str, following: str, lang: str) -> bool:
    """Whether the sentence plainly goes on in the following line."""
    word = line.split()[-1]
    is_cut = word[-1] in ",-(&/\u2013\u2014\uff0c\u3001" or following[0] in ",.;:)&\uff0c\u3002"
    return is_cut or (word in _word_lists(lang)[0] and not (lang == "en" and word in _LAST_WORDS))


def _is_abbreviation(word: str, lang: str) -> bool:
    return word in _word_lists(lang)[1] or bool(_INITIALS.fullmatch(word) and word[0].isalpha())


@cache
def _word_lists(lang: str) -> tuple[frozenset[str], frozenset[str]]:
    """spaCy's stop words and abbreviations for a language."""
    defaults = get_lang_class(lang or "xx").Defaults
    abbreviations = (word for word in defaults.tokenizer_exceptions or () if word.endswith("."))
    return frozenset(defaults.stop_words), frozenset(abbreviations)
