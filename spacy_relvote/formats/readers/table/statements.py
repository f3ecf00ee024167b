"""What one record says: its text, its entities and its triples."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...fields import Fields
from ..semeval import has_tags, read_tags
from . import roles
from .values import Argument, add_parts, parse_cell, read_argument, read_list, split_triple, to_text

_TRUE = ("1", "true", "yes")


class Triple(NamedTuple):
    head: Argument
    tail: Argument
    labels: list[str]
    loss: str | None = None
    # Its parts have no names, so their order is a guess.
    is_ordered: bool = False


class Statement(NamedTuple):
    text: str | None
    tokens: list[str] | None
    id: str | int | None
    entities: list[Argument]
    triples: list[Triple]
    is_pair: bool
    # It does not even say that the text has no relations.
    is_blank: bool = False


class Interpreter:
    """Reads records whose values go by role. In a layout that `is_known`, no name is in doubt."""

    def __init__(self, given: Mapping[str, str], *, is_known: bool = False) -> None:
        self.given, rivals = given, {} if is_known else roles.RIVALS
        # A role of a pair may stand in the record itself, or in each item of its list.
        self.record, self.triple, self.entity = (
            Fields(
                usual,
                {role: name for role, name in self.given.items() if role in usual},
                (("text",), ("tokens",)),
                optional=roles.PAIR,
                rivals=rivals if usual is roles.RECORD else {},
            )
            for usual in (roles.RECORD, roles.TRIPLE, roles.ENTITY)
        )

    def unused_roles(self) -> list[str]:
        found = self.record.found | self.triple.found | self.entity.found
        return [role for role in self.given if role not in found]

    def is_pair(self, values: dict[str, Any]) -> bool:
        """Whether the record itself has the two arguments, and no list of relations."""
        listed = values.get("relations")
        if listed is not None and self.given.get("head", "").isdecimal():
            return False
        items = listed if isinstance(listed, list) else [listed or ""]
        return _has_pair(values) and all(isinstance(each, str) for each in items)

    def parse(self, values: dict[str, Any]) -> Statement:
        text, tokens = _read_words(values)
        id = values.get("id")
        id = id if type(id) is int and abs(id) < 2**63 else to_text(id, "id")
        entities = [*map(self._read_entity, read_list(values.get("entities"), "entities"))]
        if has_tags(text or " ".join(tokens or ())):
            text, extents = read_tags(text or " ".join(tokens or ()))
            head, tail = (
                Argument(None, text[a:b].strip(), to_text(values.get(f"{end}_type"), "type"), a, b)
                for end, (a, b) in zip(("head", "tail"), extents, strict=True)
            )
            return Statement(text, None, id, [], [_with_labels(head, tail, values)], True)
        if self.is_pair(values):
            pair = self._read_pair(values)
            triples = [pair] if pair.head or pair.tail else []
            return Statement(
                text, tokens, id, entities, triples, True, not triples and not any(pair.labels)
            )
        listed = values.get("relations")
        if listed is None and isinstance(parse_cell(values.get("label")), list | dict):
            listed = values["label"]
        elif listed is None and any(role.startswith(("head_", "tail_")) for role in values):
            return Statement(text, tokens, id, entities, [self._read_pair(values)], True)
        items = read_list(listed, "relations")
        if len(items) == 3 and all(isinstance(x, str) and len(split_triple(x)) < 3 for x in items):
            items = [items]
        triples = [*map(self._read_triple, items)]
        return Statement(text, tokens, id, entities, triples, False, listed is None)

    def _read_entity(self, item: Any) -> Argument:
        entity = read_argument(item, self.entity)
        return (
            Argument(name=to_text(item, "name"))
            if isinstance(item, str) and entity.value
            else entity
        )

    def _read_pair(self, values: dict[str, Any]) -> Triple:
        head, tail = (
            add_parts(read_argument(values.get(end), self.entity), values, end)
            for end in ("head", "tail")
        )
        for end, each in (("head", head), ("tail", tail)):
            if each.is_placed and each.name is None and isinstance(values.get(end), str):
                each.name = to_text(each.value, end)
        triple = _with_labels(head, tail, values)
        if not head or not tail:
            role = "tail" if head else "head"
            return triple._replace(loss=f"it has no {role} (see --fields {role}=NAME)")
        return triple

    def _read_triple(self, item: Any) -> Triple:
        if isinstance(item, str):
            item = parsed if isinstance(parsed := parse_cell(item), dict) else split_triple(item)
        if isinstance(item, dict):
            triple = self._read_pair(values := self.triple.pick(item))
            if "label" not in values and len(item) > len(values) and None not in item.values():
                loss = "it has no label under a usual name (see --fields label=NAME)"
                return triple._replace(loss=triple.loss or loss)
            return triple
        if not isinstance(item, list) or len(item) < 3 or (len(item) > 3 and not self.given):
            loss = "it does not have three parts (see --fields head=1,label=2,tail=3)"
            return Triple(Argument(), Argument(), [], loss)
        order = ("head", "label", "tail") if isinstance(item[1], str) else ("head", "tail", "label")
        given = self.triple.pick({f"part {n}": each for n, each in enumerate(item)})
        return self._read_pair(dict(zip(order, item, strict=False)) | given)._replace(
            is_ordered=not given
        )


def _has_pair(values: dict[str, Any]) -> bool:
    return all(
        any(f"{end}{part}" in values for part in ("", "_text", "_start", "_span"))
        for end in ("head", "tail")
    )


def _read_words(values: dict[str, Any]) -> tuple[str | None, list[str] | None]:
    text, tokens = values.get("text"), parse_cell(values.get("tokens"))
    if isinstance(text, str) and re.match(r"""\[\s*["']""", text):
        text = parse_cell(text)
    if isinstance(text, list):
        text, tokens = None, text
    if isinstance(tokens, str) and text is None:
        tokens = tokens.split()
    if not isinstance(tokens, list) or not all(isinstance(each, str) for each in tokens):
        tokens = None
    if not isinstance(text, str) or not text.strip():
        text = None
    if text is None and not tokens:
        raise ValueError("it has no text (see --fields text=NAME)")
    return text, tokens or None


def _with_labels(head: Argument, tail: Argument, values: dict[str, Any]) -> Triple:
    label = parse_cell(values.get("label", values.get("relations")))
    labels = [to_text(each, "label") for each in (label if isinstance(label, list) else [label])]
    if (to_text(values.get("reversed"), "reversed") or "").lower() in _TRUE:
        head, tail = tail, head
    # An empty list of labels says that there is no relation, and an empty cell says nothing.
    return Triple(head, tail, [each or "" for each in labels] or ["no_relation"])
