"""Pre-annotated tasks for Label Studio and Prodigy."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ...io.outputs import write_chunks
from ..docs import make_record
from ..readers.labelstudio import MODEL_VERSION
from ..record import Record


def encode_label_studio(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return _lines(_label_studio_task(make_record(doc, spans_key)) for doc in docs)


def encode_prodigy(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return _lines(_prodigy_task(make_record(doc, spans_key), doc) for doc in docs)


def write_array(chunks: Iterable[bytes], path: Path) -> None:
    def pieces() -> Iterator[bytes]:
        yield b"["
        lines = (line for chunk in chunks for line in chunk.splitlines())
        yield from (b"," * bool(number) + b"\n" + line for number, line in enumerate(lines))
        yield b"\n]\n"

    write_chunks(pieces(), path)


def _lines(tasks: Iterable[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(task, ensure_ascii=False) + "\n" for task in tasks).encode()


def _label_studio_task(record: Record) -> dict[str, Any]:
    """For a project whose <Text> is named "text" and whose <Labels> are named "label"."""
    regions = [
        {
            **{"id": f"s{number}", "type": "labels", "from_name": "label", "to_name": "text"},
            "value": {
                **{"start": span.start, "end": span.end, "labels": [span.label]},
                "text": record.text[span.start : span.end],
            },
        }
        for number, span in enumerate(record.spans)
    ]
    relations = [
        {"type": "relation", "from_id": f"s{each.head}", "to_id": f"s{each.tail}"}
        | {"direction": "bi" if each.symmetric else "right", "labels": [each.label]}
        | {"score": each.score}
        for each in record.relations
    ]
    prediction = {"model_version": MODEL_VERSION, "result": [*regions, *relations]}
    return {"data": {"text": record.text, "doc_id": record.id}, "predictions": [prediction]}


def _prodigy_task(record: Record, doc: Doc) -> dict[str, Any]:
    tokens = [
        {
            "text": t.text,
            "start": t.idx,
            "end": t.idx + len(t),
            "id": t.i,
            "ws": bool(t.whitespace_),
        }
        for t in doc
    ]
    firsts, lasts = ({token[edge]: token["id"] for token in tokens} for edge in ("start", "end"))
    spans = [
        {"start": span.start, "end": span.end, "label": span.label}
        | {"token_start": firsts[span.start], "token_end": lasts[span.end]}
        for span in record.spans
    ]
    relations = [
        {"head": spans[each.head]["token_end"], "child": spans[each.tail]["token_end"]}
        | {"head_span": spans[each.head], "child_span": spans[each.tail], "label": each.label}
        | {"score": each.score, "symmetric": each.symmetric}
        for each in record.relations
    ]
    task = {"id": record.id, "text": record.text, "meta": record.meta or {}}
    return task | {"tokens": tokens, "spans": spans, "relations": relations}
