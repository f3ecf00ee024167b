"""A folder of pre-annotated documents for brat, with the configuration that fits them."""

import json
import re
from collections.abc import Iterable, Iterator

from ..readers.brat_config import to_name
from ..record import Record
from .output import Output, split_lines

_LONGEST_NAME = 56
# In a line of visual.conf, a bar parts two labels and angle brackets call a macro.
_LOOKALIKES = str.maketrans("|<>", "\N{BROKEN BAR}\u2039\u203a")


def write(chunks: Iterable[bytes], output: Output) -> None:
    with output.replacing() as path:
        path.mkdir()
        records = map(Record.model_validate_json, split_lines(chunks))
        for number, record in enumerate(records, start=1):
            name = _file_name(record)
            while (path / f"{name}.txt").exists():
                name += f"-{number}"
            (path / f"{name}.txt").write_bytes(record.text.encode())
            (path / f"{name}.ann").write_bytes("".join(_annotations(record)).encode())
            output.types.update(span.label for span in record.spans)
            output.labels.update(each.label for each in record.relations)
            output.symmetric.update(each.label for each in record.relations if each.symmetric)
        for name, lines in (("annotation", _annotation_conf), ("visual", _visual_conf)):
            (path / f"{name}.conf").write_bytes("\n".join([*lines(output), ""]).encode())


def _file_name(record: Record) -> str:
    name = re.sub(r"[^\w-]", "_", str(record.id).removesuffix(".txt"))[-_LONGEST_NAME:]
    # brat does not list a file whose name starts so.
    return f"_{name}" if not name or name.startswith("hidden_") else name


def _annotations(record: Record) -> Iterator[str]:
    for number, span in enumerate(record.spans, start=1):
        # A mention cannot hold a line end or a tab, so those part its fragments.
        found = re.compile(r"\S+(?: +\S+)*").finditer(record.text, span.start, span.end)
        parts = {f"{each.start()} {each.end()}": each[0] for each in found}
        yield f"T{number}\t{to_name(span.label)} {';'.join(parts)}\t{' '.join(parts.values())}\n"
    for number, each in enumerate(record.relations, start=1):
        yield f"R{number}\t{to_name(each.label)} Arg1:T{each.head + 1} Arg2:T{each.tail + 1}\n"
    for number, each in enumerate(record.relations, start=1):
        score = each.score and round(each.score, 3)
        note = {"label": each.label, "score": score, "symmetric": each.symmetric}
        yield f"#{number}\tAnnotatorNotes R{number}\t{json.dumps(note, ensure_ascii=False)}\n"


def _annotation_conf(output: Output) -> Iterator[str]:
    yield from ("[entities]", *map(to_name, sorted(output.types)), "[relations]")
    for label in sorted(output.labels):
        kind = ", <REL-TYPE>:symmetric" if label in output.symmetric else ""
        yield f"{to_name(label)}\tArg1:<ENTITY>, Arg2:<ENTITY>{kind}"
    yield "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    yield from ("[events]", "[attributes]")


def _visual_conf(output: Output) -> Iterator[str]:
    yield "[labels]"
    for label in sorted(output.types | output.labels):
        yield f"{to_name(label)} | {' '.join(label.translate(_LOOKALIKES).split())}"
    yield "[drawing]"
    yield "SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken"
    yield "ARC_DEFAULT\tcolor:black, arrowHead:triangle-5"
    yield from (f"{to_name(label)}\tarrowHead:none" for label in sorted(output.symmetric))
