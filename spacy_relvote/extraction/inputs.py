"""The documents of an input, one at a time, with a fault in place of any that cannot be read."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from spacy.vocab import Vocab

from ..annotation.arguments import has_arguments
from ..errors import RelvoteError, check_choice
from ..formats import lines
from ..formats.docs import make_record
from ..formats.fields import Fields, check_roles
from ..formats.items import is_json
from ..formats.lines import Row, find_fault, number_lines, read_pieces
from ..formats.rows import ROW_FORMATS, read_rows
from ..formats.settings import Settings
from ..formats.sources import Source, content_suffix, list_files
from ..io.corpus_files import parse_docs
from .items import ROLES, TABLE_ROLES, Item, make_item

STDIN = Path("-")
INPUT_FORMATS = ("text", "lines", "jsonl", "csv", "parquet", "docbin")

_SUFFIXES = {**dict.fromkeys((".txt", ".text", ".md"), "text"), **ROW_FORMATS, ".spacy": "docbin"}


@dataclass(frozen=True)
class Input:
    """A file, a folder or standard input. `spans_key` is the span group to keep of a Doc."""

    path: Path
    format: str | None = None
    settings: Settings = field(default_factory=Settings)
    spans_key: str | None = None

    def find_files(self) -> tuple[list[Path], list[Path]]:
        """The files to read, and those of a folder that are in no known format."""
        check_roles(self.settings.fields, ROLES)
        if self.format is not None:
            choices = INPUT_FORMATS[:4] if self.path == STDIN else INPUT_FORMATS
            check_choice("--input-format", self.format, choices)
        if self.path == STDIN:
            return [STDIN], []
        if not self.path.is_dir():
            self.path.stat()
            if self._format_of(self.path) is None:
                raise RelvoteError(
                    f"The name of {self.path} does not say what it holds. Give --input-format one "
                    f"of {', '.join(INPUT_FORMATS)}."
                )
            return [self.path], []
        paths = [self.path / name for name in list_files(self.path)]
        known = [path for path in paths if self._format_of(path)]
        if not known:
            raise RelvoteError(f"{self.path} has no file that ends in {', '.join(_SUFFIXES)}.")
        return known, sorted({*paths} - {*known})

    def is_plain_text(self, files: Iterable[Path]) -> bool:
        return all(self._format_of(path) in ("text", "lines") for path in files)

    def holds(self, output: Path) -> bool:
        """Whether the output is this input, or lies in its folder, under whichever name."""
        with suppress(io.UnsupportedOperation):
            own = os.fstat(sys.stdin.fileno()) if self.path == STDIN else self.path.stat()
            places = (output.resolve(), output.parent.resolve() / output.name)
            around = (each for place in places for each in (place, *place.parents))
            return any(each.exists() and os.path.samestat(each.stat(), own) for each in around)
        return False

    def read(self, files: Iterable[Path]) -> Iterator[Item]:
        for path in files:
            try:
                yield from self._read_file(path)
            except (OSError, RelvoteError) as error:
                if path == self.path:
                    raise
                yield Item(str(path), {}, str(error).removeprefix(f"{path}: "))

    def _format_of(self, path: Path) -> str | None:
        by_name = _SUFFIXES.get(content_suffix(path))
        # In a folder, the option can only say that each line of a text is a document.
        overrides = path == self.path or (by_name, self.format) == ("text", "lines")
        return (self.format if overrides else None) or by_name

    def _read_file(self, path: Path) -> Iterator[Item]:
        format, given = self._format_of(path), dict(self.settings.fields)
        source = Source.on_disk(path, self.settings)
        if path == STDIN:
            source, guess = _open_standard_input(self.settings)
            format = format or guess
        if format in ("jsonl", "csv", "parquet"):
            roles = ROLES if format == "jsonl" else TABLE_ROLES
            rows = read_rows(source, format, Fields(roles, given))
        else:
            given = {}
            read = {"text": _read_whole, "lines": _read_lines}.get(format or "", self._read_docs)
            rows = read(source)
        name = path.name if path == self.path else path.relative_to(self.path).as_posix()
        # A file's name need not be valid Unicode.
        name = os.fsencode(name).decode(errors="backslashreplace")
        for place, number, values, fault in rows:
            id = name if format == "text" else number if path == self.path else f"{name}:{number}"
            yield Item(place, {}, fault) if fault else make_item(place, values, id, given)

    def _read_docs(self, source: Source) -> Iterator[Row]:
        docs = parse_docs(Vocab(), source.read_bytes(), source.name)
        for number, (place, doc) in enumerate(docs, start=1):
            key = self.spans_key if self.spans_key in doc.spans else None
            values = make_record(doc, key, tokens=True).model_dump(exclude_none=True)
            if not has_arguments(doc, key):
                del values["spans"]
            yield Row(place, number, values)


def _open_standard_input(settings: Settings) -> tuple[Source, str]:
    """With the format that its start suggests."""
    source = Source.standard_input(settings)
    stream = io.BufferedReader(sys.stdin.buffer)  # type: ignore[type-var]
    start = replace(source, open_stored=lambda: io.BytesIO(stream.peek())).read_start()
    return replace(source, open_stored=lambda: stream), "jsonl" if is_json(start) else "lines"


def _read_whole(source: Source) -> Iterator[Row]:
    with source.open_text() as file:
        text = file.read(lines.MAX_RECORD_CHARACTERS)
    fault = find_fault(text, source.settings.encoding)
    if len(text) == lines.MAX_RECORD_CHARACTERS:
        fault = f"{fault}. For a document a line, use --input-format lines"
    yield Row(source.name, 1, {"text": text}, fault)


def _read_lines(source: Source) -> Iterator[Row]:
    with source.open_text() as file:
        for number, line in number_lines(read_pieces(file)):
            if line.strip():
                place, fault = (
                    f"{source.name}, line {number}",
                    find_fault(line, source.settings.encoding),
                )
                yield Row(place, number, {"text": line.rstrip("\r\n")}, fault)
