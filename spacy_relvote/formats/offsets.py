"""Finding out what a file's offsets count, and moving them onto the clean text.

Tools count characters, UTF-16 units or line ends differently, and an editor may change the line
ends or the Unicode form of a text after it was annotated. The way of counting that is chosen is the
one under which the spans read as the file quotes them or, without quotes, end between words.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ..arrays.keys import Array
from .draft import Draft, Mention
from .record import Extent

# How offsets can depart from Python's. A way of counting is a set of these.
UTF16 = "UTF-16 units"
SHORT_CRLF, LONG_LF = "CRLF as one character", "a line end as two characters"
COMPOSED, DECOMPOSED = "composed accents (NFC)", "decomposed accents (NFD)"
BOM = "a byte order mark"
Counting = frozenset[str]

# More combining marks than any script puts on a letter.
_LONGEST_CLUSTER = 8
# From here on, scripts such as Chinese put no spaces between words.
_FIRST_UNSPACED = "\u2e80"


def align(draft: Draft, usual: Callable[[], Counter[Counting]]) -> tuple[Draft, Counting]:
    """The draft in Python's offsets. `usual` gives `count_misfits` over the draft's whole file."""
    options = {counting: _recount(draft, counting) for counting in _countings(draft)}
    if len(options) == 1:
        return draft, frozenset()
    misfits = {counting: _n_misfits(each) for counting, each in options.items()}
    # A word's edge is weak evidence, so it takes a perfect fit to depart from the file's habit.
    quoted = _has_quotes(draft)
    habit = Counter[Counting]() if quoted else usual()
    best = min(options, key=lambda c: (misfits[c] if quoted else misfits[c] > 0, habit[c]))
    return options[best], best if options[best] != draft else frozenset()


def count_misfits(drafts: Iterable[Draft]) -> Counter[Counting]:
    """For each way of counting, the spans without quotes that it puts out of place."""
    totals: Counter[Counting] = Counter()
    every = [frozenset(filter(None, each)) for each in product(*_UNQUOTED)]
    for draft in drafts:
        if not _has_quotes(draft) and len(countings := _countings(draft)) > 1:
            misfits = {counting: _n_misfits(_recount(draft, counting)) for counting in countings}
            relevant = frozenset().union(*countings)
            totals.update({counting: misfits[counting & relevant] for counting in every})
    return totals


def may_drift(draft: Draft) -> bool:
    """Whether a browser may have counted the text otherwise, so that its offsets are in doubt."""
    text = draft.text
    return draft.offsets == "browser" and ("\r\n" in text or max(text, default="") > "\uffff")


def clean(draft: Draft) -> tuple[Draft, str | None]:
    """The draft with composed accents, and LF line ends if it is a file; and what changed."""
    change = None
    if draft.is_file and "\r" in draft.text:
        text = draft.text.replace("\r\n", "\n").replace("\r", "\n")
        draft = _move(replace(draft, text=text), _forward(_edges(draft.text, {SHORT_CRLF})))
    if len(text := compose(draft.text)) < len(draft.text):
        edges = _edges(draft.text, {COMPOSED})
        if edges[-2] == len(text):
            draft, change = (
                _move(replace(draft, text=text), _forward(edges)),
                "accents composed (NFC)",
            )
    return draft, change


def compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def reads_as_quoted(text: str, mention: Mention) -> bool:
    """Whether the mention lies in the text and agrees with its quote, whitespace aside."""
    if not all(0 <= start <= end <= len(text) for start, end in mention.parts):
        return False
    found = "".join(text[start:end] for start, end in mention.parts)
    return mention.quote in (None, found) or _squash(found) == _squash(mention.quote or "")


_UNQUOTED = ((None, UTF16), (None, SHORT_CRLF), (None, COMPOSED))


def _squash(text: str) -> str:
    return "".join(compose(text).split())


def _has_quotes(draft: Draft) -> bool:
    return any(mention.quote is not None for mention in draft.mentions)


def _countings(draft: Draft) -> list[Counting]:
    """The ways of counting that are worth trying on the draft, the likeliest first."""
    text, quoted = draft.text, _has_quotes(draft)
    if draft.offsets == "exact" or not draft.mentions or (quoted and not _n_misfits(draft)):
        return [frozenset()]
    unsure = quoted or draft.offsets == "browser"
    choices: list[tuple[str | None, ...]] = []
    if unsure and max(text, default="") > "\uffff":
        choices.append((UTF16, None) if draft.offsets == "browser" else (None, UTF16))
    if unsure and "\r\n" in text:
        choices.append((None, SHORT_CRLF))
    elif quoted and ("\n" in text or "\r" in text):
        choices.append((None, LONG_LF))
    if len(compose(text)) < len(text):
        choices.append((None, COMPOSED))
    elif quoted and not unicodedata.is_normalized("NFD", text):
        choices.append((None, DECOMPOSED))
    if quoted and draft.is_file:
        choices.append((None, BOM))
    return [frozenset(filter(None, each)) for each in product(*choices)]


def _edges(text: str, counting: Iterable[str]) -> Array:
    """The offset of each character under a way of counting, then of the end and of one beyond."""
    codes = np.fromiter(map(ord, text), np.int64, len(text))
    widths = np.ones_like(codes)
    for departure in counting:
        if departure == UTF16:
            widths += codes > 0xFFFF
        elif departure == SHORT_CRLF:
            widths[1:] -= (codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))
        elif departure == LONG_LF:
            widths += (codes == ord("\r")) | (codes == ord("\n"))
        elif departure in (COMPOSED, DECOMPOSED):
            form = compose if departure == COMPOSED else partial(unicodedata.normalize, "NFD")
            for i in np.flatnonzero(codes > 127).tolist():
                before = text[max(0, i - _LONGEST_CLUSTER) : i]
                widths[i] += len(form(before + text[i])) - len(form(before)) - 1
    return np.concatenate([[BOM in counting], widths, [1]]).cumsum()


def _recount(draft: Draft, counting: Counting) -> Draft:
    if not counting:
        return draft
    edges = _edges(draft.text, counting)
    return _move(draft, lambda offsets: np.searchsorted(edges, offsets, side="right") - 1)


def _forward(edges: Array) -> Callable[[Array], Array]:
    return partial(edges.take, mode="clip")


def _move(draft: Draft, new_offsets: Callable[[Array], Array]) -> Draft:
    def move(extents: list[Extent]) -> list[Extent]:
        old = np.array(extents, object).reshape(-1, 2).clip(-1, 2**40).astype(np.int64)
        new = np.where(old < 0, -1, new_offsets(old))
        return [(start, end) for start, end in new.tolist()]

    mentions = [
        replace(each, parts=move(each.parts), head=each.head and move([each.head])[0])
        for each in draft.mentions
    ]
    tokens, sentences = (each and move(each) for each in (draft.tokens, draft.sentences))
    return replace(draft, mentions=mentions, tokens=tokens, sentences=sentences)


def _n_misfits(draft: Draft) -> int:
    text = draft.text
    return sum(
        not reads_as_quoted(text, each)
        or (each.quote is None and not is_whole(text, each.parts[0][0], each.parts[-1][1]))
        for each in draft.mentions
    )


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a span begins and ends with a word, as far as the script shows."""
    words = text[start:end]
    if words[:1].isspace() or words[-1:].isspace():
        return False
    for edge in (start, end):
        if 0 < edge < len(text) and _is_in_word(text[edge - 1]) and _is_in_word(text[edge]):
            return False
    return True


def _is_in_word(character: str) -> bool:
    return character < _FIRST_UNSPACED and unicodedata.category(character)[0] in "LMN"
