"""From a row of a file or of a DataFrame to the fields of a native record."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..formats.items import parse_value

TABLE_ROLES = {name: [name] for name in ("text", "id", "spans")}
ROLES = TABLE_ROLES | {name: [name] for name in ("tokens", "sentences", "entities", "meta")}


class Item(NamedTuple):
    """A document as the `fields` of a native record, or the `fault` that kept it from being one."""

    place: str
    fields: dict[str, Any]
    fault: str | None = None


def make_item(
    place: str, values: Mapping[str, Any], default_id: object, given: Mapping[str, str]
) -> Item:
    """`values` go by role, and `given` has the names that the user chose for some roles.

    Other programs also write keys such as `tokens` or `meta`. Unless it was given, a value that
    does not have the shape of its role is one of theirs, and is left alone.
    """
    text, id = values.get("text"), values.get("id")
    if not isinstance(text, str):
        found = "no text" if text is None else f"{type(text).__name__}, not a string,"
        name = given.get("text", "text")
        return Item(place, {}, f"it has {found} under '{name}' (see --fields text=NAME)")
    if id is None and "id" in given:
        return Item(place, {}, f"it has no id under '{given['id']}'")
    fields = {
        role: values[role]
        for role, fits in _SHAPES.items()
        if values.get(role) not in (None, "") and (role in given or fits(values[role]))
    }
    if "spans" not in fields:
        fields.pop("entities", None)
    else:
        try:
            fields["spans"] = _read_spans(fields["spans"])
        except ValueError as error:
            return Item(place, {}, f"'spans': {error}")
    return Item(place, {**fields, "text": text, "id": format_id(default_id if id is None else id)})


def format_id(id: object) -> int | str:
    """Bytes are written as SQL's `hex` writes them."""
    if isinstance(id, bytes):
        return id.hex().upper()
    return id if type(id) is int else str(id)


def _read_spans(spans: Any) -> Any:
    """A cell holds them as JSON, and a struct has a null for each field that a span lacks."""
    if isinstance(spans, str):
        spans = parse_value(spans)
    if isinstance(spans, list) and all(isinstance(span, dict) for span in spans):
        return [{k.lower(): v for k, v in span.items() if v is not None} for span in spans]
    return spans


def _may_be_spans(value: object) -> bool:
    if isinstance(value, str):
        return value.lstrip().startswith("[")
    return isinstance(value, list) and not any(isinstance(each, str) for each in value)


def _are_extents(value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(
        isinstance(each, list | tuple) and [*map(type, each)] == [int, int] for each in value
    )


def _are_entities(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(e, dict) and "mentions" in e for e in value)


_SHAPES = {
    "spans": _may_be_spans,
    "tokens": _are_extents,
    "sentences": _are_extents,
    "entities": _are_entities,
    "meta": lambda value: isinstance(value, dict),
}
