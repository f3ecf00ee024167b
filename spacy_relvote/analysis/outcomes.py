"""What became of each gold relation, and whether each predicted one is right."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from itertools import groupby, pairwise, product
from typing import Any, NamedTuple

from spacy.training import Example

from ..annotation.arguments import get_arguments
from ..annotation.relations import Relation
from ..evaluation.matching import Match
from ..facts.grouping import group_mentions
from ..pairs.classes import Link
from ..pairs.generator import CandidateGenerator
from ..pairs.gold import Annotation, PairKey, argument_keys, pair_key
from ..pairs.keys import span_key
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
    find = partial(_find_keys, run.pipe.generator)
    keys = map(find, run.examples, run.matcher.golds, _pairs(run), strict=True)
    per_doc = zip(run.examples, found, run.matcher(found), keys, strict=True)
    return [
        outcome
        for eg, own, matches, keys in per_doc
        for outcome in _compare(eg, own, matches, *keys)
    ]


def count_misses(outcomes: Iterable[Outcome]) -> dict[str, int]:
    """The gold relations that were not found, by cause. A wrong label may be "no relation"."""
    counts = Counter(outcome.kind for outcome in outcomes)
    return {
        "entity_errors": counts[Kind.ENTITY_ERROR],
        "unreachable_pairs": counts[Kind.UNREACHABLE],
        "wrong_labels": counts[Kind.WRONG_LABEL] + counts[Kind.REVERSED] + counts[Kind.MISSED],
    }


def _pairs(run: CorpusPredictions) -> Iterator[set[PairKey]]:
    for batch in run.batches:
        keys, pairs = argument_keys(batch.candidates.arguments), batch.candidates.pairs.tolist()
        for start, end in pairwise(batch.candidates.doc_bounds()):
            yield {pair_key(keys[a], keys[b]) for a, b in pairs[start:end]}


def _find_keys(
    generator: CandidateGenerator, example: Example, gold: Annotation, pairs: set[PairKey]
) -> tuple[set[Any], set[Any]]:
    """The arguments that were found and the pairs that were judged, as the matches name them."""
    doc, label_map = example.predicted, generator.label_map
    if gold.facts is None:
        return {span_key(s, label_map) for s in get_arguments(doc, generator.spans_key)}, pairs
    owners = defaultdict(list)
    for entity in group_mentions(doc, spans_key=generator.spans_key):
        if (number := gold.facts.identify(entity)) is not None:
            for span in entity.mentions:
                owners[span_key(span, label_map)].append(number)
    judged = {(*sorted(ends),) for a, b in pairs for ends in product(owners[a], owners[b])}
    return {number for numbers in owners.values() for number in numbers}, judged


def _compare(
    example: Example,
    predicted: Sequence[Relation],
    matches: list[Match],
    found: set[Any],
    judged: set[Any],
) -> Iterator[Outcome]:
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
