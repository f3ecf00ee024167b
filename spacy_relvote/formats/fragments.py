"""A discontinuous mention becomes one span, which must not be another mention's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from .draft import Mention
from .offsets import reads_as_quoted
from .record import Extent


def has_gap(text: str, parts: Sequence[Extent]) -> bool:
    return any(text[end:start].strip() for (_, end), (start, _) in pairwise(sorted(parts)))


def separate(text: str, mentions: list[Mention]) -> list[Mention]:
    """Cut "Alder … mills" to "Alder" where "Alder and Birch mills" is a mention too."""
    broken = {n for n, each in enumerate(mentions) if each.parts[1:] and has_gap(text, each.parts)}
    if not broken:
        return mentions
    # For each extent, the fragments that it stands for. There are none if it is continuous.
    taken: dict[Extent, list[Extent]] = {
        _extent(each.parts): [] for n, each in enumerate(mentions) if n not in broken
    }
    mentions = list(mentions)
    for number in sorted(broken, key=lambda n: (-_size(mentions[n].parts), n)):
        parts = sorted((mention := mentions[number]).parts)
        options = [parts[:n] for n in range(len(parts), 0, -1)]
        options += [parts[n:] for n in range(1, len(parts))]
        kept = next((each for each in options if taken.get(_extent(each), parts) == parts), parts)
        taken.setdefault(_extent(kept), parts)
        if kept != parts and reads_as_quoted(text, mention):
            repair = "it was cut to a fragment, as another span has its whole extent"
            mentions[number] = replace(mention, parts=[_extent(kept)], quote=None, repair=repair)
    return mentions


def _extent(parts: Sequence[Extent]) -> Extent:
    return min(start for start, _ in parts), max(end for _, end in parts)


def _size(parts: Sequence[Extent]) -> int:
    return sum(end - start for start, end in parts)
