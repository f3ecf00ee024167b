"""The plain record that every format is read into. It is the layout of a native JSONL line."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Annotated, Any

import srsly
from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from ..errors import RelvoteError, check_version

# Version 2 added entities and facts. A record without them is still written as version 1.
_VERSION = 2

Index = Annotated[int, Field(ge=0)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# Characters from a start up to, and not including, an end.
Extent = tuple[Index, Index]

# The type of a span in a corpus that has no entity types.
UNTYPED = "ENTITY"


class SpanRecord(BaseModel, extra="allow"):
    start: Index
    end: Index
    label: Label = UNTYPED
    text: str | None = None
    head: Extent | None = None
    id: str | int | None = None
    kb_id: str | None = None


class RelationRecord(BaseModel, extra="allow"):
    head: Index
    tail: Index
    label: Label
    symmetric: bool = False
    id: str | int | None = None
    score: Annotated[float, Field(ge=0, le=1)] | None = None
    votes: dict[str, str] | None = None
    # The component that predicted it. A file may use the field for anything else.
    source: Any = None


class EntityRecord(BaseModel, extra="allow"):
    """`mentions` index `spans`. A name or a type that is left out is taken from them."""

    mentions: Annotated[list[Index], Field(min_length=1)]
    name: str | None = None
    label: Label | None = None
    kb_id: str | None = None


class FactRecord(BaseModel, extra="allow"):
    """`head` and `tail` index `entities`, and `evidence` indexes `relations`."""

    head: Index
    tail: Index
    label: Label
    symmetric: bool = False
    score: Annotated[float, Field(ge=0, le=1)] | None = None
    evidence: list[Index] | None = None


class UnjudgedRecord(BaseModel, extra="forbid"):
    pairs: list[tuple[Index, Index]] = []
    labels: list[Label] = []


class UncheckedRecord(BaseModel, extra="allow"):
    """One document. Offsets count characters; relations and pairs index `spans`."""

    version: int = 1
    id: str | int | None = None
    text: str
    spans: list[SpanRecord]
    relations: list[RelationRecord]
    entities: list[EntityRecord] | None = None
    facts: list[FactRecord] | None = None
    unjudged: UnjudgedRecord | None = None
    tokens: list[Extent] | None = None
    sentences: list[Extent] | None = None
    meta: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _check_version(cls, data: Any) -> Any:
        if isinstance(data, dict):
            check_version(data.get("version", _VERSION), _VERSION, "the record")
            if data.get("facts") is not None or data.get("entities"):
                data = {**data, "version": _VERSION}
            if data.get("facts") is not None:
                data.setdefault("relations", [])
        return data

    def check_pairs(self) -> None:
        pairs = [(relation.head, relation.tail) for relation in self.relations]
        for pair in pairs + (self.unjudged.pairs if self.unjudged else []):
            if max(pair) >= len(self.spans):
                raise ValueError(
                    f"the pair {pair} names span {max(pair)}, but there are {len(self.spans)} "
                    "spans, counted from 0"
                )
        entities, facts = self.entities or [], self.facts or []
        for holder, numbers, name, items in (
            ("an entity", (n for each in entities for n in each.mentions), "spans", self.spans),
            ("a fact", (n for f in facts for n in (f.head, f.tail)), "entities", entities),
            ("a fact", (n for f in facts for n in f.evidence or ()), "relations", self.relations),
        ):
            if (number := max(numbers, default=-1)) >= len(items):
                raise ValueError(
                    f"{holder} names {name}[{number}], but there are {len(items)}, counted from 0"
                )


class Record(UncheckedRecord):
    """A record whose offsets fit its text."""

    @model_validator(mode="after")
    def _check_references(self) -> Record:
        for number, span in enumerate(self.spans):
            self._check_span(f"spans[{number}]", span)
        self.check_pairs()
        for name, extents in (("tokens", self.tokens), ("sentences", self.sentences)):
            if extents is not None:
                self._check_partition(name, extents)
        try:
            f"{self.id}{self.text}".encode()
            # Packing is slow, so it is tried only where it could fail.
            if self.meta or (isinstance(self.id, int) and self.id.bit_length() > 63):
                srsly.msgpack_dumps([self.id, self.meta])
        except UnicodeEncodeError:
            raise ValueError("it holds half of a UTF-16 surrogate pair; remove that") from None
        except OverflowError:
            raise ValueError("'id' or 'meta' holds an integer over 64 bits; quote it") from None
        return self

    def to_line(self) -> bytes:
        return self.model_dump_json(exclude_none=True).encode() + b"\n"

    def other_fields(self) -> set[str]:
        """The fields that are not part of the format. They are kept, but mean nothing."""
        parts = (self, *self.spans, *self.relations, *(self.entities or ()), *(self.facts or ()))
        return {name for part in parts for name in part.model_extra or ()}

    def _check_span(self, name: str, span: SpanRecord) -> None:
        found = self.text[span.start : span.end]
        if span.end > len(self.text) or not found.strip():
            raise ValueError(
                f"{name} ({span.start} to {span.end}) is empty or outside the text of "
                f"{len(self.text)} characters; offsets count characters, end exclusive"
            )
        if span.text is not None and span.text.strip() != found.strip():
            raise ValueError(f"{name} says {span.text!r}, but its offsets give {found!r}")
        if span.head is not None:
            start, end = span.head
            if start < span.start or end > span.end or not self.text[start:end].strip():
                raise ValueError(f"the head {span.head} of {name} is empty or outside the span")

    def _check_partition(self, name: str, extents: list[Extent]) -> None:
        edges = [0, *(edge for extent in extents for edge in extent), len(self.text)]
        if any(left > right for left, right in pairwise(edges)):
            raise ValueError(f"'{name}' must be in order, apart and within the text")
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if self.text[start:end].strip():
                raise ValueError(f"'{name}' leave out {self.text[start:end][:40]!r} at {start}")


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Turn a fault in the record at `place` into an error that says where it is."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in fault["loc"])
        detail = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if fault["type"] == "missing" and path in (".spans", ".relations"):
            detail += "; write [] if the document has none"
        field = f"'{path[1:]}': " if path else ""
        raise RelvoteError(f"{place}: {field}{detail}.") from error
    except ValueError as error:
        kind = type(error) if isinstance(error, RelvoteError) else RelvoteError
        raise kind(f"{place}: {str(error).rstrip('.')}.") from error
