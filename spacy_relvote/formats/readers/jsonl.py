"""The native format: JSON Lines, a record a line."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from ..draft import Draft, DraftEntity, DraftRelation, Mention
from ..record import FactRecord, RelationRecord, SpanRecord, UncheckedRecord
from ..settings import Settings

HINT = "List them under 'relations', or under 'facts' with their 'entities'."

_OPTIONAL = ("tokens", "sentences", "meta", "entities", "facts")
# What the items of these lists have.
_KEYS = {"entities": {"mentions"}, "facts": {"head", "tail", "label"}}


class _Span(SpanRecord):
    start: int
    end: int
    label: str | None = None  # type: ignore[assignment]


class _Relation(RelationRecord):
    head: int
    tail: int
    label: str | None  # type: ignore[assignment]
    symmetric: Annotated[bool, BeforeValidator(lambda value: value or False)] = False


class _Record(UncheckedRecord):
    """It lets through a span or a relation that is well formed but unusable, for the ledger."""

    spans: list[_Span]  # type: ignore[assignment]
    relations: list[_Relation]  # type: ignore[assignment]


def recognises(item: dict[str, Any]) -> bool:
    spans, relations = (item.get(name) for name in ("spans", "relations"))
    if "text" in item and isinstance(spans, list) and _has_facts(item):
        return True
    if "text" not in item or not isinstance(spans, list) or not isinstance(relations, list):
        return False
    span, relation = (spans or [{"start": 0}])[0], (relations or [None])[0]
    if not isinstance(span, dict) or not isinstance(relation, dict):
        return False
    is_index = _is_index(relation.get("head"))
    is_typed = "label" in span or "type" not in span
    return is_index and is_typed and "start" in span and {"tail", "label"} <= relation.keys()


def resembles(item: dict[str, Any]) -> bool:
    """Whether an object that no reader recognises is best reported on as a native record."""
    return "text" in item and "spans" in item


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    # Other programs use these names for lists of strings, counts and so on.
    foreign = [name for name in _OPTIONAL if name in item and _is_foreign(name, item[name])]
    if item.get("facts") is not None and "facts" not in foreign and not _has_facts(item):
        foreign.append("facts")
    if foreign:
        item = {name: value for name, value in item.items() if name not in foreign}
    draft = to_draft(_Record.model_validate(item), is_strict=False, states_ends="version" in item)
    draft.warnings += [
        f"'{name}' is not in the native layout, and was left out." for name in foreign
    ]
    yield draft


def _is_index(value: Any) -> bool:
    return str(value).removesuffix(".0").isdecimal()


def _has_facts(item: dict[str, Any]) -> bool:
    """Beside relations, a list of facts without entities is some other program's."""
    if item.get("facts") is None or any(_is_foreign(name, item.get(name)) for name in _KEYS):
        return False
    return bool(item.get("entities")) or not item.get("relations")


def _is_foreign(name: str, value: Any) -> bool:
    if name in _KEYS and isinstance(value, list):
        if not all(isinstance(each, dict) and _KEYS[name] <= each.keys() for each in value[:1]):
            return True
        firsts = value[0].get("mentions") or [value[0].get("head", 0)] if value else []
        return not isinstance(firsts, list) or not all(map(_is_index, firsts))
    if name == "meta":
        return not isinstance(value, dict | None)
    is_pairs = isinstance(value, list) and (not value or isinstance(value[0], list))
    return value is not None and not (
        is_pairs and all(type(n) is int for v in value[:1] for n in v)
    )


def to_draft(record: UncheckedRecord, *, is_strict: bool = True, **settings: Any) -> Draft:
    if is_strict:
        record.check_pairs()
    mentions = [
        Mention(number, [(span.start, span.end)], span.label, span.text, span.head, _fields(span))
        for number, span in enumerate(record.spans)
    ]
    return Draft(
        record.text,
        mentions,
        [
            DraftRelation(r.head, r.tail, r.label, r.symmetric, fields=_fields(r))
            for r in record.relations
        ],
        entities={
            number: DraftEntity([*each.mentions], _fields(each))
            for number, each in enumerate(record.entities or ())
        },
        facts=None if record.facts is None else [*map(_to_fact, record.facts)],
        unjudged_pairs=[*record.unjudged.pairs] if record.unjudged else [],
        unjudged_labels=record.unjudged.labels if record.unjudged else [],
        tokens=record.tokens,
        sentences=record.sentences,
        fields=_fields(record),
        is_strict=is_strict,
        is_native=True,
        **settings,
    )


def _to_fact(fact: FactRecord) -> DraftRelation:
    fields, evidence = _fields(fact), fact.evidence or ()
    return DraftRelation(
        fact.head, fact.tail, fact.label, fact.symmetric, fields=fields, evidence=evidence
    )


def _fields(model: BaseModel) -> dict[str, Any]:
    """As `dict(model)`, which takes ten times as long."""
    return {**vars(model), **(model.model_extra or {})}
