"""doccano's JSONL export of a project with relations. Relations name the ids of entities."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, DraftRelation, Mention
from ..settings import Settings

HINT = "In doccano, the project needs 'Use relation labeling', and the export is JSONL(relation)."
HAS_COPIES = True


class _Entity(BaseModel):
    id: str | int
    start_offset: int
    end_offset: int
    label: str | None = None


class _Relation(BaseModel):
    from_id: str | int
    to_id: str | int
    type: str | None = None


class _Example(BaseModel):
    id: str | int | None = None
    text: str
    entities: list[_Entity]
    relations: list[_Relation] = []


def recognises(item: dict[str, Any]) -> bool:
    lists = (item.get(name) for name in ("entities", "label", "labels"))
    has_spans = any(isinstance(each, list) for each in lists)
    return has_spans and "text" in item and not {"spans", "tokens"} & item.keys()


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    if "entities" not in item and {"label", "labels"} & item.keys():
        raise ValueError(f"the export has no relations. {HINT.rstrip('.')}")
    example = _Example.model_validate(item)
    yield Draft(
        example.text,
        [Mention(e.id, [(e.start_offset, e.end_offset)], e.label) for e in example.entities],
        [DraftRelation(each.from_id, each.to_id, each.type) for each in example.relations],
        fields={"id": example.id},
        offsets="browser",
    )
