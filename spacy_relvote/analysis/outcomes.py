"""What became of each gold relation, and whether each predicted one is right."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from spacy.training import Example

from ..arguments import get_arguments
from ..labels import Link
from ..pipeline.gold import Annotation, PairKey, argument_keys, link_of, span_key, symmetric_labels
from ..relations import Relation, get_relations
from ..training.evaluation import CorpusPredictions


class Kind(str, Enum):
    RIGHT = "right"
    ENTITY_ERROR = "entity error"
    UNREACHABLE = "unreachable pair"
    WRONG_LABEL = "wrong label"
    REVERSED = "reversed"
    MISSED = "missed"
    SPURIOUS = "spurious"


class Outcome(NamedTuple):
    """A gold relation, a predicted one, or one of each on the same pair."""

    example: Example
    kind: Kind
    gold: Relation | None
    predicted: Relation | None


def find_outcomes(run: CorpusPredictions) -> list[Outcome]:
    """Each gold relation occurs once, and so does each predicted one that can be judged."""
    run.vote(run.pipe.voters)
    references = [example.reference for example in run.examples]
    symmetric = symmetric_labels(references) | run.pipe.learned.classes.symmetric
    return [
        outcome
        for example, judged in zip(run.examples, _judged_pairs(run), strict=True)
        for outcome in _compare(example, judged, run, symmetric)
    ]


def count_misses(outcomes: Iterable[Outcome]) -> dict[str, int]:
    """The gold relations that were not found, by cause. A wrong label may be "no relation"."""
    counts = Counter(outcome.kind for outcome in outcomes)
    return {
        "entity_errors": counts[Kind.ENTITY_ERROR],
        "unreachable_pairs": counts[Kind.UNREACHABLE],
        "wrong_labels": counts[Kind.WRONG_LABEL] + counts[Kind.REVERSED] + counts[Kind.MISSED],
    }


def _judged_pairs(run: CorpusPredictions) -> Iterator[set[PairKey]]:
    for batch in run.batches:
        keys, pairs = argument_keys(batch.candidates.arguments), batch.candidates.pairs.tolist()
        for start, end in pairwise(batch.candidates.doc_bounds()):
            yield {(min(keys[a], keys[b]), max(keys[a], keys[b])) for a, b in pairs[start:end]}


def _compare(
    example: Example, judged: set[PairKey], run: CorpusPredictions, symmetric: set[str]
) -> Iterator[Outcome]:
    label_map, spans_key = run.pipe.finder.label_map, run.pipe.finder.spans_key
    pairs: dict[PairKey, tuple[dict[Link, Relation], dict[Link, Relation]]] = {}
    for side, doc in enumerate((example.reference, example.predicted)):
        for relation in get_relations(doc):
            pair, link = link_of(relation, label_map, symmetric)
            pairs.setdefault(pair, ({}, {}))[side][link] = relation
    annotation = Annotation.read(example.reference, label_map, symmetric)
    found = {span_key(span, label_map) for span in get_arguments(example.predicted, spans_key)}
    for pair, (golds, predictions) in sorted(pairs.items()):
        wrong = {k: each for k, each in predictions.items() if annotation.judge(pair, k) is False}
        # A prediction that only has its direction wrong goes with the relation of its label.
        for link in sorted(golds, key=lambda k: Link(k.label, -k.direction) not in wrong):
            gold, opposite = golds[link], Link(link.label, -link.direction)
            if link in predictions:
                yield Outcome(example, Kind.RIGHT, gold, predictions[link])
            elif opposite in wrong:
                yield Outcome(example, Kind.REVERSED, gold, wrong.pop(opposite))
            elif wrong:
                yield Outcome(example, Kind.WRONG_LABEL, gold, wrong.popitem()[1])
            elif not found.issuperset(pair):
                yield Outcome(example, Kind.ENTITY_ERROR, gold, None)
            else:
                kind = Kind.MISSED if pair in judged else Kind.UNREACHABLE
                yield Outcome(example, kind, gold, None)
        for relation in wrong.values():
            yield Outcome(example, Kind.SPURIOUS, None, relation)
