"""What a text has said so far, as the cues that tell which entity a pronoun means.

The cues come from words and sentence ends alone, so they need no tagger or parser.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, islice
from math import log1p
from typing import NamedTuple

from spacy.tokens import Doc

from .anaphors import FIRM_NOUNS, NOUN_GENDERS, NOUN_KINDS, PREPOSITIONS
from .mentions import Mention
from .names import NAME_GENDERS, ORGANIZATION, PERSON, PLACE, VALUE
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

_RELATIVES = word_set("relatives")
_SPEECH = word_set("speech_verbs")
_VERBS = word_set("verbs") | _SPEECH
_DETERMINERS = word_set("determiners")
_CLAUSE_WORDS = word_set("clause_words")
_POSSESSIVES = {"'s", "\u2019s", "'", "\u2019"}
_OTHER = {MALE: FEMALE, FEMALE: MALE}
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
        if doc.has_annotation("SENT_START"):
            opens = (doc.to_array("SENT_START") == 1).tolist()
        else:
            opens = [word in ".!?" or "\n\n" in word for word in [".", *words[:-1]]]
        self.sentences = [*accumulate(opens)]
        self.openings = [*accumulate((i * is_open for i, is_open in enumerate(opens)), max)]
        # Looking past either end of the text finds empty words.
        self.words = [*words, *[""] * 10]
        self.quoted = [*accumulate(words, _is_quoted, initial=False)]
        self.brackets = [*accumulate(words, _is_bracketed, initial=False)]
        # For each token, how many words of each sort come before it.
        self._totals: dict[str, list[int]] = {}
        self._referents: dict[Mention, Referent] = {}
        # For each kind, the referents from the least recent to the most, and the first of all.
        self._recent: dict[str, dict[Mention, Referent]] = {}
        self._topics: dict[str, Referent] = {}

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
        if self._is_subject(mention):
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
        self._topics.setdefault(referent.first.name.kind, referent)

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
        topics = [self._topics[kind] for kind in kinds if kind in self._topics]
        clash = _OTHER.get(anaphor.agreement)
        fitting = [each for each in found if each.gender != clash][:_MOST_CANDIDATES]
        fitting += [t for t in topics if t.gender != clash and all(t is not f for f in fitting)]
        return [each for each in fitting if not self._is_bound(anaphor.mention, each)]

    def _is_bound(self, anaphor: Mention, referent: Referent) -> bool:
        """In "Boris thanked him", it cannot be Boris."""
        last = referent.last
        is_object = self.words[anaphor.start] in ("him", "them") and last is referent.last_subject
        is_same_clause = is_object and not self._count("clause", last.end, anaphor.start)
        return is_same_clause or last.end > anaphor.start

    def cues(self, anaphor: Anaphor, candidates: list[Referent]) -> list[list[float]]:
        """A row for each candidate, and a last one for "none of them"."""
        own = self._anaphor_cues(anaphor, candidates)
        subject = max(
            (each.last_subject.start for each in candidates if each.last_subject), default=-1
        )
        total = sum(each.count for each in candidates)
        rows = [
            [
                *own,
                *_one_hot(rank, (0, 1, 2)),
                each.count / total,
                each.last_subject is not None and each.last_subject.start == subject,
                *self._referent_cues(anaphor, each),
                *self._mention_cues(anaphor, each.last),
            ]
            for rank, each in enumerate(candidates)
        ]
        return [*rows, own + [0.0] * (len(rows[0]) - len(own))]

    def is_doubtful(self, anaphor: Anaphor, best: Referent, candidates: list[Referent]) -> bool:
        """Two cases that a reader finds unclear, and that the training texts avoid.

        "Anna met Maria. She left" and "Anna has a sister. Her sister is a nurse. She left".
        """
        if anaphor.kind != PERSON:
            return False
        opening = self.openings[anaphor.mention.start]
        earlier = self.openings[max(opening - 1, 0)]
        if best.last.end <= earlier:
            return self._opens_with_noun(anaphor, earlier, opening)
        return best.count == 1 and any(
            each.last.start == best.last.end + 1 <= opening for each in candidates
        )

    def only_firm(self, anaphor: Anaphor, candidates: list[Referent]) -> Referent | None:
        """What "the firm" or "the agency" means, if the last few sentences name just one body."""
        if anaphor.noun not in FIRM_NOUNS or anaphor.kind != ORGANIZATION:
            return None
        here = self.sentences[anaphor.mention.start]
        near = [each for each in candidates if here - self.sentences[each.last.start] <= 3]
        if len(near) != 1 or anaphor.mention.end - anaphor.mention.start > 2:
            return None
        (firm,) = near
        nouns = (NOUN_KINDS.keys() & firm.words | firm.nouns) - FIRM_NOUNS
        is_other_body = any(NOUN_KINDS[noun] == ORGANIZATION for noun in nouns)
        is_unnamed = self._count(ORGANIZATION, firm.last.end, anaphor.mention.start)
        is_unnamed = is_unnamed and anaphor.noun not in firm.nouns
        return None if is_other_body or is_unnamed else firm

    def _anaphor_cues(self, anaphor: Anaphor, candidates: list[Referent]) -> list[float]:
        start, end, words = anaphor.mention.start, anaphor.mention.end, self.words
        opening, noun = self.openings[start], anaphor.noun
        earlier = self.openings[max(opening - 1, 0)]
        forms = () if noun else FORMS[anaphor.agreement]
        return [
            anaphor.kind == PERSON,
            anaphor.kind == ORGANIZATION,
            anaphor.kind == PLACE,
            anaphor.agreement == THING and not noun,
            anaphor.agreement == PLURAL,
            *([words[start] == form for form in forms] or [0] * 4),
            bool(noun),
            noun in FIRM_NOUNS,
            noun in _RELATIVES,
            end - start > 2,
            start == opening,
            words[opening] in PREPOSITIONS and start - opening < 4,
            words[start - 1] in ("and", "but"),
            words[start - 1] in _SPEECH or words[start - 1] == "that",
            words[start - 1] in PREPOSITIONS,
            words[end] in _SPEECH,
            _is_verb(words[end]),
            self.quoted[start],
            log1p(len(candidates)),
            len(candidates) == 1,
            words[start] == "it" and not {"to", "that"}.isdisjoint(words[end : end + 6]),
            log1p(self._count(anaphor.agreement, opening, start)),
            log1p(self._count(anaphor.agreement, earlier, opening)),
            self._opens_with_noun(anaphor, opening, start),
            self._opens_with_noun(anaphor, earlier, opening),
        ]

    def _referent_cues(self, anaphor: Anaphor, referent: Referent) -> list[float]:
        first, subject, noun = referent.first, referent.last_subject, anaphor.noun
        here = self.sentences[anaphor.mention.start]
        gap = here - self.sentences[subject.start] if subject else -1
        return [
            1.0,
            log1p(referent.count),
            log1p(referent.n_subjects),
            *_one_hot(gap, (-1, 0, 1, 2, 4)),
            referent is self._topics[first.name.kind],
            first.start < 4,
            first.name.kind == ORGANIZATION,
            first.name.kind == PLACE,
            referent.gender == anaphor.agreement,
            log1p(self._followers(referent, anaphor.agreement, anaphor)),
            log1p(self._followers(referent, _OTHER.get(anaphor.agreement, ""), anaphor)),
            len(referent.words) > 1,
            first.name.kind == ORGANIZATION and bool(first.name.suffix),
            first.name.words[-1].endswith("s"),
            noun in referent.words,
            noun in referent.nouns,
            bool(noun) and not NOUN_KINDS.keys().isdisjoint(referent.words - {noun}),
        ]

    def _mention_cues(self, anaphor: Anaphor, last: Mention) -> list[float]:
        start, words = anaphor.mention.start, self.words
        before, after, opening = last.before, words[last.end], self.openings[last.start]
        other = _OTHER.get(anaphor.agreement, "")
        return [
            *_one_hot(self.sentences[start] - self.sentences[last.start], (0, 1, 2, 5)),
            log1p(start - last.end) / 3,
            last.start == opening,
            last.start - opening < 2 and self.openings[start - 1] == opening < self.openings[start],
            log1p(last.start - opening) / 2,
            self._is_subject(last),
            before in PREPOSITIONS,
            before == "of",
            before == ",",
            before == "and",
            before in _SPEECH,
            _is_verb(before),
            not _RELATIVES.isdisjoint(words[max(last.start - 3, 0) : last.start]),
            after == "and",
            after == ",",
            after == ".",
            after in _POSSESSIVES or last.is_possessive,
            after in _SPEECH,
            _is_verb(after),
            "who" in words[last.end : last.end + 2],
            self.brackets[last.start] and not self.brackets[start],
            self.quoted[last.start] != self.quoted[start],
            not self._count("clause", last.end, start),
            min(self._count(anaphor.agreement, opening, last.start), 1),
            log1p(self._count(anaphor.agreement, last.end, start)),
            log1p(self._count(other, last.end, start)) if other else 0,
            log1p(self._count(anaphor.kind or ORGANIZATION, last.end, start)),
        ]

    def _latest_person(self) -> Referent | None:
        return next(reversed(self._recent.get(PERSON, {}).values()), None)

    def _followers(self, referent: Referent, gender: str, anaphor: Anaphor) -> int:
        if gender in _OTHER and referent is self._latest_person():
            pending = self._count_after(referent, gender, anaphor.mention.start)
            return referent.followers[gender] + pending
        return referent.followers[gender]

    def _count_after(self, referent: Referent, gender: str, end: int) -> int:
        last = referent.last
        return self._count(gender, last.end, end) if last is referent.last_subject else 0

    def _count(self, sort: str, start: int, end: int) -> int:
        """Of a class's pronouns, of a kind's nouns, or of the words that part clauses."""
        if sort not in self._totals:
            wanted = _CLAUSE_WORDS if sort == "clause" else FORMS.get(sort)
            wanted = wanted or {noun for noun, kind in NOUN_KINDS.items() if kind == sort}
            self._totals[sort] = [*accumulate((w in wanted for w in self.words), initial=0)]
        return max(self._totals[sort][end] - self._totals[sort][start], 0)

    def _is_subject(self, mention: Mention) -> bool:
        after = self.words[mention.end]
        if mention.before in PREPOSITIONS - _CLAUSE_WORDS or after in _POSSESSIVES:
            return False
        is_first = mention.start - self.openings[mention.start] <= 1 + bool(mention.title)
        is_inverted = mention.before in _SPEECH and self.words[mention.start - 2] in '",\u201d'
        return is_first or is_inverted or _is_verb(after)

    def _hint(self, mention: Mention) -> str:
        """The gender of a first name that stands alone, or of a noun such as "wife" before it."""
        is_aside = mention.before == "," and self.words[mention.end] in (",", ".")
        noun = self.words[mention.start - 1 - is_aside]
        is_first_name = len(mention.name.words) == 1 and NAME_GENDERS.get(mention.name.words[0])
        return NOUN_GENDERS.get(noun) or (FEMALE if is_first_name == FEMALE else "")

    def _opens_with_noun(self, anaphor: Anaphor, start: int, end: int) -> bool:
        """Whether the subject may be someone without a name: "A spokesman", "His father"."""
        first, *rest = self.words[start : min(start + 4, end)] or [""]
        if anaphor.kind != PERSON:
            return first in _DETERMINERS and FIRM_NOUNS.isdisjoint(rest)
        return first in _DETERMINERS and any(
            NOUN_KINDS.get(word) == PERSON
            and NOUN_GENDERS.get(word, anaphor.agreement) == anaphor.agreement
            for word in rest
        )


def _is_verb(word: str) -> bool:
    return word in _VERBS or word.endswith("ed")


def _is_quoted(was_quoted: bool, word: str) -> bool:
    if word == '"':
        return not was_quoted
    return word == "\u201c" or (was_quoted and word != "\u201d" and "\n\n" not in word)


def _is_bracketed(was_bracketed: bool, word: str) -> bool:
    return word == "(" or (was_bracketed and word != ")")


def _one_hot(value: int, limits: tuple[int, ...]) -> list[float]:
    """Marks the first limit that the value does not pass; past the last, none."""
    reached = next((limit for limit in limits if value <= limit), None)
    return [limit == reached for limit in limits]
