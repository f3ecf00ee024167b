"""SpERT's layout: a JSON array of tokenised sentences, with spans counted in tokens."""

from collections.abc import Iterator

from pydantic import BaseModel
from pydantic_core import from_json

from .record import Index, Label, Record, RelationRecord, SpanRecord, reading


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


def recognises(text: str) -> bool:
    return text.lstrip().startswith("[") and '"tokens"' in text and '"entities"' in text


def read(text: str, source: str) -> Iterator[Record]:
    with reading(source):
        items = from_json(text)
        if not isinstance(items, list):
            raise ValueError("a SpERT file is one JSON array of sentences")
    for number, item in enumerate(items, start=1):
        with reading(f"{source}, record {number}"):
            yield _to_record(_Sentence.model_validate(item))


def _to_record(sentence: _Sentence) -> Record:
    tokens, start = [], 0
    for word in sentence.tokens:
        tokens.append((start, start + len(word)))
        start += len(word) + 1
    spans = []
    for number, entity in enumerate(sentence.entities):
        if not entity.start < entity.end <= len(tokens):
            raise ValueError(
                f"entities[{number}] ({entity.start} to {entity.end}) is empty or outside the "
                f"{len(tokens)} tokens; offsets count tokens, end exclusive"
            )
        start, end = tokens[entity.start][0], tokens[entity.end - 1][1]
        spans.append(SpanRecord(start=start, end=end, label=entity.type))
    text = " ".join(sentence.tokens)
    return Record(
        id=sentence.orig_id,
        text=text,
        spans=spans,
        relations=[
            RelationRecord(head=r.head, tail=r.tail, label=r.type) for r in sentence.relations
        ],
        tokens=tokens,
        sentences=[(0, len(text))],
    )
