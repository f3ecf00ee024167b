"""UBIAI's export for relations. `tokens` holds the entities, which go by their first token."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, DraftRelation, Mention
from ..settings import Settings

HINT = "In UBIAI, choose the export format for relations."


class _Entity(BaseModel):
    start: int
    end: int
    token_start: int
    text: str | None = None
    entityLabel: str | None = None


class _Relation(BaseModel):
    head: int
    child: int
    relationLabel: str | None = None


class _Document(BaseModel):
    documentName: str | None = None
    document: str
    tokens: list[_Entity]
    relations: list[_Relation] = []


def recognises(item: dict[str, Any]) -> bool:
    return {"document", "tokens"} <= item.keys()


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    document = _Document.model_validate(item)
    yield Draft(
        document.document,
        [
            Mention(e.token_start, [(e.start, e.end)], e.entityLabel, e.text)
            for e in document.tokens
        ],
        [DraftRelation(each.head, each.child, each.relationLabel) for each in document.relations],
        fields={"id": document.documentName},
    )
