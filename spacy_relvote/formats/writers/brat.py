"""A folder of pre-annotated documents for brat, with an `annotation.conf` that fits them."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..readers.brat import plain_name
from ..record import Record

_LONGEST_NAME = 60


def write_folder(chunks: Iterable[bytes], path: Path) -> None:
    path.mkdir()
    types, labels = set[str](), set[str]()
    lines = (line for chunk in chunks for line in chunk.splitlines())
    for number, record in enumerate(map(Record.model_validate_json, lines), start=1):
        name = re.sub(r"[^\w-]", "_", str(record.id).removesuffix(".txt"))[-_LONGEST_NAME:] or "_"
        while (path / f"{name}.txt").exists():
            name += f"-{number}"
        (path / f"{name}.txt").write_bytes(record.text.encode())
        (path / f"{name}.ann").write_bytes("".join(_annotations(record)).encode())
        types.update(plain_name(span.label) for span in record.spans)
        labels.update(plain_name(each.label) for each in record.relations)
    relations = [f"{label}\tArg1:<ENTITY>, Arg2:<ENTITY>" for label in sorted(labels)]
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    sections = ["[entities]", *sorted(types), "[relations]", *relations, overlap]
    content = "\n".join([*sections, "[events]", "[attributes]", ""])
    (path / "annotation.conf").write_bytes(content.encode())


def _annotations(record: Record) -> Iterator[str]:
    """What brat has no place for goes into a note, from which `convert` restores it."""
    notes: dict[str, dict[str, object]] = {}
    for number, span in enumerate(record.spans, start=1):
        # A mention cannot hold a line end or a tab, so those part its fragments.
        found = re.compile(r"\S+(?: +\S+)*").finditer(record.text, span.start, span.end)
        parts = {f"{each.start()} {each.end()}": each[0] for each in found}
        yield f"T{number}\t{plain_name(span.label)} {';'.join(parts)}\t{' '.join(parts.values())}\n"
        if plain_name(span.label) != span.label:
            notes[f"T{number}"] = {"label": span.label}
    for number, each in enumerate(record.relations, start=1):
        yield f"R{number}\t{plain_name(each.label)} Arg1:T{each.head + 1} Arg2:T{each.tail + 1}\n"
        score = round(each.score or 0, 3)
        notes[f"R{number}"] = {"label": each.label, "score": score, "symmetric": each.symmetric}
    for number, (id, note) in enumerate(notes.items(), start=1):
        yield f"#{number}\tAnnotatorNotes {id}\t{json.dumps(note, ensure_ascii=False)}\n"
