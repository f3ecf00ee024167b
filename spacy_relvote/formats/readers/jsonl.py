"""The native format: JSON Lines, a record a line."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, DraftRelation, Mention
from ..record import UncheckedRecord
from ..settings import Settings

HINT = "List them under 'relations'."


def recognises(item: dict[str, Any]) -> bool:
    relations = item.get("relations")
    first = relations[0] if isinstance(relations, list) and relations else None
    return "spans" in item and isinstance(first, dict) and "tail" in first


def resembles(item: dict[str, Any]) -> bool:
    """Whether an object that no reader recognises is best reported on as a native record."""
    return "text" in item or "spans" in item


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    yield to_draft(UncheckedRecord.model_validate(item))


def to_draft(record: UncheckedRecord, **settings: Any) -> Draft:
    record.check_pairs()
    mentions = [
        Mention(number, [(span.start, span.end)], span.label, span.text, span.head, dict(span))
        for number, span in enumerate(record.spans)
    ]
    return Draft(
        record.text,
        mentions,
        [
            DraftRelation(r.head, r.tail, r.label, r.symmetric, fields=dict(r))
            for r in record.relations
        ],
        unjudged_pairs=[*record.unjudged.pairs] if record.unjudged else [],
        unjudged_labels=record.unjudged.labels if record.unjudged else [],
        tokens=record.tokens,
        sentences=record.sentences,
        fields=dict(record),
        is_strict=True,
        **settings,
    )
