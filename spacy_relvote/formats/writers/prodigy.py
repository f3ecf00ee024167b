"""Pre-annotated tasks for Prodigy's `rel.manual`, where a token belongs to one span at most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import srsly
from spacy.tokens import Doc

from ..docs import make_record
from ..record import Record
from .output import Output, to_lines


def encode(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    """The tasks, and how many spans and relations they leave out."""
    records = [make_record(doc, spans_key) for doc in docs]
    tasks = [*map(_task, records, docs, strict=True)]
    left_out = {
        name: sum(len(getattr(each, name)) for each in records) - sum(len(t[name]) for t in tasks)
        for name in ("spans", "relations")
    }
    return srsly.msgpack_dumps([to_lines(tasks), left_out])


def write(chunks: Iterable[bytes], output: Output) -> None:
    left_out = Counter[str]()
    with output.replacing() as path, path.open("wb") as file:
        for lines, counts in map(srsly.msgpack_loads, chunks):
            file.write(lines)
            left_out.update(counts)
    if left_out["spans"]:
        spans, relations = (f"{n} {name[:-1] if n == 1 else name}" for name, n in left_out.items())
        output.messages.append(
            f"Left out {spans} and {relations}: Prodigy cannot show spans that overlap, so only "
            "the longest are written. The formats labelstudio and brat keep them all."
        )


def _task(record: Record, doc: Doc) -> dict[str, Any]:
    tokens = [
        {"text": t.text, "start": t.idx, "end": t.idx + len(t), "id": t.i}
        | {"ws": bool(t.whitespace_)}
        for t in doc
    ]
    firsts, lasts = ({token[edge]: token["id"] for token in tokens} for edge in ("start", "end"))
    spans = {
        number: {"start": span.start, "end": span.end, "label": span.label}
        | {"token_start": firsts[span.start], "token_end": lasts[span.end]}
        for number, span in enumerate(record.spans)
    }
    for number in _overlapped(record):
        del spans[number]
    relations = [
        {"head": spans[each.head]["token_end"], "child": spans[each.tail]["token_end"]}
        | {"head_span": spans[each.head], "child_span": spans[each.tail], "label": each.label}
        | {"score": each.score, "symmetric": each.symmetric}
        for each in record.relations
        if each.head in spans and each.tail in spans
    ]
    task = {"id": record.id, "text": record.text, "meta": record.meta or {}}
    return task | {"tokens": tokens, "spans": [*spans.values()], "relations": relations}


def _overlapped(record: Record) -> list[int]:
    """The spans that overlap a longer one, or one as long that has more relations."""
    degrees = Counter(end for each in record.relations for end in (each.head, each.tail))
    extents = [range(span.start, span.end) for span in record.spans]
    taken, overlapped = set[int](), []
    for number in sorted(range(len(extents)), key=lambda n: (-len(extents[n]), -degrees[n])):
        if taken.isdisjoint(extents[number]):
            taken.update(extents[number])
        else:
            overlapped.append(number)
    return overlapped
