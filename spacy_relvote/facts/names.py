"""A name as it is shown, and as it is compared."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..text.cleaning import clean_text
from .words import FEMALE, MALE, word_classes, word_map, word_set

# The kinds of entity that have rules of their own. Any other label is a kind by itself.
PERSON, ORGANIZATION, PLACE = NAMED_KINDS = "person", "organization", "place"
VALUE = "value"

TITLE_GENDERS = word_classes("titles", MALE, FEMALE)
NAME_GENDERS = word_classes("names", MALE, FEMALE)
GENERATIONS = word_map("generations")
TITLES = word_set("titles", "male_titles", "female_titles")

_KINDS = word_classes("labels", *NAMED_KINDS, VALUE)
_HONOURS = word_set("honours")
_LEGAL_FORMS = word_map("legal_forms")
_SPELLINGS = word_map("spellings")
_PLACEHOLDERS = {"", "-", "-1", "?", "nil", "none", "null", "nan", "n/a", "unknown", "cui-less"}
_NIL = re.compile(r"nil[\d_]+|-+nme-+")
# Most names have none of these: odd characters or spaces, a quote, a last comma or a note's number.
_UNTIDY = re.compile(r"[^\w .,&'/$%-]|  |^[' ]|[, ]$|[a-z]\.\d", re.ASCII)
_POSSESSIVE = re.compile(r"(?<=\S) ?['\u2019][sS]$|(?<=s) ?['\u2019]$")
# A tokenizer leaves the closing bracket of "Vienna.[1]" out of the name.
_LOOSE_END = re.compile(r"(?<=\w)(?:[.,]?\[\^?\d{1,3}| ?[,;:])$")
_QUOTED = re.compile(r"[\"\u201c\u2018'] ?([^\"\u201c\u201d]+?) ?[\"\u201d\u2019']")
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\s.,;:()\"\u201c\u201d/\u2010-\u2015-]+")
_DOTTED = re.compile(r"(?<!\w)(?:\w\. ?)+\w(?!\w)")
_INNER_HYPHEN = re.compile(r"(?<=\w) ?[\u2010-\u2015-] ?(?=[^\W\d])")


class Name(NamedTuple):
    """Two mentions with equal Names have the same name.

    `suffix` is a person's generation or a firm's legal form.
    """

    kind: str
    words: tuple[str, ...]
    suffix: str = ""
    gender: str = ""


def real_id(kb_id: str | None) -> str | None:
    """None for what linkers and corpora write where they have no id."""
    if not kb_id or (plain := kb_id.strip().lower()) in _PLACEHOLDERS or _NIL.fullmatch(plain):
        return None
    return kb_id


@lru_cache(1024)
def kind_of(label: str) -> str:
    """One kind for PER, Peop and person-artist."""
    return _KINDS.get(re.split(r"[-/:.]", label.lower().strip("/"))[0], f"label {label.lower()}")


def tidy(text: str) -> str:
    """The text on one line, without footnote marks, invisible characters or quotation marks."""
    if not _UNTIDY.search(text):
        return text
    # After a word, an initial is not taken for a list marker.
    if (clean := clean_text(f"x {text.strip()}", "en")) and len(clean.text) > 2:
        text = clean.text[2:]
    text = _LOOSE_END.sub("", " ".join(text.split()))
    return quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text


def drop_possessive(text: str) -> str:
    return _POSSESSIVE.sub("", text) if "'" in text or "\u2019" in text else text


def clean_name(text: str) -> str:
    return drop_possessive(tidy(text))


def name_key(name: str, label: str = "") -> str:
    """Equal for two ways to write one full name of an entity of that type."""
    _, words, suffix, gender = parse_name(clean_name(name), kind_of(label))
    return " ".join(filter(None, [gender * (len(words) == 1), *words, suffix]))


def parse_name(text: str, kind: str) -> Name:
    """`text` is a clean name."""
    if kind not in NAMED_KINDS:
        return _parse_term(text, kind)
    plain = text.casefold()
    if not plain.isascii():
        plain = _ACCENT.sub("", unicodedata.normalize("NFKD", plain)).replace("\u2019", "'")
    if kind == PERSON:
        return _parse_person(plain)
    if "." in plain:
        plain = _DOTTED.sub(lambda letters: "".join(_split(letters[0])), plain)
    words = _split(plain.replace("&", " and ").replace(" '", "'"))
    if len(words) > 1 and words[0] == "the":
        del words[0]
    suffix = ""
    while kind == ORGANIZATION and len(words) > 1 and words[-1] in _LEGAL_FORMS:
        last = words.pop()
        suffix = suffix or _LEGAL_FORMS[last]
        if len(words) > 1 and words[-1] == "and":
            words.pop()
    if words == ["united", "states", "of", "america"]:
        del words[2:]
    if not _SPELLINGS.keys().isdisjoint(words):
        words = " ".join([_SPELLINGS.get(word, word) for word in words]).split()
    return Name(kind, tuple(words), suffix)


def _split(plain: str) -> list[str]:
    return plain.split() if plain.replace(" ", "").isalpha() else _WORD.findall(plain) or [plain]


def _parse_term(text: str, kind: str) -> Name:
    """Signs count, as in C++ and Na+. So does the case of a symbol: CO is not Co."""
    plain = text.casefold() if len(text) > 2 else text
    words = _INNER_HYPHEN.sub(" ", plain).replace("\u2019", "'").split() or [""]
    return Name(kind, tuple(words[1:] if len(words) > 1 and words[0] == "the" else words))


def _parse_person(plain: str) -> Name:
    words = _split(plain)
    suffix = gender = ""
    while len(words) > 1 and (words[-1] in GENERATIONS or words[-1] in _HONOURS):
        suffix = GENERATIONS.get(words.pop(), suffix)
    if plain.count(",") == 1 and len(surname := _split(plain.partition(",")[0])) == 1:
        words = words[1:] + surname
    while len(words) > 1 and words[0] in TITLES:
        gender = TITLE_GENDERS.get(words.pop(0), gender)
    if len(words) > 1:
        gender = gender or NAME_GENDERS.get(words[0], "")
    return Name(PERSON, tuple(words), suffix, gender)
