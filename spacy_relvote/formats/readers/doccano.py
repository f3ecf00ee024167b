"""doccano's JSONL export of a project with relations. Relations name the ids of entities."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from ..draft import Draft, DraftRelation, Mention
from ..settings import Settings
from .lenient import Listed, Name, Offset

HINT = "In doccano, the project needs 'Use relation labeling', and the export is JSONL(relation)."
HAS_COPIES = True


class _Entity(BaseModel):
    id: Name
    start_offset: Offset
    end_offset: Offset
    label: Name


class _Relation(BaseModel):
    from_id: Name
    to_id: Name
    type: Name


class _Example(BaseModel):
    """Any other key is metadata that was imported with the text."""

    id: str | int | None = None
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    entities: Listed[_Entity]
    relations: Listed[_Relation] = []
    Comments: Listed[Any] = []


def recognises(item: dict[str, Any]) -> bool:
    if not isinstance(item.get("text", item.get("data")), str):
        return False
    match item:
        case {"entities": [{"start_offset": _}, *_]} | {"entities": [], "Comments": _}:
            return True
        case {"label": [[int(), int(), str()], *_]} | {"labels": [[int(), int(), str()], *_]}:
            return not {"entities", "relations", "spans"} & item.keys()
    return False


def is_untouched(item: dict[str, Any]) -> bool:
    """Older releases write no `Comments`, so only a file of such examples is known as doccano's."""
    return {"id", "text"} <= item.keys() and item.get("entities") == item.get("relations") == []


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    if "entities" not in item and {"label", "labels"} & item.keys():
        raise ValueError(f"the export has no relations. {HINT.rstrip('.')}")
    example = _Example.model_validate(item)
    mentions = [
        Mention(
            each.id or f"at {each.start_offset}", [(each.start_offset, each.end_offset)], each.label
        )
        for each in example.entities
    ]
    yield Draft(
        example.text,
        mentions,
        [DraftRelation(each.from_id, each.to_id, each.type) for each in example.relations],
        fields={"id": example.id},
        offsets="browser",
        other_losses=[("comment", "a record has no place for a note")] * len(example.Comments),
    )
