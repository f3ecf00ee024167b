"""The schema file: the labels to teach, their types, and what each one says."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import srsly
from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from ..annotation.relations import NO_RELATION
from ..errors import RelvoteError
from ..formats.record import Extent, Label, error_context

PLACEHOLDER = re.compile(r"\{(head|tail)\}")

_EXAMPLE = 'acquired: {head: ORG, tail: ORG, says: "{head} bought {tail}."}'
_MOST_BYTES = 1_000_000


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Strings = Annotated[tuple[Label, ...], BeforeValidator(_as_list), Field(min_length=1)]


class Example(BaseModel, extra="forbid"):
    """A sentence that has the relation, and the words of it that are the head and the tail."""

    text: str
    head: Label
    tail: Label

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.extents()
        return self

    def extents(self) -> tuple[Extent, Extent]:
        """Where the nearest head and tail stand. Whole words come before parts of words."""
        for pattern in (r"(?<!\w){}(?!\w)", "{}"):
            heads, tails = (
                [match.span() for match in re.finditer(pattern.format(re.escape(name)), self.text)]
                for name in (self.head, self.tail)
            )
            if apart := [(h, t) for h in heads for t in tails if h[1] <= t[0] or t[1] <= h[0]]:
                return min(apart, key=lambda pair: abs(pair[0][0] - pair[1][0]))
        raise ValueError(f"the text must have both {self.head!r} and {self.tail!r}, as written")


class Definition(BaseModel, extra="forbid"):
    """docs/teach.md describes the fields."""

    head: Strings
    tail: Strings
    says: Strings
    symmetric: bool = False
    rules: Annotated[list[str | list[Any]], BeforeValidator(_as_list)] = []
    examples: Annotated[list[Example], BeforeValidator(_as_list)] = []

    @model_validator(mode="before")
    @classmethod
    def _check_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError(f"it needs 'head', 'tail' and 'says'. Write it like {_EXAMPLE}")
        if unknown := [key for key in data if key not in cls.model_fields]:
            raise ValueError(f"it has the field {unknown[0]!r}. Use {', '.join(cls.model_fields)}")
        return data

    @field_validator("says")
    @classmethod
    def _check_statements(cls, says: tuple[str, ...]) -> tuple[str, ...]:
        for statement in says:
            if missing := {"head", "tail"} - {*PLACEHOLDER.findall(statement)}:
                raise ValueError(f"the statement {statement!r} lacks {{{min(missing)}}}")
        return says

    def fits(self, head_type: str, tail_type: str) -> bool:
        return head_type in self.head and tail_type in self.tail


Schema = Mapping[str, Definition]


def read_schema(path: Path) -> Schema:
    with error_context(str(path)):
        data = _load(path)
        if not isinstance(data, dict) or not data:
            raise ValueError(f"it defines no label. Write a line like {_EXAMPLE}")
    schema = {}
    for label, fields in data.items():
        with error_context(f"{path}, label {label!r}"):
            if not isinstance(label, str) or label.strip() in ("", NO_RELATION):
                raise ValueError("that cannot be a label. Choose a name, and put it in quotes")
            schema[label] = Definition.model_validate(fields)
    return schema


def entity_types(schema: Schema) -> set[str]:
    return {name for each in schema.values() for name in (*each.head, *each.tail)}


def check_types(schema: Schema, known: Collection[str], source: str) -> None:
    """`source` says where the `known` entity types come from."""
    for label, definition in schema.items():
        for name in (*definition.head, *definition.tail):
            if name not in known:
                raise RelvoteError(
                    f"The label {label!r} has the entity type {name!r}, which is not among those "
                    f"of {source}: {', '.join(sorted(known)) or 'there are none'}. Use one of "
                    "them, another --base, or texts with 'spans' of that type."
                )


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise ValueError(f"a schema has at most {_MOST_BYTES:,} bytes")
    try:
        return srsly.yaml_loads(content)
    except ValueError as error:
        cause: Any = error.__context__
        if getattr(cause, "problem_mark", None) is None:
            raise ValueError("it is not YAML in UTF-8. Save it so") from error
        problem = cause.problem.split(" with value")[0]
        raise ValueError(
            f"line {cause.problem_mark.line + 1} is not YAML: {problem}. Indent with "
            'spaces, list each label once, and put each statement in straight quotes (")'
        ) from error
