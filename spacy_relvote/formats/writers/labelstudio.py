"""Pre-annotated tasks for Label Studio, and the labelling config that they fit."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

from spacy.tokens import Doc

from ...io.outputs import refuse_folder, write_chunks
from ..docs import make_record
from ..readers.labelstudio import MODEL_VERSION
from ..record import Record, RelationRecord
from .output import Output, fit_for_xml, split_lines, to_lines

_TEXT, _LABELS = "text", "label"


def encode(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return to_lines(_task(make_record(doc, spans_key)) for doc in docs)


def write(chunks: Iterable[bytes], output: Output) -> None:
    config = output.path.with_suffix(".config.xml")
    refuse_folder(config)
    with output.replacing() as tasks_path, output.replacing(config) as config_path:
        write_chunks(_array(chunks, output), tasks_path)
        write_chunks(_config(output), config_path)
    output.messages.append(f"Give the Label Studio project the labelling config in {config}.")


def _array(chunks: Iterable[bytes], output: Output) -> Iterator[bytes]:
    yield b"["
    for number, line in enumerate(split_lines(chunks)):
        for result in json.loads(line)["predictions"][0]["result"]:
            output.types.update(result.get("value", {}).get("labels", ()))
            output.labels.update(result.get("labels", ()))
        yield b"," * bool(number) + b"\n" + line
    yield b"\n]\n"


def _config(output: Output) -> bytes:
    """Label Studio does not save a label that the config lacks."""
    view = ElementTree.Element("View")
    for tag, attributes, names in (
        ("Relation", {"choice": "multiple"}, output.labels),
        ("Label", {"name": _LABELS, "toName": _TEXT}, output.types),
    ):
        group = ElementTree.SubElement(view, f"{tag}s", attributes)
        for name in sorted(names):
            ElementTree.SubElement(group, tag, value=fit_for_xml(name))
    ElementTree.SubElement(view, "Text", name=_TEXT, value=f"${_TEXT}")
    ElementTree.indent(view)
    return ElementTree.tostring(view, "utf-8") + b"\n"


def _task(record: Record) -> dict[str, Any]:
    results: list[dict[str, Any]] = [
        {
            **{"id": f"s{number}", "type": "labels", "from_name": _LABELS, "to_name": _TEXT},
            "value": {
                **{"start": span.start, "end": span.end, "labels": [span.label]},
                "text": record.text[span.start : span.end],
            },
        }
        for number, span in enumerate(record.spans)
    ]
    on_one_way_arrows = set[str]()
    for (head, tail), relations in _arrows(record.relations).items():
        symmetric = [each.label for each in relations if each.symmetric]
        is_two_way = len(symmetric) == len(relations)
        on_one_way_arrows.update([] if is_two_way else symmetric)
        results.append(
            {"type": "relation", "from_id": f"s{head}", "to_id": f"s{tail}"}
            | {"direction": "bi" if is_two_way else "right"}
            | {"labels": [each.label for each in relations], "score": _lowest_score(relations)}
        )
    prediction = {"model_version": MODEL_VERSION, "score": _lowest_score(record.relations)}
    return {
        "data": {_TEXT: record.text, "doc_id": record.id},
        **({"meta": {"symmetric": sorted(on_one_way_arrows)}} if on_one_way_arrows else {}),
        "predictions": [prediction | {"result": results}],
    }


def _arrows(relations: Sequence[RelationRecord]) -> dict[tuple[int, int], list[RelationRecord]]:
    """Label Studio keeps one arrow from a region to another, so a pair has room for two.

    Symmetric labels take the one that no directed label needs, if there is one.
    """
    directed = {(each.head, each.tail) for each in relations if not each.symmetric}
    arrows = defaultdict[tuple[int, int], list[RelationRecord]](list)
    for each in relations:
        ends = each.head, each.tail
        if each.symmetric:
            ends = min(ends, ends[::-1], key=lambda pair: (pair in directed, pair not in arrows))
        arrows[ends].append(each)
    return arrows


def _lowest_score(relations: Sequence[RelationRecord]) -> float:
    return min((each.score for each in relations if each.score is not None), default=1.0)
