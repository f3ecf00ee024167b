"""How annotation is stored on a Doc.

Everything is plain data in `doc.user_data`, under keys shaped like those of Span extensions:
they are the only keys that `Doc.from_docs` and `Span.as_doc` carry over and shift. Offsets
count characters from the key's start, so they also outlast retokenisation.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import RelvoteError, check_version

# Version 2 added the source of a relation, and facts.
_VERSION = 2


def user_data(doc: Doc) -> dict[Any, Any]:
    """`doc.user_data`, which spaCy's type stubs limit to string keys."""
    return doc.user_data


def find_keys(doc: Doc, name: str) -> list[tuple[Any, ...]]:
    keys = user_data(doc)
    return [key for key in keys if type(key) is tuple and name in key and key[:2] == ("._.", name)]


def read_entries(doc: Doc, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each stored entry with the character it counts from; `Doc.from_docs` leaves several."""
    for key in find_keys(doc, name):
        # Reading the Span extension directly makes spaCy store its default, None.
        if (entry := user_data(doc)[key]) is not None:
            check_version(entry["version"], _VERSION, "The Doc's relation annotation")
            yield key[2], entry


def store_entry(doc: Doc, name: str, **entry: object) -> tuple[Any, ...]:
    for key in find_keys(doc, name):
        del user_data(doc)[key]
    key = "._.", name, 0, doc[-1].idx + len(doc[-1]) if len(doc) else 0
    user_data(doc)[key] = {"version": _VERSION, **entry}
    return key


def encode_span(doc: Doc, span: Span) -> list[object]:
    if not isinstance(span, Span) or span.doc is not doc or not len(span):
        raise RelvoteError(
            f"A relation's arguments must be non-empty Spans of the Doc that holds it: {span!r} "
            "is not."
        )
    # This is twice as fast as `span.text`.
    text = span.text_with_ws[: span.end_char - span.start_char]
    return [span.start_char, text, span.label_, span.kb_id_, span.id_]


def decode_span(doc: Doc, origin: int, stored: Sequence[Any]) -> Span | None:
    """The stored span, widened to whole tokens, or None where the Doc has other text."""
    offset, text, label, kb_id, span_id = stored
    start = origin + offset
    if start < 0:
        return None
    span = doc.char_span(
        start, start + len(text), label, kb_id, alignment_mode="expand", span_id=span_id
    )
    if span is None or not span.text_with_ws.startswith(text, start - span.start_char):
        return None
    return span


def span_to_dict(span: Span) -> dict[str, Any]:
    place = {"start": span.start_char, "end": span.end_char, "text": span.text}
    return place | {"label": span.label_, "kb_id": span.kb_id_ or None, "id": span.id_ or None}
