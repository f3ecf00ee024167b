"""Precision, recall and F-score of predicted relations."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from statistics import fmean
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..errors import RelvoteError
from ..relations import is_annotated
from .gold import Annotation, LabelMap, symmetric_labels

NOT_ANNOTATED = (
    "Set doc._.relations on every gold Doc (to [] where it has none), and save the Docs with "
    "DocBin(store_user_data=True)."
)

# One document's true positives, false positives and false negatives, by label.
Matches = Mapping[str, PRFScore]


def count_matches(
    examples: Iterable[Example],
    *,
    symmetric: Collection[str] = (),
    label_map: LabelMap | None = None,
) -> list[Matches]:
    """The counts of each example that has gold annotation.

    A match has the same label, direction, argument offsets and argument types. Every gold
    relation counts, whether or not its arguments were found.
    """
    examples = list(examples)
    annotated = [example for example in examples if is_annotated(example.reference)]
    if examples and not annotated:
        raise RelvoteError(f"There are no gold relations to score against. {NOT_ANNOTATED}")
    symmetric = {*symmetric, *symmetric_labels([example.reference for example in annotated])}
    return [
        _match(
            Annotation.read(example.reference, label_map or {}, symmetric),
            Annotation.read(example.predicted, label_map or {}, symmetric),
        )
        for example in annotated
    ]


def score_relations(
    examples: Iterable[Example],
    *,
    symmetric: Collection[str] = (),
    label_map: LabelMap | None = None,
    **_: object,
) -> dict[str, Any]:
    """The scores of the matches that `count_matches` finds.

    The macro average is over the labels in the gold data, which makes it SemEval-2010 Task 8's
    official score.
    """
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for matches in count_matches(examples, symmetric=symmetric, label_map=label_map):
        for label, score in matches.items():
            per_label[label] += score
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


def _match(gold: Annotation, found: Annotation) -> Matches:
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for pair in gold.links.keys() | found.links.keys():
        expected, predicted = gold.links_from(*pair), found.links_from(*pair)
        for link in expected | predicted:
            if link not in predicted:
                per_label[link.label].fn += 1
            elif (is_right := gold.judge(pair, link)) is not None:
                per_label[link.label].tp += is_right
                per_label[link.label].fp += not is_right
    return dict(per_label)
