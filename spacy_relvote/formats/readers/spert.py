"""SpERT's layout: tokenised sentences, with spans counted in tokens, end exclusive."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, DraftRelation
from ..record import Index, Label
from ..settings import Settings

HINT = "List them under 'relations'."


class _Entity(BaseModel):
    type: Label
    start: Index
    end: Index


class _Relation(BaseModel):
    type: Label
    head: Index
    tail: Index


class _Sentence(BaseModel):
    tokens: list[str]
    entities: list[_Entity]
    relations: list[_Relation]
    orig_id: str | int | None = None


def recognises(item: dict[str, Any]) -> bool:
    return {"tokens", "entities"} <= item.keys()


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    sentence = _Sentence.model_validate(item)
    draft = Draft.of_words([sentence.tokens], fields={"id": sentence.orig_id})
    for number, entity in enumerate(sentence.entities):
        if not entity.start < entity.end <= len(sentence.tokens):
            raise ValueError(
                f"entities[{number}] ({entity.start} to {entity.end}) is empty or outside the "
                f"{len(sentence.tokens)} tokens; offsets count tokens, end exclusive"
            )
        draft.add_words(number, entity.start, entity.end, entity.type)
    draft.links = [DraftRelation(each.head, each.tail, each.type) for each in sentence.relations]
    yield draft
