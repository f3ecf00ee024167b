"""Label Studio's JSON export. Each annotation of a task is a document."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, DraftRelation, Mention
from ..settings import Settings

HINT = "In Label Studio, export as JSON: JSON-MIN and CSV leave the relations out."


# Marks the pre-annotations that `extract` writes.
MODEL_VERSION = "spacy-relvote"


class _Region(BaseModel):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []


class _Relation(BaseModel):
    from_id: str | int
    to_id: str | int
    direction: str = "right"
    labels: list[str] | None = None


class _Annotation(BaseModel):
    result: list[dict[str, Any]] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(BaseModel):
    id: str | int | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = []
    meta: Any = None


def recognises(item: dict[str, Any]) -> bool:
    return _is_minimal(item) or (isinstance(item.get("data"), dict) and "text" not in item)


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    if _is_minimal(item):
        raise ValueError(f"the export has no relations. {HINT.rstrip('.')}")
    # An export always has "annotations". Our own file for importing has only its predictions.
    if "annotations" not in item and isinstance(predictions := item.get("predictions"), list):
        own = (
            p
            for p in predictions
            if isinstance(p, dict) and p.get("model_version") == MODEL_VERSION
        )
        item = {**item, "annotations": [*own]}
    task = _Task.model_validate(item)
    if not task.annotations:
        yield Draft("", loss="nobody has annotated it; drafts and predictions are not gold")
    has_truth = any(each.ground_truth and not each.was_cancelled for each in task.annotations)
    for annotation in task.annotations:
        draft = _read_annotation(task, annotation)
        if annotation.was_cancelled:
            draft.loss = "the annotation was cancelled"
        elif has_truth and not annotation.ground_truth:
            draft.loss = "another annotation of the task is marked as ground truth"
        yield draft


def _is_minimal(item: dict[str, Any]) -> bool:
    return "annotation_id" in item and "annotations" not in item


def _read_annotation(task: _Task, annotation: _Annotation) -> Draft:
    mentions: dict[object, Mention] = {}
    links, target = [], None
    listed = task.meta.get("symmetric") if isinstance(task.meta, dict) else None
    symmetric = listed if isinstance(listed, list) else []
    for result in annotation.result:
        if result.get("type") == "labels":
            region = _Region.model_validate(result.get("value"))
            key, target = str(result.get("id", len(mentions))), result.get("to_name")
            # The export writes a line end in a region's text as two characters.
            quote = region.text and region.text.replace("\\n", "\n")
            label = region.labels[0] if region.labels else None
            repair = "it has several types, and got the first" if region.labels[1:] else None
            extent = region.start, region.end
            mentions.setdefault(key, Mention(key, [extent], label, quote, repair=repair))
        elif result.get("type") == "relation":
            relation = _Relation.model_validate(result)
            ends = [str(relation.from_id), str(relation.to_id)]
            head, tail = ends[::-1] if relation.direction == "left" else ends
            both_ways = relation.direction == "bi"
            links += [
                DraftRelation(head, tail, name, both_ways=both_ways or name in symmetric)
                for name in relation.labels or [""]
            ]
    text = _find_text(task.data, str(target), [*mentions.values()])
    for mention in mentions.values():
        if mention.quote and "\\n" in text:
            mention.quote = None
    return Draft(text, [*mentions.values()], links, fields={"id": task.data.get("doc_id", task.id)})


def _find_text(data: dict[str, Any], target: str, mentions: list[Mention]) -> str:
    """The project chooses the text's key. It is the field that holds the most quotes."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    if not texts:
        raise ValueError("the task's 'data' has no text")

    def rank(key: str) -> tuple[int, bool, bool, int]:
        n_quoted = sum(each.quote in texts[key] for each in mentions[:20] if each.quote)
        return n_quoted, key == target, key == "text", len(texts[key])

    return texts[max(texts, key=rank)]
