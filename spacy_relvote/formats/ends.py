"""Finding out whether the end of a span is its last position, or the one after it.

A span's own text settles it. For the other spans, the file is read both ways, and each span that
makes sense in only one is a vote for it.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

from .draft import EXCLUSIVE, INCLUSIVE, Draft, Mention
from .offsets import compose, is_whole
from .record import Extent
from .settings import Ambiguity

_N_SPANS_SAMPLED = 5000
# Among this many spans, some have one token, and so with inclusive ends start where they end.
_N_SPANS_FOR_ONE_TOKEN = 30
_N_VOTES_AGAINST_STATED = 10
_CLOSING = frozenset(",;:!?\uff0c\u3002\u3001\uff1b\uff1a\uff01\uff1f")
_OTHER = {EXCLUSIVE: INCLUSIVE, INCLUSIVE: EXCLUSIVE}


@dataclass
class Votes:
    """A span is `proof` of one reading if the other is impossible, and a `hint` if it is odd."""

    n_spans: int = 0
    proofs: Counter[str] = field(default_factory=Counter)
    hints: Counter[str] = field(default_factory=Counter)
    # The spans that cut a word either way.
    n_misfits: int = 0
    n_two_tokens: int = 0
    examples: dict[str | None, tuple[str, str]] = field(default_factory=dict)
    counts_tokens: bool = False
    is_stated: bool = False

    @classmethod
    def of(cls, drafts: Iterable[Draft]) -> Votes:
        votes = cls()
        spans = ((draft, each) for draft in map(_as_counted, drafts) for each in draft.mentions)
        for draft, mention in islice(spans, _N_SPANS_SAMPLED):
            if _is_open(draft, mention):
                votes._add(draft, mention)
        return votes

    def choose(self, usual: str | None) -> str:
        """`usual` is the format's own rule, if it has one."""
        votes = self.proofs + self.hints
        if usual is None:
            for ends, other in _OTHER.items():
                if self.proofs[ends] > 10 * self.proofs[other] and self.counts_tokens:
                    return ends
                is_clear = votes[ends] > 4 * votes[other] or (votes[other] == 1 and votes[ends] > 2)
                if is_clear and votes[ends] > self.n_misfits:
                    return ends
            raise self._doubt(None, "the file does not show whether its ends are inclusive")
        other = _OTHER[usual]
        if self.is_stated and votes[other] < _N_VOTES_AGAINST_STATED:
            return usual
        if self.counts_tokens:
            if self.proofs[usual] and self.proofs[usual] >= self.proofs[other]:
                return usual
            if self.proofs[other] >= max(2, 10 * self.proofs[usual], self.n_spans / 20):
                return other
            has_no_single = usual == INCLUSIVE and self.n_two_tokens >= _N_SPANS_FOR_ONE_TOKEN
            is_doubtful = votes[other] > max(1, votes[usual]) or (
                has_no_single and not votes[usual]
            )
        else:
            against = votes[usual] + self.n_misfits
            if votes[other] >= max(2, 10 * against, self.n_spans / 10):
                return other
            is_common = votes[other] >= max(3, against / 3)
            is_doubtful = (is_common or votes[other] > against) and votes[
                other
            ] >= self.n_spans / 10
        if is_doubtful:
            copy = ", as in Hugging Face's copy of TACRED" * (usual == INCLUSIVE)
            raise self._doubt(other, f"the ends of the spans may be {other}{copy}")
        return usual

    def _doubt(self, ends: str | None, cause: str) -> Ambiguity:
        without, with_end = self.examples.get(ends) or self.examples.get(None, ("", ""))
        return Ambiguity(
            f"{cause}. Add --ends exclusive if a span such as {without!r} is right, or --ends "
            f"inclusive if it should be {with_end!r}"
        )

    def _add(self, draft: Draft, mention: Mention) -> None:
        self.n_spans += 1
        self.is_stated |= draft.states_ends
        self.counts_tokens |= mention.words is not None
        extents = {ends: _extent(draft, mention, ends) for ends in _OTHER}
        possible = [ends for ends, (a, b) in extents.items() if 0 <= a < b <= len(draft.text)]
        if vote := _as_quoted(draft, mention) or (possible[0] if len(possible) == 1 else None):
            self.proofs[vote] += 1
        elif possible and mention.words is not None:
            self.n_two_tokens += mention.words[1] == mention.words[0] + 1
            vote = _by_capitals(draft, *mention.words)
            self.hints.update([vote] if vote else [])
        elif possible:
            whole = [ends for ends, extent in extents.items() if is_whole(draft.text, *extent)]
            is_closed = draft.text[extents[INCLUSIVE][1] - 1] in _CLOSING
            self.n_misfits += not whole
            vote = whole[0] if len(whole) == 1 or (whole and is_closed) else None
            self.hints.update([vote] if vote else [])
        without, with_end = (draft.text[slice(*each)][:80] for each in extents.values())
        for key in (vote, None):
            self.examples.setdefault(key, (without, with_end))


