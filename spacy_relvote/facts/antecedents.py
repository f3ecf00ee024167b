"""Resolving English pronouns and descriptions to named entities, where that is safe."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from spacy.tokens import Doc

from ..arrays.keys import Array
from .anaphors import FIRM_NOUNS, NOUN_GENDERS, NOUN_KINDS, PREPOSITIONS, head_noun
from .cues import read_cues
from .discourse import PLURAL, PRONOUN_CLASSES, THING, Anaphor, Discourse, Referent
from .mentions import Mention
from .names import NAMED_KINDS, ORGANIZATION, PERSON, VALUE
from .words import FEMALE, MALE, word_set

# What `python -m scripts.antecedents train` saves.
WEIGHTS = Path(__file__).with_name("antecedents.npz")
# The least probability at which a candidate is accepted.
THRESHOLD = 0.75

_LANGUAGES = "en", "xx"
_CONTRASTS = word_set("contrasts")
_AFTER_APPOSITION = PREPOSITIONS | {*",.;:()", "", "who", "that", "which", "whose", "based"}

type Choice = tuple[Anaphor, list[Referent]]


def resolve(doc: Doc, mentions: Sequence[Mention]) -> None:
    """`mentions` are in text order. What an id or a cluster has placed stays where it is."""
    if doc.lang_ not in _LANGUAGES or not any(map(_is_open, mentions)):
        return
    for first, second in pairwise(mentions):
        if first.is_name != second.is_name and 0 <= second.start - first.end <= 4:
            name, other = (first, second) if first.is_name else (second, first)
            if _is_open(other) and _is_attached(doc, name, other):
                name.join(other)
    discourse = Discourse(doc)
    for anaphor, candidates in find_choices(discourse, mentions):
        chances = _score(np.array(read_cues(discourse, anaphor, candidates), np.float32))[:-1]
        best = candidates[chances.argmax()]
        if chances.max() >= THRESHOLD and not _is_doubtful(discourse, anaphor, best, candidates):
            best.first.join(anaphor.mention)
        elif firm := _first_firm(discourse, anaphor, candidates):
            firm.first.join(anaphor.mention)


def find_choices(discourse: Discourse, mentions: Sequence[Mention]) -> Iterator[Choice]:
    """Each open anaphor with its candidates, as the discourse reaches it."""
    for mention in mentions:
        if mention.is_name:
            discourse.add(mention)
        elif (
            _is_open(mention)
            and (anaphor := _read_anaphor(mention, discourse))
            and (candidates := discourse.candidates(anaphor))
        ):
            yield anaphor, candidates


def _is_open(mention: Mention) -> bool:
    return not (mention.is_name or mention.parent or mention.marks) and bool(mention.text)


def _read_anaphor(mention: Mention, discourse: Discourse) -> Anaphor | None:
    """None for "I", "a firm", "his wife" and "the head of the firm", which no cue settles."""
    words, kind = mention.text.lower().split(), mention.name.kind
    if kind not in NAMED_KINDS and not discourse.has_kind(kind):
        kind = ""
    if agreement := PRONOUN_CLASSES.get(mention.text.lower()):
        if agreement in (MALE, FEMALE):
            return Anaphor(mention, agreement, PERSON)
        if agreement == PLURAL and kind not in ("", ORGANIZATION):
            return None
        wanted = ORGANIZATION if agreement == PLURAL else kind
        return None if kind == PERSON else Anaphor(mention, agreement, wanted)
    determiner, *_, noun = words if len(words) > 1 else (mention.before, *words)
    if (
        determiner not in ("the", "this")
        or noun not in NOUN_KINDS
        or len(words) > 4
        or noun != head_noun(mention.text.lower())
        or not _CONTRASTS.isdisjoint(words)
        or any(word.endswith(("'s", "\u2019s")) for word in words)
        or discourse.words[mention.end] in ("of", "that", "who", "which", "where", "whose")
    ):
        return None
    kind = kind if kind in NAMED_KINDS else NOUN_KINDS[noun]
    return Anaphor(mention, NOUN_GENDERS.get(noun, "" if kind == PERSON else THING), kind, noun)


def _is_attached(doc: Doc, name: Mention, other: Mention) -> bool:
    """As in "Chen, who", "Acme, a firm in Oslo", "Acme is a firm" and "his wife Mary"."""
    first, second = (name, other) if name.start < other.start else (other, name)
    between = [token.lower_ for token in doc[first.end : second.start] if not token.is_space]
    after = doc[second.end].lower_ if second.end < len(doc) else ""
    text, kind = other.text.lower(), name.name.kind
    if kind == VALUE or first.is_possessive:
        return False
    if text in ("who", "whom", "whose", "which"):
        # In "the son of Chen, who", it may be the son.
        agrees = text == "whose" or (kind == PERSON) == (text != "which")
        is_last = name.before not in ("of", "in", "at", "from", "and")
        return first is name and between in ([], [","]) and agrees and is_last
    noun = head_noun(text)
    if kind != NOUN_KINDS.get(noun, other.name.kind) or text in PRONOUN_CLASSES:
        return False
    if noun.endswith("s") and noun not in NOUN_KINDS:
        return False
    if first is other:
        is_closed = between == [","] and after in ("", ",", ".", ";", "(") and noun in NOUN_KINDS
        return noun == text.split()[-1] and (is_closed or (not between and noun in NOUN_KINDS))
    link, article, *_ = *between, *text.split(), ""
    if article not in ("a", "an", "the") or name.before in ("of", "and"):
        return False
    is_subject = name.before not in PREPOSITIONS
    return (link == "," and after in _AFTER_APPOSITION) or (link in ("is", "was") and is_subject)


def _is_doubtful(
    text: Discourse, anaphor: Anaphor, best: Referent, candidates: list[Referent]
) -> bool:
    """Cases that a reader finds unclear, and that the training texts avoid.

    "Anna met Maria. She left", "Anna has a sister. Her sister is a nurse. She left", and "Acme
    bought Bolt. The company is in Oslo".
    """
    if anaphor.kind != PERSON:
        if anaphor.noun in FIRM_NOUNS - best.nouns and _has_later_rival(text, best, candidates):
            return True
        return best.first.name.kind == ORGANIZATION and _follows_unnamed(text, best)
    opening = text.openings[anaphor.mention.start]
    earlier = text.openings[max(opening - 1, 0)]
    if best.last.end <= earlier:
        return text.opens_with_noun(anaphor, earlier, opening)
    return best.count == 1 and any(
        each.last.start == best.last.end + 1 <= opening for each in candidates
    )


def _has_later_rival(text: Discourse, best: Referent, candidates: list[Referent]) -> bool:
    """Whether the sentence that last mentions `best` goes on to another candidate."""
    start = best.last.start
    later = (each.last.start for each in candidates if each.last.start > start)
    return any(text.sentences[other] == text.sentences[start] for other in later)


def _first_firm(text: Discourse, anaphor: Anaphor, candidates: list[Referent]) -> Referent | None:
    """What "the firm" or "the agency" means, if the text's first organisation has no rival.

    The training texts have too few of these for the network to learn it.
    """
    mention, noun = anaphor.mention, anaphor.noun
    if noun not in FIRM_NOUNS or anaphor.kind != ORGANIZATION or mention.end - mention.start > 2:
        return None
    firm, here = text.topics[ORGANIZATION], text.sentences[mention.start]
    nouns = NOUN_KINDS.keys() & firm.words | firm.nouns
    is_other_body = any(NOUN_KINDS[each] == ORGANIZATION for each in nouns - FIRM_NOUNS)
    if (is_other_body and noun not in nouns) or _follows_unnamed(text, firm):
        return None
    rivals = [each for each in candidates if each is not firm]
    if firm.first.start < 2 and noun in nouns:
        # The text is about the firm: "Acme is a Norwegian company."
        subjects = [each.last_subject.start for each in rivals if each.last_subject]
        is_recent = any(here - text.sentences[each.last.start] <= 1 for each in rivals)
        return None if is_recent or max(subjects, default=0) > firm.last.start else firm
    is_near = here - text.sentences[firm.last.start] <= 3
    has_unnamed = text.count(ORGANIZATION, firm.last.end, mention.start) and noun not in nouns
    return firm if is_near and not rivals and not has_unnamed else None


def _follows_unnamed(text: Discourse, firm: Referent) -> bool:
    """Whether a noun for an organisation comes before any is named: a name may have been missed."""
    before = text.count(ORGANIZATION, 0, text.openings[firm.first.start])
    return firm is text.topics[ORGANIZATION] and before > 0


def _score(cues: Array) -> Array:
    """(candidates + 1, cues) -> the probability of each row."""
    weights = _load_weights()
    hidden = np.maximum(np.einsum("rc,hc->rh", cues, weights["hidden"]) + weights["bias"], 0)
    scores = (hidden * weights["output"]).sum(axis=1)
    chances = np.exp(scores - scores.max())
    return chances / chances.sum()


@cache
def _load_weights() -> dict[str, Array]:
    return dict(np.load(WEIGHTS))
