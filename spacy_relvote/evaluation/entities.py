"""Precision, recall and F-score of predicted entities, nested ones included."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..annotation.arguments import find_entities
from ..pairs.keys import LabelMap, SpanKey, span_key


def score_entities(
    examples: Iterable[Example],
    *,
    spans_key: str | None = None,
    label_map: LabelMap = frozendict(),
    **_: object,
) -> dict[str, Any]:
    """An entity is right if its offsets and type are. Each score is None if there is no gold."""
    per_type: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        found, gold = (_keys(doc, spans_key, label_map) for doc in (example.x, example.y))
        for key in () if gold is None else gold | (found or set()):
            per_type[key[2]].score_set({key} & (found or set()), {key} & (gold or set()))
    total = sum(per_type.values(), PRFScore())
    scores: dict[str, Any] = {f"ents_{key}": value for key, value in total.to_dict().items()}
    scores["ents_per_type"] = {name: each.to_dict() for name, each in sorted(per_type.items())}
    return scores if per_type else dict.fromkeys(scores)


def build_entity_scorer() -> Callable[..., dict[str, Any]]:
    return score_entities


def _keys(doc: Doc, spans_key: str | None, label_map: LabelMap) -> set[SpanKey] | None:
    spans = find_entities(doc, spans_key)
    kept = (span for span in spans or () if label_map.get(span.label_, "") is not None)
    return None if spans is None else {span_key(span, label_map) for span in kept}
