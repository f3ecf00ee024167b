"""What a relation score should be read beside: the entities' score, and that of guessing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from spacy.scorer import PRFScore
from spacy.training import Example

from ..annotation.arguments import get_arguments, has_arguments
from ..annotation.relations import Relation
from ..pairs.candidates import Candidates
from ..pairs.classes import BACKWARD, Link
from ..pairs.gold import Annotation, LabelMap, span_key


def score_entities(
    examples: Iterable[Example], spans_key: str | None, label_map: LabelMap
) -> dict[str, float]:
    """An argument is right if its offsets and type are."""
    score = PRFScore()
    for example in examples:
        sides = (example.predicted, example.reference)
        keys = (spans_key if spans_key in doc.spans else None for doc in sides)
        found, gold = (
            {span_key(s, label_map) for s in get_arguments(doc, key) if label_map.get(s.label_, 1)}
            if has_arguments(doc, key)
            else set()
            for doc, key in zip(sides, keys, strict=True)
        )
        score.score_set(found, gold)
    return {f"ents_{key}": value for key, value in score.to_dict().items()}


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