def settle_ends(draft: Draft, given: str | None, choose: Callable[[str | None], str]) -> Draft:
    """The draft with exclusive ends, in characters. `given` is what `--ends` says.

    `choose` is `Votes.choose` for the whole file.
    """
    mentions, is_changed = [], False
    for mention in draft.mentions:
        if _is_open(draft, mention):
            ends = given or _as_quoted(draft, mention)
            if ends is None:
                # A quote that is elsewhere will be looked for, and no end can mislead.
                ends = (draft.ends or EXCLUSIVE) if mention.quote else choose(draft.ends)
            if ends == INCLUSIVE or ends != (draft.ends or ends):
                mention, is_changed = _with_ends(draft, mention, ends), True
        mentions.append(mention)
    return replace(draft, mentions=mentions) if is_changed else draft


def _as_counted(draft: Draft) -> Draft:
    """An editor may have decomposed the accents after the offsets were counted."""
    if draft.offsets == "exact" or len(text := compose(draft.text)) == len(draft.text):
        return draft

    def n_whole(text: str) -> int:
        extents = (each.parts[0] for each in draft.mentions if each.parts)
        return sum(is_whole(text, a, b) or is_whole(text, a, b + 1) for a, b in extents)

    return replace(draft, text=text) if n_whole(text) >= n_whole(draft.text) else draft


def _with_ends(draft: Draft, mention: Mention, ends: str) -> Mention:
    repair = mention.repair
    if ends != (draft.ends or EXCLUSIVE):
        repair = f"its end is {ends}, and was moved by one"
    head = mention.head
    if head is not None and ends == INCLUSIVE:
        head = head[0], head[1] + 1
    return replace(mention, parts=[_extent(draft, mention, ends)], head=head, repair=repair)


def _is_open(draft: Draft, mention: Mention) -> bool:
    if mention.is_exact or mention.loss is not None or len(mention.parts) != 1:
        return False
    return mention.words is not None or draft.offsets != "exact"


def _extent(draft: Draft, mention: Mention, ends: str) -> Extent:
    start, end = mention.words or mention.parts[0]
    end += ends == INCLUSIVE
    return (start, end) if mention.words is None else draft.word_extent(start, end)


def _as_quoted(draft: Draft, mention: Mention) -> str | None:
    """The reading under which the span is what the file says it is."""
    if not (quote := mention.name or mention.quote):
        return None
    normalise = squash if mention.name else compose
    quote = normalise(quote)
    for ends in _OTHER:
        if normalise(draft.text[slice(*_extent(draft, mention, ends))]) == quote:
            return ends
    return None


def squash(text: str) -> str:
    """What a name shares with its tokens, however they were joined."""
    return "".join(compose(text).casefold().replace("_", "").split())


def _by_capitals(draft: Draft, start: int, end: int) -> str | None:
    """A name that starts with a capital tends to end with one, and none ends with a comma."""
    first, before, last = (
        draft.text[slice(*draft.word_extent(n, n + 1))] for n in (start, end - 1, end)
    )
    if last == "." or last in _CLOSING:
        return EXCLUSIVE
    if not first[:1].isupper():
        return None
    return INCLUSIVE if last[:1].isupper() else EXCLUSIVE if before[:1].isupper() else None
