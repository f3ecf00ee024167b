"""What only a whole file shows. It is read again if a draft needs to know."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .draft import Draft
from .ends import Votes
from .labels import Labels
from .offsets import Counting, count_misfits, may_drift

# A file does not order its facts if this many of those between two types, and this share, run
# against the others of their label.
_FEWEST_REVERSED, _REVERSED_SHARE = 5, 0.1


@dataclass
class Habits:
    read_again: Callable[[], Iterator[Draft]]
    labels: Labels
    # What `--ends` says.
    ends: str | None = None
    _chosen: dict[str | None, str] = field(default_factory=dict)

    @cached_property
    def votes(self) -> Votes:
        return Votes.of(each for each in self.read_again() if not may_drift(each))

    def choose_ends(self, usual: str | None) -> str:
        if usual not in self._chosen:
            self._chosen[usual] = self.votes.choose(usual)
        return self._chosen[usual]

    @cached_property
    def misfits(self) -> Counter[Counting]:
        return count_misfits(self.read_again())

    @cached_property
    def one_way_labels(self) -> set[str | None]:
        return {k.label for each in self.read_again() for k in each.links if not k.both_ways}

    @cached_property
    def lists_unrelated_pairs(self) -> bool:
        return any(self.labels.means_unrelated(k) for each in self.read_again() for k in each.links)

    @cached_property
    def has_unordered_facts(self) -> bool:
        counts: Counter[tuple[str | None, ...]] = Counter()
        for draft in self.read_again():
            labels = {each.key: each.label for each in draft.mentions}
            types = {key: labels.get(each.mentions[0]) for key, each in draft.entities.items()}
            for fact in draft.facts or ():
                head, tail = types.get(fact.head), types.get(fact.tail)
                if head and tail and head != tail:
                    counts[fact.label, head, tail] += 1
        fewer = (min(n, counts[label, tail, head]) for (label, head, tail), n in counts.items())
        return sum(fewer) / 2 >= max(_FEWEST_REVERSED, _REVERSED_SHARE * counts.total())

    def cuts_words(self) -> bool:
        """Whether most spans begin or end inside a word, as far as that was looked at."""
        return bool(self._chosen) and self.votes.n_misfits > max(3, self.votes.n_spans / 2)
