"""DocRED's layout: facts about entities, each of which is a cluster of mentions.

A fact becomes a relation between the two nearest mentions of each sentence that has both entities,
or of each such sentence among its evidence if there is one. Its other pairs are not judged.
"""

from collections.abc import Iterator
from itertools import accumulate, product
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
    clusters: dict[int, dict[str, _Mention]] = {}
    for number, cluster in enumerate(document.vertexSet):
        clusters[number] = {f"{number}.{i}": mention for i, mention in enumerate(cluster)}
        for key, mention in clusters[number].items():
            origin = starts[min(mention.sent_id, len(document.sents))]
            words = origin + mention.pos[0], origin + mention.pos[1]
            added = draft.add_words(key, *words, mention.type)
            added.words, added.name = words, mention.name
    for fact in document.labels:
        heads, tails = clusters.get(fact.h, {}), clusters.get(fact.t, {})
        pairs = sorted(product(heads, tails), key=lambda p: _gap(heads[p[0]], tails[p[1]]))
        nearest: dict[int, tuple[str, str]] = {}
        for head, tail in pairs:
            if heads[head].sent_id == tails[tail].sent_id:
                nearest.setdefault(heads[head].sent_id, (head, tail))
        stated = [nearest[n] for n in sorted(nearest.keys() & fact.evidence or nearest)]
        draft.links += [DraftRelation(*pair, fact.r) for pair in stated]
        draft.unjudged_pairs += [pair for pair in pairs if pair not in stated]
        if not stated:
            draft.links.append(
                DraftRelation(fact.h, fact.t, fact.r, loss="no sentence has both entities")
            )
    yield draft


def _gap(first: _Mention, second: _Mention) -> tuple[bool, int]:
    return first.pos == second.pos, abs(first.pos[0] - second.pos[0])
