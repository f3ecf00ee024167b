"""Keys by which a span is found in another tokenisation of its text."""

from collections.abc import Mapping

from spacy.tokens import Span

# Start and end character, and entity type.
SpanKey = tuple[int, int, str]

LabelMap = Mapping[str, str | None]


def span_key(span: Span, label_map: LabelMap) -> SpanKey:
    return span.start_char, span.end_char, label_map.get(span.label_) or span.label_
