"""The labels, and the form that all sources of training text share."""

from dataclasses import dataclass, field
from typing import NamedTuple

Extent = tuple[int, int]

# The entity types that can stand for each kind of argument. Recognisers often confuse the names of
# people, firms and places, and the relation is still right.
_PERSON = {"PERSON", "ORG", "GPE"}
_ORGANISATION = {"ORG", "PERSON", "GPE", "FAC", "PRODUCT", "WORK_OF_ART"}
_PLACE = {"GPE", "LOC", "FAC", "ORG", "PERSON"}
_DATE = {"DATE"}

# Each label's types of head and of tail.
LABELS = {
    "works_for": (_PERSON, _ORGANISATION),
    "founded_by": (_ORGANISATION, _PERSON),
    "founded_on": (_ORGANISATION, _DATE),
    "headquartered_in": (_ORGANISATION, _PLACE),
    "subsidiary_of": (_ORGANISATION, _ORGANISATION),
    "located_in": (_PLACE, _PLACE),
    "born_in": (_PERSON, _PLACE),
    "born_on": (_PERSON, _DATE),
    "died_on": (_PERSON, _DATE),
    "lives_in": (_PERSON, _PLACE),
    "nationality": (_PERSON, {"NORP", "GPE", "LANGUAGE"}),
    "educated_at": (_PERSON, _ORGANISATION),
    "child_of": (_PERSON, _PERSON),
    "spouse_of": (_PERSON, _PERSON),
}
SYMMETRIC = "spouse_of"


class Fact(NamedTuple):
    head: Extent
    label: str
    tail: Extent


@dataclass
class Passage:
    """Raw text. It has all of its `facts` for the `checked` labels, but on the `unjudged` pairs."""

    text: str
    # Passages of one group are on one side of the split. Those of none are for training.
    group: str
    facts: list[Fact] = field(default_factory=list)
    checked: set[str] = field(default_factory=lambda: set(LABELS))
    unjudged: list[tuple[Extent, Extent]] = field(default_factory=list)
