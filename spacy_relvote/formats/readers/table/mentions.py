"""From the arguments of a record to the mentions of its draft."""

from collections.abc import Hashable, Sequence
from itertools import product

from ...draft import Draft, Mention
from ...ends import squash
from ...names import find_name
from ...record import Extent
from .values import Argument

_NOT_FOUND = "its name is not in the text"
_UNKNOWN = "it has neither offsets nor a name"
_RESPELT = "the text spells its name with other letter case, spacing or punctuation"
_MOVED = "its offsets do not give its name, so it was found by name"
_RENAMED = "its name is not in the text, so its offsets decide"


class Mentions:
    """Adds each place in the text once, however many rows or triples name it."""

    def __init__(self, draft: Draft, counts_tokens: bool) -> None:
        self.draft, self.counts_tokens = draft, counts_tokens
        self._by_place: dict[tuple[object, ...], list[Mention]] = {}
        self._by_name: dict[str, list[Mention]] = {}
        self._found: dict[str, tuple[list[Extent], bool]] = {}
        self._keys: set[Hashable] = set()

    def add_all(self, arguments: Sequence[Argument]) -> list[list[Mention]]:
        """The mentions that each argument may be. Only a name can have several."""
        shift = self._find_shift(arguments)
        placed = [self._add_placed(each, shift) if each.is_placed else [] for each in arguments]
        return [own or self._add_named(each) for each, own in zip(arguments, placed, strict=True)]

    def expect(self, names: Sequence[str]) -> None:
        """Look for all the names at once, since `Oslo` in `Oslo Bank` is the last resort."""
        self._found = {name: find_name(self.draft.text, name) for name in dict.fromkeys(names)}
        extents = sorted(
            {each for found, _ in self._found.values() for each in found},
            key=lambda each: (each[0], -each[1]),
        )
        outer, reach = set(), 0
        for extent in extents:
            if extent[1] > reach:
                outer.add(extent)
                reach = extent[1]
        for name, (found, is_same) in self._found.items():
            self._found[name] = [each for each in found if each in outer] or found, is_same

    def _add_named(self, argument: Argument) -> list[Mention]:
        if not (name := argument.name):
            lost = Mention(argument.value or "?", [(0, 0)], None, loss=_UNKNOWN)
            return [self._add((_UNKNOWN, len(self._keys)), argument, lost)]
        if known := self._by_name.get(squash(name)):
            alike = [each for each in known if argument.type in (None, each.label)]
            if alike or (alike := [each for each in known if each.label is None]):
                return [self._with_type(each, argument.type) for each in alike]
        found, is_same = self._found.get(name) or find_name(self.draft.text, name)
        if not found:
            return [
                self._add(("lost", name), argument, Mention(name, [(0, 0)], None, loss=_NOT_FOUND))
            ]
        repair = None if is_same else _RESPELT
        return [self._add_exact(extent, argument, repair) for extent in found]

    def _add_placed(self, argument: Argument, shift: int) -> list[Mention]:
        draft, name = self.draft, argument.name
        if argument.indices is not None:
            extent = draft.word_extent(argument.indices[0], argument.indices[1] + 1)
            return [self._register(self._add_exact(extent, argument, None), name)]
        start, end = argument.start or 0, argument.end
        if end is None:
            origin = draft.word_extent(start, start + 1)[0] if self.counts_tokens else start
            return self._add_nearest(argument, origin, None)
        if self.counts_tokens:
            extents = [draft.word_extent(start, end + more) for more in (0, 1)]
        else:
            start, end = start + shift, end + shift
            extents = [(start, end), (start, end + 1)]
        readings = [draft.text[slice(*each)] if each[0] >= 0 else "" for each in extents]
        quotes = [each for each in readings if name and squash(each) == squash(name)]
        # A name beside tokens is often that of a knowledge base, and no reason to move.
        if name and not quotes and not self.counts_tokens:  # noqa: SIM102
            if moved := self._add_nearest(argument, start, _MOVED):
                return moved
        mention = Mention(name or f"{start}-{end}", [extents[0]], None, name=name)
        if self.counts_tokens:
            mention.words = start, end
        elif quotes:
            mention.quote = quotes[0]
            mention.repair = "its offsets count from before the text" if shift else None
        elif name:
            mention.repair = _RENAMED
        mention = self._add((self.counts_tokens, start, end), argument, mention)
        for each in quotes[:1] or [name or "", *readings]:
            self._register(mention, each)
        return [mention]

    def _add_nearest(self, argument: Argument, start: int, repair: str | None) -> list[Mention]:
        found, _ = find_name(self.draft.text, argument.name or "")
        if not found:
            return []
        extent = min(found, key=lambda each: abs(each[0] - start))
        repair = None if repair is None and extent[0] == start else _MOVED
        return [self._register(self._add_exact(extent, argument, repair), argument.name)]

    def _add_exact(self, extent: Extent, argument: Argument, repair: str | None) -> Mention:
        quote = self.draft.text[slice(*extent)]
        mention = Mention(quote, [extent], None, quote, repair=repair, is_exact=True)
        return self._add(("exact", *extent), argument, mention)

    def _add(self, place: tuple[object, ...], argument: Argument, mention: Mention) -> Mention:
        for known in (same_place := self._by_place.setdefault(place, [])):
            if argument.type is None or known.label in (None, argument.type):
                return self._with_type(known, argument.type)
        mention.key = str(mention.key)[:60]
        if mention.key in self._keys:
            mention.key = f"{mention.key} ({len(self._keys) + 1})"
        self._keys.add(mention.key)
        same_place.append(mention)
        self.draft.mentions.append(mention)
        return self._with_type(mention, argument.type)

    def _register(self, mention: Mention, name: str | None) -> Mention:
        known = self._by_name.setdefault(squash(name), []) if name else []
        if not any(each is mention for each in known):
            known.append(mention)
        return mention

    @staticmethod
    def _with_type(mention: Mention, type: str | None) -> Mention:
        mention.label = mention.label or type
        return mention

    def _find_shift(self, arguments: Sequence[Argument]) -> int:
        """The text may be a sentence of the document in which the offsets count."""
        named = [(a.name, a.start) for a in arguments if a.name and a.start is not None]
        text = self.draft.text

        def fits(shift: int) -> bool:
            return all(at + shift >= 0 and text.startswith(name, at + shift) for name, at in named)

        if self.counts_tokens or len(named) < 2 or fits(0):
            return 0
        name, start = named[0]
        return next(filter(fits, (each[0] - start for each in find_name(text, name)[0])), 0)


def order_pairs(heads: list[Mention], tails: list[Mention]) -> list[tuple[Mention, Mention]]:
    """Each pair of two mentions, the nearest first."""
    if len(heads) == len(tails) == 1:
        return [(heads[0], tails[0])]

    def distance(pair: tuple[Mention, Mention]) -> tuple[bool, int, bool]:
        head, tail = (each.parts[0] for each in pair)
        gap = max(head[0], tail[0]) - min(head[1], tail[1])
        return gap < 0, gap, head > tail

    return sorted((pair for pair in product(heads, tails) if pair[0] is not pair[1]), key=distance)
