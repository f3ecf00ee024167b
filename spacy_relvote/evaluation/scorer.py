"""Precision, recall and F-score of predicted relations."""

from collections.abc import Callable, Collection, Iterable
from itertools import chain
from statistics import fmean
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..annotation.relations import get_relations, is_annotated
from ..pairs.gold import LabelMap
from .matching import Match, Matcher, count_by_label


def score_relations(
    examples: Iterable[Example],
    *,
    symmetric: Collection[str] = (),
    label_map: LabelMap | None = None,
    optional: Collection[str] = (),
    **_: object,
) -> dict[str, Any]:
    """Each score is None if no reference was annotated, as with spaCy's own scorers."""
    examples = list(examples)
    references = [example.reference for example in examples]
    if examples and not any(map(is_annotated, references)):
        return dict.fromkeys(score_matches([]))
    matcher = Matcher(references, symmetric, label_map or {}, optional)
    return score_matches(matcher(get_relations(example.predicted) for example in examples))


def score_matches(per_doc: Iterable[list[Match]]) -> dict[str, Any]:
    """The macro average is over the gold labels, as in SemEval-2010 Task 8's official score."""
    per_label = count_by_label(chain.from_iterable(per_doc))
    micro = sum(per_label.values(), PRFScore())
    in_gold = [score.fscore for score in per_label.values() if score.tp + score.fn]
    return {
        "rel_micro_p": micro.precision,
        "rel_micro_r": micro.recall,
        "rel_micro_f": micro.fscore,
        "rel_macro_f": fmean(in_gold or [0.0]),
        "rel_per_type": {
            label: {**score.to_dict(), "support": score.tp + score.fn}
            for label, score in sorted(per_label.items())
        },
    }


def build_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations
