"""Prodigy's `rel.manual` tasks, as `db-out` writes them."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..draft import Draft, DraftRelation, Mention
from ..fields import name_key
from ..record import Extent
from ..settings import Settings
from .lenient import OUTSIDE, Listed, Name, Offset

HINT = "In Prodigy, run db-out on the dataset of the rel.manual recipe, and not of ner.manual."


class _Span(BaseModel):
    start: Offset
    end: Offset
    text: Name
    label: Name
    token_end: Offset


class _Relation(BaseModel):
    # The last token of each span.
    head: Offset
    child: Offset
    head_span: _Span | None = None
    child_span: _Span | None = None
    symmetric: bool = False
    label: Name


class _Task(BaseModel):
    text: str
    tokens: Listed[_Span] = []
    spans: Listed[_Span] = []
    relations: Listed[_Relation] = []
    answer: str = "accept"
    meta: dict[str, Any] | None = None


def recognises(item: dict[str, Any]) -> bool:
    lists = (item.get(name) for name in ("relations", "tokens"))
    firsts = [each[0] for each in lists if isinstance(each, list) and each]
    has_parts = any(
        isinstance(first, dict) and {"child", "child_span", "ws"} & {*first} for first in firsts
    )
    return "text" in item and ("_input_hash" in item or has_parts)


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    task = _Task.model_validate(item)
    draft = Draft(task.text, fields={"meta": task.meta or None, "id": item.get("id")})
    if name_key(task.answer) != "accept":
        draft.loss = f"its answer is '{task.answer}'"
    if all(task.text[each.start : each.end] == each.text for each in task.tokens):
        draft.tokens = [(each.start, each.end) for each in task.tokens]
    numbers: dict[tuple[Extent, str | None], int] = {}

    def add(span: _Span, repair: str | None = None) -> int:
        number, extent = len(draft.mentions), (span.start, span.end)
        draft.mentions.append(Mention(number, [extent], span.label, span.text, repair=repair))
        numbers.setdefault((extent, None), number)
        return numbers.setdefault((extent, span.label), number)

    for span in task.spans:
        add(span)
    by_last_token = dict(enumerate(task.tokens)) | {span.token_end: span for span in task.spans}

    def find(span: _Span | None, last_token: int) -> int | None:
        if span is None and last_token != OUTSIDE:
            span = by_last_token.get(last_token)
        if span is None:
            return None
        extent = span.start, span.end
        number = numbers.get((extent, span.label), numbers.get((extent, None)))
        return add(span, "only a relation lists it") if number is None else number

    for each in task.relations:
        ends = find(each.head_span, each.head), find(each.child_span, each.child)
        draft.links.append(DraftRelation(*ends, each.label, each.symmetric))
    yield draft
