"""The entity types that each label may link."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..pairs.classes import Link
from ..pairs.gold import Annotation
from ..pairs.keys import SpanKey

# For a label, the types of head and tail that it may have. One that is not listed may have any.
ArgumentTypes = Mapping[str, frozenset[tuple[str, str]]]

# The data is too thin to tell if a label's next example is this likely to have new types.
_MOST_UNSEEN = 0.1
# A recogniser confuses types if it does so in this many of a label's relations, and this share.
_FEWEST_CONFUSIONS, _CONFUSED_SHARE = 3, 0.05


def count_types(golds: Iterable[Annotation]) -> Counter[tuple[str, str, str]]:
    """The relations by label, head type and tail type."""
    return Counter(
        _directed(link, first[2], second[2])
        for gold in golds
        for (first, second), link in gold.listed
    )


def learn_argument_types(golds: Iterable[Annotation]) -> ArgumentTypes:
    """The types that each label had. Those seen once estimate how many were not (Good 1953)."""
    by_label: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for (label, head, tail), count in count_types(golds).items():
        by_label[label][head, tail] = count
    return {
        label: frozenset(counts)
        for label, counts in sorted(by_label.items())
        if [*counts.values()].count(1) + 1 <= _MOST_UNSEEN * sum(counts.values())
    }


def find_confusions(
    golds: Iterable[Annotation], found: Iterable[Iterable[SpanKey]]
) -> ArgumentTypes:
    """The types that a recogniser often gives to each label's arguments. It `found` these spans."""
    counts: Counter[tuple[str, str, str]] = Counter()
    totals: Counter[str] = Counter()
    for gold, spans in zip(golds, found, strict=True):
        types = {(start, end): name for start, end, name in spans}
        for (first, second), link in gold.relations:
            totals[link.label] += 1
            given = types.get(first[:2], ""), types.get(second[:2], "")
            if all(given) and given != (first[2], second[2]):
                counts[_directed(link, *given)] += 1
    confusions: dict[str, frozenset[tuple[str, str]]] = defaultdict(frozenset)
    for (label, head, tail), count in counts.items():
        if count >= max(_FEWEST_CONFUSIONS, _CONFUSED_SHARE * totals[label]):
            confusions[label] |= {(head, tail)}
    return dict(confusions)


def may_link(
    link: Link, first: str, second: str, seen: ArgumentTypes, confused: ArgumentTypes
) -> bool:
    label, *types = _directed(link, first, second)
    return label not in seen or (*types,) in seen[label] | confused.get(label, frozenset())


def _directed(link: Link, first: str, second: str) -> tuple[str, str, str]:
    """A symmetric label has its types in alphabetical order."""
    head, tail = [first, second][:: link.direction] if link.direction else sorted([first, second])
    return link.label, head, tail
