"""DocRED's layout: facts about entities, each of which is a cluster of mentions."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from ..draft import Draft, DraftRelation
from ..record import Index
from ..settings import Settings
from .table.values import read_list

HINT = "List them under 'labels': DocRED's test file has none."
ROLES = ("label",)


class _Mention(BaseModel):
    sent_id: Index
    pos: tuple[Index, Index]
    type: str | None = None
    name: str | None = None


class _Fact(BaseModel):
    # The other names are those of Hugging Face's copy.
    h: Index = Field(validation_alias=AliasChoices("h", "head"))
    t: Index = Field(validation_alias=AliasChoices("t", "tail"))
    r: str = Field(validation_alias=AliasChoices("r", "relation_id", "relation_text"))
    evidence: list[int] = []


class _Document(BaseModel):
    title: str | int | None = None
    sents: list[list[str]]
    vertexSet: list[list[_Mention]]
    labels: list[_Fact] = []


def recognises(item: dict[str, Any]) -> bool:
    return "vertexSet" in item


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    facts = read_list(item.get("labels"), "labels")
    if name := settings.fields.get("label"):
        facts = [
            {**each, "r": each.get(name)} if isinstance(each, dict) else each for each in facts
        ]
    if isinstance(entities := item.get("vertexSet"), list):
        item = item | {"vertexSet": [read_list(each, "mentions") for each in entities]}
    document = _Document.model_validate(item | {"labels": facts})
    draft = Draft.of_words(document.sents, fields={"id": document.title})
    starts = [0, *accumulate(map(len, document.sents))]
    for number, cluster in enumerate(document.vertexSet):
        for i, mention in enumerate(cluster):
            origin = starts[min(mention.sent_id, len(document.sents))]
            words = origin + mention.pos[0], origin + mention.pos[1]
            added = draft.add_words(f"{number}.{i}", *words, mention.type)
            added.words, added.name = words, mention.name
            draft.add_to_entity(number, added.key)
    draft.facts = [DraftRelation(fact.h, fact.t, fact.r) for fact in document.labels]
    if any(fact.evidence for fact in document.labels):
        draft.other_losses.append(("evidence", "a record has no place for a fact's sentences"))
    yield draft
