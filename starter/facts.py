"""The labels, and the form that all sources of labelled text share."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

Extent = tuple[int, int]

PERSON, ORG, DATE, NORP = ("PERSON",), ("ORG",), ("DATE",), ("NORP",)
GPE, PLACE = ("GPE",), ("GPE", "LOC", "FAC")

# Each label's types of head and of tail, the usual one first. labelled/guide.md defines them.
LABELS = {
    "works_for": (PERSON, ORG),
    "member_of": (PERSON + ORG + GPE, ORG + NORP),
    "has_title": (PERSON, ("TITLE",)),
    "official_of": (PERSON, (*GPE, "LOC", *NORP)),
    "succeeded": (PERSON, PERSON),
    "met_with": (PERSON, PERSON),
    "visited": (PERSON, PLACE),
    "nationality": (PERSON, NORP + GPE),
    "lives_in": (PERSON, PLACE),
    "born_in": (PERSON, PLACE + NORP),
    "died_in": (PERSON, PLACE),
    "born_on": (PERSON, DATE),
    "died_on": (PERSON, DATE),
    "educated_at": (PERSON, ORG),
    "child_of": (PERSON, PERSON),
    "spouse_of": (PERSON, PERSON),
    "sibling_of": (PERSON, PERSON),
    "headquartered_in": (ORG, PLACE + NORP),
    "founded_by": (ORG, PERSON + ORG),
    "founded_on": (ORG, DATE),
    "subsidiary_of": (ORG, ORG),
    "acquired": (ORG + PERSON, (*ORG, "PRODUCT")),
    "invests_in": (ORG + PERSON + GPE, ORG),
    "supplies": (ORG, ORG + GPE),
    "partner_of": (ORG, ORG),
    "competes_with": (ORG, ORG),
    "makes": (ORG, ("PRODUCT",)),
    "sued": (ORG + PERSON + GPE, ORG + PERSON + GPE),
    "located_in": (PLACE, PLACE + NORP),
}
SYMMETRIC = {"spouse_of", "sibling_of", "met_with", "partner_of", "competes_with"}


class Fact(NamedTuple):
    head: Extent
    label: str
    tail: Extent


@dataclass
class Passage:
    """Raw text. It has all of its `facts` for the `checked` labels."""

    text: str
    # Passages of one group are on one side of the split.
    group: str
    facts: list[Fact] = field(default_factory=list)
    checked: set[str] = field(default_factory=lambda: set(LABELS))
    # The type of each mention, if the source has them all.
    mentions: dict[Extent, str] | None = None

    def substitute(self, old: Extent, name: str, ending: str = "") -> Passage:
        """A copy with `name` in place of a mention, followed by the `ending`."""
        start, end = old

        def move(extent: Extent) -> Extent:
            if extent == old:
                return start, start + len(name)
            shift = (len(name + ending) - (end - start)) * (extent[0] >= end)
            return extent[0] + shift, extent[1] + shift

        return replace(
            self,
            text=self.text[:start] + name + ending + self.text[end:],
            facts=[Fact(move(each.head), each.label, move(each.tail)) for each in self.facts],
            mentions={move(extent): kind for extent, kind in (self.mentions or {}).items()},
        )


def overlap(first: Extent, second: Extent) -> int:
    return max(0, min(first[1], second[1]) - max(first[0], second[0]))
