"""OpenNRE's layout: one pair a line. Offsets count `token`s or else characters, end exclusive."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, Mention, restore_brackets
from ..settings import Settings
from .semeval import link_pair

HINT = "Every record's 'relation' says that its pair is unrelated."


class _Entity(BaseModel):
    pos: tuple[int, int]
    type: str | None = None


class _Pair(BaseModel):
    token: list[str] | None = None
    text: str = ""
    h: _Entity
    t: _Entity
    relation: str


def recognises(item: dict[str, Any]) -> bool:
    return {"h", "t"} <= item.keys()


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    pair = _Pair.model_validate(item)
    entities = {"h": pair.h, "t": pair.t}
    if pair.token is None:
        mentions = [Mention(key, [each.pos], each.type) for key, each in entities.items()]
        draft = Draft(pair.text, mentions, sentences=[(0, len(pair.text))])
    else:
        draft = Draft.of_words([restore_brackets(pair.token)])
        for key, each in entities.items():
            draft.add_words(key, *each.pos, each.type)
    draft.links = [link_pair("h", "t", pair.relation)]
    yield draft
