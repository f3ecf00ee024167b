"""UBIAI's export for relations. `tokens` holds the entities, which go by their first token."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, DraftRelation, Mention
from ..settings import Settings
from .lenient import Listed, Name, Offset

HINT = "In UBIAI, choose the export format for relations."


class _Entity(BaseModel):
    start: Offset
    end: Offset
    token_start: Name
    text: Name
    entityLabel: Name


class _Relation(BaseModel):
    head: Name
    child: Name
    relationLabel: Name


class _Document(BaseModel):
    documentName: str | None = None
    document: str
    tokens: list[_Entity]
    relations: Listed[_Relation] = []


def recognises(item: dict[str, Any]) -> bool:
    return {"document", "tokens"} <= item.keys()


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    document = _Document.model_validate(item)
    yield Draft(
        document.document,
        [
            Mention(e.token_start or f"at {e.start}", [(e.start, e.end)], e.entityLabel, e.text)
            for e in document.tokens
        ],
        [DraftRelation(each.head, each.child, each.relationLabel) for each in document.relations],
        fields={"id": document.documentName},
    )
