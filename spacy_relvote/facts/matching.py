"""Joining the mentions whose names match. When in doubt, they stay apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from spacy.tokens import Doc

from .definitions import join_defined
from .mentions import MEANING, Mention, sentence_openings
from .names import NAMED_KINDS, ORGANIZATION, PERSON, Name
from .short_forms import acronym_letters, fits_organization, fits_person, initials
from .words import FEMALE, MALE, word_set

# A name is compared with at most so many others, which keeps the work linear.
_MOST_RIVALS = 50
_RELATIVES = word_set("relatives")
_LIFE_DATES = re.compile(r"\([^)]*(?:born|\d{4} ?[\u2013-])")


def join_names(doc: Doc, names: Sequence[Mention]) -> None:
    """`names` are in text order."""
    join_defined(doc, names)
    if _may_match(names):
        _Matcher(doc, names).run()


def _may_match(names: Sequence[Mention]) -> bool:
    """A quick test, which most sentences fail: a shared word, or the start of an acronym."""
    words, letters = [], []
    for mention in names:
        kind, own, _, _ = mention.name
        words += [(kind, word.removesuffix("s")) for word in own]
        if len(own) > 1 or not mention.text[1:].islower():
            letters.append((kind, own[0][:1]))
    return len({*words}) < len(words) or len({*letters}) < len(letters)


class _Matcher:
    """Takes the distinct names from the fullest down, so that each meets finished groups."""

    def __init__(self, doc: Doc, names: Sequence[Mention]) -> None:
        self.doc = doc
        self.uses: dict[Name, list[Mention]] = {}
        for mention in names:
            self.uses.setdefault(mention.name, []).append(mention)
        self.by_word: dict[str, list[Name]] = {}
        for name in self.uses:
            if name.kind in (PERSON, ORGANIZATION):
                for word in {*name.words}:
                    self.by_word.setdefault(word, []).append(name)
        # Names that are known to stand for several entities.
        self.contested: set[Name] = set()

    def run(self) -> None:
        for name in sorted(self.uses, key=_size, reverse=True):
            uses = self.uses[name]
            if len(uses) > 1 and _conflict(uses):
                self.contested.add(name)
                _join_all([use for use in uses if not use.root().marks])
            elif name.kind in NAMED_KINDS and (bearers := self._find_bearers(name)):
                self._attach(uses, bearers)
            else:
                _join_all(uses)

    def _find_bearers(self, name: Name) -> list[Name]:
        """The fuller names that this one may be short for."""
        first = self.uses[name][0]
        found = []
        if name.kind == PERSON:
            found = [each for each in self._rivals(name) if self._fits_person(name, each)]
        elif name.kind == ORGANIZATION:
            found = [each for each in self._rivals(name) if self._fits_organization(name, each)]
            plural = Name(ORGANIZATION, (f"{name.words[0]}s",))
            if len(name.words) == 1 and len(first.text) > 3 and plural in self.uses:
                found.append(plural)
        if len(name.words) <= 3 and (letters := acronym_letters(first.text)):
            is_defined = any(MEANING in use.root().marks for use in self.uses[name])
            found += () if is_defined else self._spell_out(letters, first)
        return found

    def _rivals(self, name: Name) -> Sequence[Name]:
        rivals = self.by_word[name.words[-1]]
        if len(rivals) > _MOST_RIVALS:
            rivals = self.by_word[name.words[0]]
        if not 1 < len(rivals) <= _MOST_RIVALS:
            return ()
        size = _size(name)
        return [each for each in rivals if each.kind == name.kind and _size(each) > size]

    def _fits_person(self, short: Name, full: Name) -> bool:
        if short.gender and not full.gender:
            other = short._replace(gender=MALE if short.gender == FEMALE else FEMALE)
            if other in self.uses:
                return False
        return fits_person(short, full)

    def _fits_organization(self, short: Name, full: Name) -> bool:
        """Unless just a legal form is left out, the full name must be in an earlier sentence."""
        if not fits_organization(short, full):
            return False
        first, introduction = self.uses[short][0], self.uses[full][0]
        return short.words == full.words or introduction.start < self._openings[first.start]

    def _spell_out(self, letters: str, first: Mention) -> Iterator[Name]:
        """Two letters fit too many names, so those need an organisation that came before them."""
        for name in self._by_initials.get((letters, first.name.kind), ())[:_MOST_RIVALS]:
            is_introduced = name.kind == ORGANIZATION and self.uses[name][0].start < first.start
            if _size(name) > _size(first.name) and (len(letters) > 2 or is_introduced):
                yield name

    def _attach(self, uses: list[Mention], bearers: list[Name]) -> None:
        """Join the uses of a name to its bearer, as far as it is clear who that is."""
        groups: dict[Mention, Mention] = {}
        for opening in sorted((self.uses[each][0] for each in bearers), key=lambda m: m.start):
            groups.setdefault(opening.root(), opening)
        first, *others = groups.values()
        clear = uses
        if not self.contested.isdisjoint(bearers) or (others and first.name.kind != PERSON):
            clear = []
        elif others:
            clear = self._find_clear(uses, first, others)
        _join_all(clear)
        if clear:
            first.join(clear[0])
        if len(clear) < len(uses):
            self.contested.add(uses[0].name)
            taken = {*clear}
            _join_all([use for use in uses if use not in taken])

    def _find_clear(
        self, uses: list[Mention], first: Mention, others: list[Mention]
    ) -> list[Mention]:
        """A shared name means its first bearer until a second one is mentioned.

        It goes on doing so if the text is about the first, and names the others in passing.
        """
        if len(uses[0].name.words) == 1 and all(len(self.uses[m.name]) == 1 for m in others):
            again = [uses[0], *self.uses[first.name][1:2]]
            is_settled = any(first.start < each.start < others[0].start for each in again)
            if _opens_biography(first) or (is_settled and all(map(_is_relative, others))):
                return uses
        return [use for use in uses if first.start < use.start < others[0].start]

    @cached_property
    def _by_initials(self) -> dict[tuple[str, str], list[Name]]:
        found = defaultdict(list)
        for name in self.uses:
            if len(name.words) > 1 and name.kind in NAMED_KINDS:
                for letters in initials(name):
                    found[letters, name.kind].append(name)
        return found

    @cached_property
    def _openings(self) -> list[int]:
        return sentence_openings(self.doc)


def _opens_biography(mention: Mention) -> bool:
    return mention.start < 3 and bool(_LIFE_DATES.match(mention.span.doc[mention.end :][:20].text))


def _is_relative(mention: Mention) -> bool:
    before = mention.span.doc[max(mention.start - 6, 0) : mention.start]
    return any(token.lower_ in _RELATIVES for token in before)


def _size(name: Name) -> tuple[int, ...]:
    return len(name.words), sum(map(len, name.words)), bool(name.suffix), bool(name.gender)


def _conflict(mentions: Sequence[Mention]) -> bool:
    marks = {item for mention in mentions for item in mention.root().marks.items()}
    return len(marks) > len(dict(marks))


def _join_all(mentions: Sequence[Mention]) -> None:
    for mention in mentions[1:]:
        mentions[0].join(mention)
