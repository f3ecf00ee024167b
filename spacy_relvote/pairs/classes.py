"""Numbering the classes of a pair: no relation, each label in each direction, and label sets."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..arrays.keys import Array
from ..errors import RelvoteError

FORWARD, SYMMETRIC, BACKWARD = 1, 0, -1

# In a target, marks a class that takes no part in the softmax.
EXCLUDED = -1.0


class Link(NamedTuple):
    """One relation on a pair. `FORWARD` runs from the pair's first argument to its second."""

    label: str
    direction: int


class Classes:
    """A list of classes, each a set of links. Class 0 is the empty set: no relation."""

    def __init__(self, data: Iterable[Iterable[Iterable[Any]]]) -> None:
        self.links = [tuple(sorted(Link(*link) for link in links)) for links in data]
        self._numbers = {frozenset(links): i for i, links in enumerate(self.links)}
        every_link = {link for links in self.links for link in links}
        self.labels = tuple(sorted({link.label for link in every_link}))
        self.symmetric = frozenset(label for label, way in every_link if way == SYMMETRIC)
        self.distinct_links = sorted(every_link)
        self.label_numbers = np.array([self.labels.index(k.label) for k in self.distinct_links])
        self.is_backward = np.array([k.direction == BACKWARD for k in self.distinct_links])
        # For each class, the one with its directions reversed, if there is one.
        reversals = (frozenset(Link(k, -way) for k, way in links) for links in self.links)
        self.opposites = np.array([self._numbers.get(links, 0) for links in reversals])
        # (classes, distinct links)
        self.holds = np.array([[k in links for k in self.distinct_links] for links in self.links])

    @classmethod
    def learn(
        cls,
        labels: Iterable[str],
        symmetric: Collection[str],
        link_sets: Iterable[frozenset[Link]],
        *,
        min_set_count: int,
    ) -> Classes:
        """Classes for every label, and for the sets of links seen `min_set_count` times."""
        singles = [
            [Link(label, direction)]
            for label in sorted(labels)
            for direction in ([SYMMETRIC] if label in symmetric else [FORWARD, BACKWARD])
        ]
        counts = Counter(links for links in link_sets if len(links) > 1)
        sets = sorted(sorted(links) for links, count in counts.items() if count >= min_set_count)
        return cls([[], *singles, *sets])

    def __len__(self) -> int:
        return len(self.links)

    def to_data(self) -> list[list[list[Any]]]:
        return [[list(link) for link in links] for links in self.links]

    def target(self, links: frozenset[Link], unjudged: Collection[str] = ()) -> Array:
        """The (classes,) distribution to learn for a pair with these gold links.

        A set with no class of its own is shared between its links. Classes that would add a
        label from `unjudged` are `EXCLUDED`.
        """
        target = np.zeros(len(self), np.float32)
        for link, holders in zip(self.distinct_links, self.holds.T, strict=True):
            if link.label in unjudged and link not in links:
                target[holders] = EXCLUDED
        parts = [links] if links in self._numbers else [frozenset([link]) for link in links]
        for part in parts:
            if part not in self._numbers:
                raise RelvoteError(
                    f"The label {min(part).label!r} was not in the data that initialised the "
                    f"pipe, which has {', '.join(self.labels)}. Initialise it on all of the data."
                )
            target[self._numbers[part]] = 1 / len(parts)
        return target
