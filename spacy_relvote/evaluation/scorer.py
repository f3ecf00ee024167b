"""Precision, recall and F-score of predicted relations."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..annotation.gold_facts import labels_facts
from ..annotation.relations import get_relations, is_annotated
from ..pairs.keys import LabelMap
from .fact_matching import FactMatcher
from .matching import Match, Matcher, count_by_label


def make_matcher(references: Sequence[Doc], **options: Any) -> Matcher:
    return (FactMatcher if labels_facts(references) else Matcher)(references, **options)


def score_relations(
    examples: Iterable[Example],
    *,
    symmetric: Collection[str] = (),
    label_map: LabelMap | None = None,
    optional: Collection[str] = (),
    spans_key: str | None = None,
    **_: object,
) -> dict[str, Any]:
    """Each score is None if no reference was annotated, as with spaCy's own scorers.

    If the references label facts, the scores are those of the facts that the relations state.
    """
    examples = list(examples)
    references = [example.reference for example in examples]
    if examples and not any(map(is_annotated, references)):
        return dict.fromkeys(score_matches([]))
    options = {"label_map": label_map or {}, "optional": optional, "spans_key": spans_key}
    matcher = make_matcher(references, symmetric=symmetric, **options)
    matches = matcher(get_relations(example.predicted) for example in examples)
    return score_matches(matches, matcher.prefix)


def score_matches(per_doc: Iterable[list[Match]], prefix: str = "rel") -> dict[str, Any]:
    """The macro average is over the gold labels, as in SemEval-2010 Task 8's official score."""
    per_label = count_by_label(chain.from_iterable(per_doc))
    micro = sum(per_label.values(), PRFScore())
    in_gold = [score.fscore for score in per_label.values() if score.tp + score.fn]
    return {
        f"{prefix}_micro_p": micro.precision,
        f"{prefix}_micro_r": micro.recall,
        f"{prefix}_micro_f": micro.fscore,
        f"{prefix}_macro_f": fmean(in_gold or [0.0]),
        f"{prefix}_per_type": {
            label: {**score.to_dict(), "support": score.tp + score.fn}
            for label, score in sorted(per_label.items())
        },
    }


def build_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations
