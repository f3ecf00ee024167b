"""TACRED's layout: one pair a record, with offsets in tokens, end inclusive."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, restore_brackets
from ..settings import Settings
from .semeval import link_pair

HINT = "Every record's 'relation' says that its pair is unrelated."


class _Pair(BaseModel):
    token: list[str]
    subj_start: int
    subj_end: int
    subj_type: str | None = None
    obj_start: int
    obj_end: int
    obj_type: str | None = None
    relation: str
    id: str | int | None = None


def recognises(item: dict[str, Any]) -> bool:
    return {"subj_start", "obj_start"} <= item.keys()


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    pair = _Pair.model_validate({"token": item.get("tokens"), **item})
    draft = Draft.of_words([restore_brackets(pair.token)], fields={"id": pair.id})
    draft.add_words("subj", pair.subj_start, pair.subj_end + 1, pair.subj_type)
    draft.add_words("obj", pair.obj_start, pair.obj_end + 1, pair.obj_type)
    draft.links = [link_pair("subj", "obj", pair.relation)]
    yield draft
