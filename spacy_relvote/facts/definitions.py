"""Where a text itself says that two names are one: "World Health Organization (WHO)"."""

import re
from collections.abc import Sequence
from itertools import pairwise

from spacy.tokens import Doc

from .mentions import MEANING, Mention, word_before
from .names import NAMED_KINDS, ORGANIZATION, PERSON, PLACE, VALUE
from .short_forms import abbreviates, acronym_letters

_QUOTES = "\"'\u201c\u2018"
_OPENERS = {"(", "\uff08", "[", "or"}
_CLOSERS = {")", "\uff09", "]", ";", ","}
_CUES = {"as", "aka", "a.k.a.", "alias", "formerly", "née", "born", "name", "called", "abbreviated"}
_LEAD_INS = {"the", "simply", *_QUOTES}
_BRACKET = re.compile(rf"(?:[(\uff08\[] (?:or )?|, or )(?:the )?(?:[{_QUOTES}] )?")
_DEFINED_TERM = re.compile(rf"\( (?:hereinafter |hereafter )?(?:the )?[{_QUOTES}] ")
_ASIDE = re.compile(r"\([^()]*\) ")
_ALIAS = re.compile(
    r"(?:, |\(;? (?:[^()]*[;,] )??)?(?:(?:also|better|best|more|often|now|or|\w+ly) )*"
    r"(?:(?:known|referred to|doing business|trading) (?:\w+ly )?as|abbreviated(?: as| to)?"
    r"|known by (?:his|her|the) \w+ name|aka|a\.k\.a\.|alias|formerly|née|(?<=ly )called"
    rf"|(?<=[(,] )born(?: [^();]* as)?) (?:simply )?(?:the )?(?:[{_QUOTES}] )?"
)
_LONGEST_GAP = 30


def join_defined(doc: Doc, names: Sequence[Mention]) -> None:
    """`names` are in text order."""
    alias = None
    for number, (first, second) in enumerate(pairwise(names)):
        if second.name.kind == VALUE:
            continue
        cue = second.before
        if cue in _LEAD_INS:
            cue = word_before(doc, second.start - 1)
        if cue in _LEAD_INS:
            cue = word_before(doc, max(second.start - 2, 0))
        if cue == "or" and first is alias and second.start - first.end == 1:
            if first.name.kind == second.name.kind:
                first.join(second)
        elif cue in _OPENERS and 0 < second.start - first.end <= 5:
            _join_bracketed(doc, first, second)
        elif cue in _CUES or cue in ("hereinafter", "hereafter"):
            is_alias = _join_alias(doc, names[max(number - 5, 0) : number + 1], second)
            alias = second if is_alias else None


def _join_bracketed(doc: Doc, first: Mention, second: Mention) -> None:
    """An abbreviation is marked with its meaning, because a text may give it two."""
    between = _read(doc, first.end, second.start)
    is_closed = not _CLOSERS.isdisjoint(_read(doc, second.end, second.end + 2).split())
    if _BRACKET.fullmatch(between) and (is_closed or between.startswith(",")):
        short, full = sorted((second, first), key=lambda mention: len(mention.text))
        if _is_abbreviation(short, full) and full.join(short):
            full.root().marks.setdefault(MEANING, full.name.words)
        else:
            _join_alias(doc, [first], second)


def _join_alias(doc: Doc, earlier: Sequence[Mention], alias: Mention) -> bool:
    """As in "Anna Berg (1901-1980), known as Nan"."""
    for name in reversed(earlier):
        if name.name.kind == alias.name.kind and 0 < alias.start - name.end <= _LONGEST_GAP:
            between = _ASIDE.sub("", _read(doc, name.end, alias.start))
            if _ALIAS.fullmatch(between) or _DEFINED_TERM.fullmatch(between):
                return name.join(alias)
    return False


def _read(doc: Doc, start: int, end: int) -> str:
    """The words in lower case, each with one space after it."""
    words = [doc[i].lower_ for i in range(start, min(end, len(doc)))]
    return "".join([f"{word} " for word in words if not word.isspace()])


def _is_abbreviation(short: Mention, full: Mention) -> bool:
    kinds = {short.name.kind, full.name.kind}
    letters = acronym_letters(short.text)
    if len(kinds) > 1:
        # "Ann Price (AP)" and "Cargo Air (CA)" name an employer and a place.
        is_other = full.name.kind in (PERSON, VALUE) or short.name.kind in (PLACE, VALUE)
        return not is_other and abbreviates(letters, full.text)
    if kinds == {ORGANIZATION} and len(full.name.words) >= len(letters) > 2:
        # The letters may be those of the name in another language.
        return letters[0] in (word[0] for word in full.name.words)
    if letters:
        return abbreviates(letters, full.text)
    is_term = kinds.isdisjoint(NAMED_KINDS)
    return is_term and short.text.count(" ") < 2 and abbreviates(short.text, full.text)
