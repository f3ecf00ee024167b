"""What a text has said so far, as far as it bears on what a pronoun means.

It is read from words and sentence ends alone, so it needs no tagger or parser.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, islice
from typing import NamedTuple

from spacy.tokens import Doc

from .anaphors import FIRM_NOUNS, NOUN_GENDERS, NOUN_KINDS, POSSESSIVES, PREPOSITIONS
from .mentions import Mention, sentence_openings
from .names import NAME_GENDERS, PERSON, VALUE
from .words import FEMALE, MALE, word_set

THING, PLURAL = "thing", "plural"
# For each class, its pronouns as a subject, an object, an owner and a reflexive.
FORMS = {
    MALE: ("he", "him", "his", "himself"),
    FEMALE: ("she", "her", "her", "herself"),
    THING: ("it", "it", "its", "itself"),
    PLURAL: ("they", "them", "their", "themselves"),
}
PRONOUN_CLASSES = {word: name for name, forms in FORMS.items() for word in forms}

SPEECH_VERBS = word_set("speech_verbs")
_VERBS = word_set("verbs") | SPEECH_VERBS
_DETERMINERS = word_set("determiners")
_CLAUSE_WORDS = word_set("clause_words")
OTHER_GENDER = {MALE: FEMALE, FEMALE: MALE}
_MOST_CANDIDATES = 8


class Anaphor(NamedTuple):
    """`kind` is the kind of entity that it must mean, if known. A description has a `noun`."""

    mention: Mention
    agreement: str
    kind: str = ""
    noun: str = ""


@dataclass
class Referent:
    """An entity, as far as the text has come."""

    first: Mention
    last: Mention
    count: int = 0
    last_subject: Mention | None = None
    n_subjects: int = 0
    gender: str = ""
    words: set[str] = field(default_factory=set)
    nouns: set[str] = field(default_factory=set)
    # How often "he" and "she" followed it before anyone else was named.
    followers: Counter[str] = field(default_factory=Counter)


class Discourse:
    def __init__(self, doc: Doc) -> None:
        strings = doc.vocab.strings
        words = [strings[key] for key in doc.to_array("LOWER").tolist()]
        self.openings = sentence_openings(doc)
        self.sentences = [*accumulate(i == opening for i, opening in enumerate(self.openings))]
        # Looking past either end of the text finds empty words.
        self.words = [*words, *[""] * 10]
        self.quoted = [*accumulate(words, _is_quoted, initial=False)]
        self.brackets = [*accumulate(words, _is_bracketed, initial=False)]
        # For each token, how many words of each sort come before it.
        self._totals: dict[str, list[int]] = {}
        self._referents: dict[Mention, Referent] = {}
        # For each kind, the referents from the least recent to the most, and the first of all.
        self._recent: dict[str, dict[Mention, Referent]] = {}
        self.topics: dict[str, Referent] = {}

    def add(self, mention: Mention) -> None:
        """Take in the next name of the text."""
        kind, root = mention.name.kind, mention.root()
        if kind == VALUE:
            return
        referent = self._referents.setdefault(root, Referent(mention, mention))
        if kind == PERSON and (latest := self._latest_person()):
            for gender in (MALE, FEMALE):
                latest.followers[gender] += self._count_after(latest, gender, mention.start)
        referent.last = mention
        referent.count += 1
        if self.is_subject(mention):
            referent.last_subject = mention
            referent.n_subjects += 1
        if kind == PERSON:
            hint = self._hint(mention) if referent.count == 1 else ""
            referent.gender = mention.name.gender or referent.gender or hint
        referent.words.update(mention.name.words)
        near = self.words[max(mention.start - 2, 0) : mention.start]
        if self.words[mention.end] in (",", "is", "was", "("):
            near += self.words[mention.end : mention.end + 10]
        referent.nouns.update(NOUN_KINDS.keys() & near)
        recent = self._recent.setdefault(referent.first.name.kind, {})
        recent.pop(root, None)
        recent[root] = referent
        self.topics.setdefault(referent.first.name.kind, referent)

    def has_kind(self, kind: str) -> bool:
        return kind in self._recent

    def candidates(self, anaphor: Anaphor) -> list[Referent]:
        """The latest referents that agree with it, latest first, and then the first of the text."""
        kinds = [anaphor.kind] if anaphor.kind else [k for k in self._recent if k != PERSON]
        found = [
            referent
            for kind in filter(self.has_kind, kinds)
            for referent in islice(reversed(self._recent[kind].values()), 2 * _MOST_CANDIDATES)
        ]
        found.sort(key=lambda referent: -referent.last.start)
        topics = [self.topics[kind] for kind in kinds if kind in self.topics]
        clash = OTHER_GENDER.get(anaphor.agreement)
        fitting = [each for each in found if each.gender != clash][:_MOST_CANDIDATES]
        fitting += [t for t in topics if t.gender != clash and all(t is not f for f in fitting)]
        return [each for each in fitting if not self._is_bound(anaphor.mention, each)]

    def _is_bound(self, anaphor: Mention, referent: Referent) -> bool:
        """In "Boris thanked him", it cannot be Boris."""
        last = referent.last
        is_object = self.words[anaphor.start] in ("him", "them") and last is referent.last_subject
        is_same_clause = is_object and not self.count("clause", last.end, anaphor.start)
        return is_same_clause or last.end > anaphor.start

    def _latest_person(self) -> Referent | None:
        return next(reversed(self._recent.get(PERSON, {}).values()), None)

    def followers(self, referent: Referent, gender: str, anaphor: Anaphor) -> int:
        if gender in OTHER_GENDER and referent is self._latest_person():
            pending = self._count_after(referent, gender, anaphor.mention.start)
            return referent.followers[gender] + pending
        return referent.followers[gender]

    def _count_after(self, referent: Referent, gender: str, end: int) -> int:
        last = referent.last
        return self.count(gender, last.end, end) if last is referent.last_subject else 0

    def count(self, sort: str, start: int, end: int) -> int:
        """Of a class's pronouns, of a kind's nouns, or of the words that part clauses."""
        if sort not in self._totals:
            is_wanted = map(_words_of(sort).__contains__, self.words)
            self._totals[sort] = [*accumulate(is_wanted, initial=0)]
        return max(self._totals[sort][end] - self._totals[sort][start], 0)

    def is_subject(self, mention: Mention) -> bool:
        after = self.words[mention.end]
        if mention.before in PREPOSITIONS - _CLAUSE_WORDS or after in POSSESSIVES:
            return False
        is_first = mention.start - self.openings[mention.start] <= 1 + bool(mention.title)
        is_inverted = mention.before in SPEECH_VERBS and self.words[mention.start - 2] in '",\u201d'
        return is_first or is_inverted or is_verb(after)

    def _hint(self, mention: Mention) -> str:
        """The gender of a first name that stands alone, or of a noun such as "wife" before it."""
        is_aside = mention.before == "," and self.words[mention.end] in (",", ".")
        noun = self.words[mention.start - 1 - is_aside]
        is_first_name = len(mention.name.words) == 1 and NAME_GENDERS.get(mention.name.words[0])
        return NOUN_GENDERS.get(noun) or (FEMALE if is_first_name == FEMALE else "")

    def opens_with_noun(self, anaphor: Anaphor, start: int, end: int) -> bool:
        """Whether the subject may be someone without a name: "A spokesman", "His father"."""
        first, *rest = self.words[start : min(start + 4, end)] or [""]
        if anaphor.kind != PERSON:
            return first in _DETERMINERS and FIRM_NOUNS.isdisjoint(rest)
        return first in _DETERMINERS and any(
            NOUN_KINDS.get(word) == PERSON
            and NOUN_GENDERS.get(word, anaphor.agreement) == anaphor.agreement
            for word in rest
        )


def is_verb(word: str) -> bool:
    return word in _VERBS or word.endswith("ed")


@cache
def _words_of(sort: str) -> frozenset[str]:
    forms = _CLAUSE_WORDS if sort == "clause" else FORMS.get(sort)
    return frozenset(forms or (noun for noun, kind in NOUN_KINDS.items() if kind == sort))


def _is_quoted(was_quoted: bool, word: str) -> bool:
    if word == '"':
        return not was_quoted
    return word == "\u201c" or (was_quoted and word != "\u201d" and "\n\n" not in word)


def _is_bracketed(was_bracketed: bool, word: str) -> bool:
    return word == "(" or (was_bracketed and word != ")")
