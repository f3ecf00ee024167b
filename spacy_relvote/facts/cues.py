"""The inputs of the network that picks an anaphor's entity. A change needs new weights."""

from math import log1p

from .anaphors import FIRM_NOUNS, NOUN_KINDS, POSSESSIVES, PREPOSITIONS
from .discourse import (
    FORMS,
    OTHER_GENDER,
    PLURAL,
    SPEECH_VERBS,
    THING,
    Anaphor,
    Discourse,
    Referent,
    is_verb,
)
from .mentions import Mention
from .names import ORGANIZATION, PERSON, PLACE
from .words import word_set

_RELATIVES = word_set("relatives")


def read_cues(text: Discourse, anaphor: Anaphor, candidates: list[Referent]) -> list[list[float]]:
    """A row for each candidate, and a last one for "none of them"."""
    own = _anaphor_cues(text, anaphor, candidates)
    subject = max((each.last_subject.start for each in candidates if each.last_subject), default=-1)
    total = sum(each.count for each in candidates)
    rows = [
        [
            *own,
            *_one_hot(rank, (0, 1, 2)),
            each.count / total,
            each.last_subject is not None and each.last_subject.start == subject,
            *_referent_cues(text, anaphor, each),
            *_mention_cues(text, anaphor, each.last),
        ]
        for rank, each in enumerate(candidates)
    ]
    return [*rows, own + [0.0] * (len(rows[0]) - len(own))]


def _anaphor_cues(text: Discourse, anaphor: Anaphor, candidates: list[Referent]) -> list[float]:
    start, end, words = anaphor.mention.start, anaphor.mention.end, text.words
    opening, noun = text.openings[start], anaphor.noun
    earlier = text.openings[max(opening - 1, 0)]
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
        words[start - 1] in SPEECH_VERBS or words[start - 1] == "that",
        words[start - 1] in PREPOSITIONS,
        words[end] in SPEECH_VERBS,
        is_verb(words[end]),
        text.quoted[start],
        log1p(len(candidates)),
        len(candidates) == 1,
        words[start] == "it" and not {"to", "that"}.isdisjoint(words[end : end + 6]),
        log1p(text.count(anaphor.agreement, opening, start)),
        log1p(text.count(anaphor.agreement, earlier, opening)),
        text.opens_with_noun(anaphor, opening, start),
        text.opens_with_noun(anaphor, earlier, opening),
    ]


def _referent_cues(text: Discourse, anaphor: Anaphor, referent: Referent) -> list[float]:
    first, subject, noun = referent.first, referent.last_subject, anaphor.noun
    here = text.sentences[anaphor.mention.start]
    gap = here - text.sentences[subject.start] if subject else -1
    return [
        1.0,
        log1p(referent.count),
        log1p(referent.n_subjects),
        *_one_hot(gap, (-1, 0, 1, 2, 4)),
        referent is text.topics[first.name.kind],
        first.start < 4,
        first.name.kind == ORGANIZATION,
        first.name.kind == PLACE,
        referent.gender == anaphor.agreement,
        log1p(text.followers(referent, anaphor.agreement, anaphor)),
        log1p(text.followers(referent, OTHER_GENDER.get(anaphor.agreement, ""), anaphor)),
        len(referent.words) > 1,
        first.name.kind == ORGANIZATION and bool(first.name.suffix),
        first.name.words[-1].endswith("s"),
        noun in referent.words,
        noun in referent.nouns,
        bool(noun) and not NOUN_KINDS.keys().isdisjoint(referent.words - {noun}),
    ]


def _mention_cues(text: Discourse, anaphor: Anaphor, last: Mention) -> list[float]:
    start, words = anaphor.mention.start, text.words
    before, after, opening = last.before, words[last.end], text.openings[last.start]
    other = OTHER_GENDER.get(anaphor.agreement, "")
    return [
        *_one_hot(text.sentences[start] - text.sentences[last.start], (0, 1, 2, 5)),
        log1p(start - last.end) / 3,
        last.start == opening,
        last.start - opening < 2 and text.openings[start - 1] == opening < text.openings[start],
        log1p(last.start - opening) / 2,
        text.is_subject(last),
        before in PREPOSITIONS,
        before == "of",
        before == ",",
        before == "and",
        before in SPEECH_VERBS,
        is_verb(before),
        not _RELATIVES.isdisjoint(words[max(last.start - 3, 0) : last.start]),
        after == "and",
        after == ",",
        after == ".",
        after in POSSESSIVES or last.is_possessive,
        after in SPEECH_VERBS,
        is_verb(after),
        "who" in words[last.end : last.end + 2],
        text.brackets[last.start] and not text.brackets[start],
        text.quoted[last.start] != text.quoted[start],
        not text.count("clause", last.end, start),
        min(text.count(anaphor.agreement, opening, last.start), 1),
        log1p(text.count(anaphor.agreement, last.end, start)),
        log1p(text.count(other, last.end, start)) if other else 0,
        log1p(text.count(anaphor.kind or ORGANIZATION, last.end, start)),
    ]


def _one_hot(value: int, limits: tuple[int, ...]) -> list[float]:
    """Marks the first limit that the value does not pass; past the last, none."""
    reached = next((limit for limit in limits if value <= limit), None)
    return [limit == reached for limit in limits]
