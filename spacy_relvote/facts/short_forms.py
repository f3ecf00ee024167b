"""Whether one name may be short for another."""

import re
from collections.abc import Iterable

from .names import Name
from .words import word_map, word_set

_NICKNAMES = word_map("nicknames")
_PARTICLES = word_set("particles")
_TRADE_WORDS = word_set("trade_words")
_MINOR_WORDS = word_set("minor_words")
_ORGANIZATION_NOUNS = word_set("organization_nouns")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")
_TWO_CAPITALS = re.compile(r"[^\sa-z][a-z]?[^\sa-z]")
_LONGEST_ACRONYM = 10


def fits_person(short: Name, full: Name) -> bool:
    """Chen, Ms Chen, Laura and L. Chen all fit Laura M. Chen."""
    if short.gender and full.gender and short.gender != full.gender:
        return False
    if len(short.words) == 1:
        (word,) = short.words
        if short.suffix not in ("", full.suffix) or word not in full.words or word in _PARTICLES:
            return False
        return len(word) > 1 or len(full.words) == 1
    # John Smith may be the father of John Smith Jr.
    if short.suffix != full.suffix and (short.suffix or len(short.words) == len(full.words)):
        return False
    (first, *middle, last), words = short.words, full.words
    if last not in words[1:]:
        return False
    if not _is_given_name(first, words[0]):
        return first in _PARTICLES and words[-len(short.words) :] == short.words
    # George W. Bush is not George H. W. Bush.
    inner = words[1 : words.index(last, 1)]
    is_opening = len(middle) <= len(inner) and all(map(_is_given_name, middle, inner, strict=False))
    return is_opening or (len(middle[0]) > 1 and _is_within(middle, inner))


def fits_organization(short: Name, full: Name) -> bool:
    """Ford fits Ford Motor Company, and Supreme Court fits Ohio Supreme Court.

    Siemens does not fit Siemens Energy, nor Oslo the University of Oslo.
    """
    size = len(short.words)
    if short.suffix not in ("", full.suffix):
        return False
    if full.words[:size] == short.words:
        rest = full.words[size:]
        return _TRADE_WORDS.issuperset(rest) or (rest[0] == "of" and _is_body(short))
    if full.words[-size:] == short.words and full.words[-size - 1] not in _MINOR_WORDS:
        return _is_body(short) or _TRADE_WORDS.issuperset(full.words[:-size])
    return False


def acronym_letters(text: str) -> str:
    """The letters of a word such as WHO, U.N. or PdL; of any other text, none."""
    if len(text) > 2 * _LONGEST_ACRONYM or not _TWO_CAPITALS.search(text):
        return ""
    text = text.removeprefix("the ").removeprefix("The ").replace(". ", ".")
    letters = "" if " " in text else _NOT_ALPHANUMERIC.sub("", text)
    n_capitals = sum(map(str.isupper, letters))
    return letters.casefold() if n_capitals >= max(2, len(letters) / 2) else ""


def initials(name: Name) -> set[str]:
    """The acronyms that the name has, with and without its minor words and its legal form."""
    major = [word for word in name.words if word not in _MINOR_WORDS]
    without_and = [word for word in name.words if word not in ("and", "the")]
    found = {"".join([word[0] for word in words]) for words in (name.words, major, without_and)}
    return found | {letters + name.suffix[:1] for letters in found}


def abbreviates(short: str, full: str) -> bool:
    """Whether the letters of `short` come in order in `full`, and the first of them opens a word.

    This is the test of Schwartz and Hearst (2003), for a pair that the text puts side by side.
    """
    letters = _NOT_ALPHANUMERIC.sub("", short).casefold()
    if not 2 <= len(letters) <= _LONGEST_ACRONYM or len(full) < 1.5 * len(letters):
        return False
    opening = re.search(rf"(?<![^\W\d_]){letters[0]}", full.casefold())
    return bool(opening and _is_within(letters[1:], full.casefold()[opening.end() :]))


def _is_given_name(short: str, full: str) -> bool:
    return short in (full, full[0]) or _NICKNAMES.get(short) == full


def _is_body(name: Name) -> bool:

    return len(name.words) > 1 and name.words[-1] in _ORGANIZATION_NOUNS


def _is_within(items: Iterable[str], others: Iterable[str]) -> bool:
    remaining = iter(others)
    return all(item in remaining for item in items)
