"""A part of a corpus that stands for all of it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from spacy.tokens import Doc

from .facts import get_facts
from .gold_facts import count_gold_facts
from .relations import get_relations

# A larger corpus is streamed in training.
MOST_TOKENS_IN_MEMORY = 600_000


class Sample[Item](NamedTuple):
    items: list[Item]
    # These count the whole corpus.
    n_items: int
    n_relations: int


def take_sample[Item](items: Iterable[Item], get_doc: Callable[[Item], Doc]) -> Sample[Item]:
    """All of a corpus that fits in memory. Of a larger one an even part, and each label's first."""
    kept, firsts, seen = dict[int, Item](), dict[int, Item](), set[str]()
    step, n_tokens, n_items, n_relations = 1, 0, 0, 0
    for n_items, item in enumerate(items, start=1):
        doc = get_doc(item)
        relations = get_relations(doc)
        n_facts = count_gold_facts(doc)
        n_relations += len(relations) + n_facts
        names = {name for r in relations for name in (r.label, r.head.label_, r.tail.label_)}
        names |= {fact.label for fact in (get_facts(doc) if n_facts else ())}
        names |= {span.label_ for group in (doc.ents, *doc.spans.values()) for span in group}
        if not names <= seen:
            seen |= names
            firsts[n_items] = item
        elif n_items % step == 0:
            kept[n_items] = item
            n_tokens += len(doc)
        if n_tokens > MOST_TOKENS_IN_MEMORY:
            step *= 2
            kept = {number: each for number, each in kept.items() if number % step == 0}
            n_tokens = sum(len(get_doc(each)) for each in kept.values())
    chosen = firsts | kept
    return Sample([chosen[number] for number in sorted(chosen)], n_items, n_relations)
