"""Telling pronouns and descriptions, such as "she" and "the company", from names."""

import re
from collections.abc import Iterable
from functools import cache

from spacy.tokens import Doc

from .mentions import Mention
from .names import NAMED_KINDS, ORGANIZATION, PERSON, PLACE, VALUE
from .words import FEMALE, MALE, word_classes, word_set

NOUN_GENDERS = word_classes("nouns", MALE, FEMALE)
NOUN_KINDS = word_classes("nouns", PERSON, ORGANIZATION, PLACE) | dict.fromkeys(
    NOUN_GENDERS, PERSON
)
FIRM_NOUNS = word_set("firm_nouns")
POSSESSIVES = {"'s", "\u2019s", "'", "\u2019"}
PREPOSITIONS = word_set("prepositions")

_NOUNS = word_set("group_nouns") | NOUN_KINDS.keys()
_GENERAL_NOUNS = word_set("general_nouns")
# "The Labour party" is a name, and "the German carmaker" is not.
_STATE_NOUNS = word_set("state_nouns")
_DETERMINERS = word_set("determiners")
_POINTERS = _DETERMINERS - {"a", "an", "the", "no", "all"}
# In capitals, these are names.
_ACRONYMS = {"IT", "ITS", "ME", "US", "WHO", "SA", "LA", "EU", "ES", "SE"}
_DEFINED_TERMS = {"the company", "the corporation", "the group", "the firm"}
_PRONOUN_LABELS = {"label pron", "label pronoun", "label generic"}
_OWNED = re.compile(r"['\u2019]s? [^A-Z]+$")
_AFTER_HEAD = PREPOSITIONS | {",", "(", "who", "whose", "which", "that", "where"}


def mark_anaphors(doc: Doc, mentions: Iterable[Mention]) -> None:
    """A mention is no name if it needs the text around it to say what it is about."""
    pronouns = _pronouns(doc.lang_)
    for mention in mentions:
        mention.is_name = bool(mention.text) and not _is_anaphor(doc, mention, pronouns)


def _is_anaphor(doc: Doc, mention: Mention, pronouns: frozenset[str]) -> bool:
    text, kind = mention.text, mention.name.kind
    lower = text.lower()
    if lower in pronouns:
        # The surname He, the film It and the element He have their capital in mid-sentence.
        has_capital = text.istitle() and text != "I" and not doc[mention.start].is_sent_start
        is_name = has_capital and mention.start and doc[mention.start - 1].is_alpha
        return not (is_name or text in _ACRONYMS or mention.title)
    if kind in _PRONOUN_LABELS or lower in _DEFINED_TERMS:
        return True
    if kind == VALUE or text.istitle() or text.isupper():
        return False
    return _is_description(doc, text, kind)


def head_noun(text: str) -> str:
    """The last word before any preposition or clause."""
    head, *words = text.replace(",", " ,").split()
    for word in words:
        if word in _AFTER_HEAD or (word.endswith("ed") and head in _NOUNS):
            break
        head = word
    return head


def _is_description(doc: Doc, text: str, kind: str) -> bool:
    """A term in lower case, such as a drug or a method, is a name."""
    first, *rest = text.split()
    head = head_noun(text)
    if not head.islower():
        return kind in NAMED_KINDS and first != "the" and first in _DETERMINERS and bool(rest)
    singular = head if head in _NOUNS or head in _GENERAL_NOUNS else head.removesuffix("s")
    # "HER receptor" has no determiner, and neither has "A chain" in mid-sentence.
    determiner = first.lower() if rest and (first.islower() or first.istitle()) else ""
    if kind not in NAMED_KINDS:
        is_general = len(rest) == 1 and (singular in _NOUNS or singular in _GENERAL_NOUNS)
        is_general = is_general or NOUN_KINDS.get(singular) == PERSON or singular in FIRM_NOUNS
        return determiner in _POINTERS or (determiner in _DETERMINERS and is_general)
    if determiner in _POINTERS or _OWNED.search(text):
        return True
    if head in _STATE_NOUNS and determiner == "the" and rest[0][0].isupper():
        return False
    if determiner in _DETERMINERS or (singular in _NOUNS and text.islower()):
        is_bare = len(rest) == bool(determiner in _DETERMINERS)
        return (is_bare and singular in _NOUNS) or _has_capitals(doc)
    return False


def _has_capitals(doc: Doc) -> bool:
    """In a text without them, "the world bank" is a name."""
    return any(not token.is_lower and token.is_alpha for token in doc[:100])


@cache
def _pronouns(lang: str) -> frozenset[str]:
    """A language without a list may be English in a multilingual pipeline."""
    return word_set(f"pronouns_{lang}") or word_set("pronouns_en")
