"""The page that `evaluate --report` writes. Jinja escapes all that comes from the data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib import resources
from itertools import combinations
from typing import Any

import numpy as np
from jinja2 import Environment
from spacy.tokens import Span

from ..annotation.arguments import extent_and_type, get_arguments, move_span
from ..annotation.relations import NO_RELATION, Relation
from ..annotation.sentences import Sentences
from ..io.drawing import Arc, caption, draw_passage
from ..io.provenance import get_stamp
from ..training.evaluation import CorpusPredictions
from .outcomes import Kind, Outcome

# The page stays quick to open however large the corpus is.
_ERRORS_PER_LABEL = 100
_CONTEXT_TOKENS = 20
_GOLD, _PREDICTED = "#1a7f37", "#c62828"


def make_report(
    run: CorpusPredictions, outcomes: Sequence[Outcome], scores: dict[str, Any], title: str
) -> str:
    errors = [each for each in outcomes if each.kind != Kind.RIGHT]
    confusion = Counter(
        (_label(each.gold), _label(each.predicted))
        for each in outcomes
        if each.kind != Kind.REVERSED
    )
    page = resources.files(__package__).joinpath("report.html").read_text()
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["percent"] = lambda share: f"{100 * share:.1f}"
    return environment.from_string(page).render(
        title=title,
        scores=scores,
        prefix=run.matcher.prefix,
        noun=run.matcher.noun,
        labels=[*scores[f"{run.matcher.prefix}_per_type"]],
        unrelated=NO_RELATION,
        confusion=confusion,
        reversals=Counter(_label(each.gold) for each in errors if each.kind == Kind.REVERSED),
        kinds=Counter(each.kind.value for each in errors),
        agreement=_agreement(outcomes),
        disagreements=_disagreements(run),
        errors=[_describe(each, run) for each in _sample(errors)],
        limit=_ERRORS_PER_LABEL,
    )


def _label(relation: Relation | None) -> str:
    return NO_RELATION if relation is None else relation.label


def _agreement(outcomes: Sequence[Outcome]) -> Counter[tuple[str, bool, bool]]:
    """The predicted relations by label, whether all voters chose alike, and whether right."""
    return Counter(
        (each.predicted.label, len({*each.predicted.votes.values()}) == 1, each.kind == Kind.RIGHT)
        for each in outcomes
        if each.predicted is not None
    )


def _disagreements(run: CorpusPredictions) -> list[tuple[str, str, int, int]]:
    """For each two voters, the pairs on which they differ, and those that either finds related."""
    choices = np.hstack([batch.probabilities.argmax(axis=2) for batch in run.batches])
    return [
        (first, second, int((a != b).sum()), int((a + b > 0).sum()))
        for (first, a), (second, b) in combinations(zip(run.pipe.voters, choices, strict=True), 2)
    ]


def _sample(errors: Sequence[Outcome]) -> list[Outcome]:
    """Each label's errors, or as many as the page shows, spread evenly over the corpus."""
    by_label: dict[str, list[int]] = {}
    for number, each in enumerate(errors):
        by_label.setdefault(_label(each.gold or each.predicted), []).append(number)
    chosen = {
        numbers[i * len(numbers) // _ERRORS_PER_LABEL]
        for numbers in by_label.values()
        for i in range(_ERRORS_PER_LABEL)
    }
    return [errors[number] for number in sorted(chosen)]


def _describe(error: Outcome, run: CorpusPredictions) -> dict[str, Any]:
    found = get_arguments(error.example.predicted, run.pipe.generator.spans_key)
    known = set(map(extent_and_type, found))

    def mark(span: Span) -> Span:
        span = move_span(span, error.example.predicted)
        is_found = extent_and_type(span) in known
        return span if is_found else Span(span.doc, span.start, span.end, f"gold: {span.label_}")

    arcs = []
    if (gold := error.gold) is not None:
        marked = replace(gold, head=mark(gold.head), tail=mark(gold.tail))
        arcs.append(Arc(marked, f"gold: {gold.label}", _GOLD))
    if error.predicted is not None:
        arcs.append(Arc(error.predicted, caption(error.predicted), _PREDICTED, "dashed"))
    ends = [end for arc in arcs for end in (arc.relation.head, arc.relation.tail)]
    passage = Sentences(ends[0].doc).around(ends, _CONTEXT_TOKENS)
    spans = [span for span in found if passage.start <= span.start and span.end <= passage.end]
    return {
        "kind": error.kind.value,
        "labels": sorted({arc.relation.label for arc in arcs}),
        "id": get_stamp(error.example.reference).get("id"),
        "votes": error.predicted.votes if error.predicted else {},
        "drawing": draw_passage(passage, spans, arcs),
    }
