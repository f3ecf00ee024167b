"""What became of each gold relation, and whether each predicted one is right."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby, pairwise
from typing import NamedTuple

from spacy.training import Example

from ..annotation.arguments import get_arguments
from ..annotation.relations import Relation
from ..evaluation.matching import Match
from ..pairs.classes import Link
from ..pairs.generator import CandidateGenerator
from ..pairs.gold import PairKey, argument_keys, pair_key, span_key
from ..training.evaluation import CorpusPredictions


class Kind(StrEnum):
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
    found = run.vote(run.pipe.voters)
    per_doc = zip(run.examples, found, run.matcher(found), _judged_pairs(run), strict=True)
    return [outcome for each in per_doc for outcome in _compare(*each, run.pipe.generator)]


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
            yield {pair_key(keys[a], keys[b]) for a, b in pairs[start:end]}


def _compare(
    example: Example,
    predicted: Sequence[Relation],
    matches: list[Match],
    judged: set[PairKey],
    generator: CandidateGenerator,
) -> Iterator[Outcome]:
    arguments = get_arguments(example.predicted, generator.spans_key)
    found = {span_key(span, generator.label_map) for span in arguments}
    for pair, group in groupby(matches, lambda match: match.pair):
        own = list(group)
        wrong = {m.link: predicted[m.number] for m in own if m.number is not None and not m.gold}
        golds = [(Link(m.link.label, -m.link.direction), m.gold, m.number) for m in own if m.gold]
        # A prediction that only has its direction wrong goes with the relation of its label.
        for opposite, gold, number in sorted(golds, key=lambda each: each[0] not in wrong):
            if number is not None:
                yield Outcome(example, Kind.RIGHT, gold, predicted[number])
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
