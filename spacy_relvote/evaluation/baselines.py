"""What guessing would find, which a relation score should be read beside."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..annotation.relations import Relation
from ..pairs.candidates import Candidates
from ..pairs.classes import BACKWARD, Link
from ..pairs.gold import Annotation


def relate_every_pair(
    batches: Iterable[Candidates], golds: Iterable[Annotation]
) -> Iterator[list[Relation]]:
    """Give each pair the label and direction that its two types most often have in the gold."""
    counts = Counter(
        (first[2], second[2], link) for gold in golds for (first, second), link in gold.relations
    )
    commonest: dict[tuple[str, str], Link] = {}
    for (first, second, link), _ in counts.most_common():
        commonest.setdefault((first, second), link)
    for (first, second), link in [*commonest.items()]:
        commonest.setdefault((second, first), Link(link.label, -link.direction))
    for batch in batches:
        spans, types = batch.arguments.spans, batch.arguments.types
        for start, end in pairwise(batch.doc_bounds()):
            relations = []
            for a, b in batch.pairs[start:end].tolist():
                if found := commonest.get((types[a], types[b])):
                    head, tail = (b, a) if found.direction == BACKWARD else (a, b)
                    relations.append(Relation(spans[head], spans[tail], found.label))
            yield relations
