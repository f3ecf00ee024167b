"""The documents of an input, one at a time, with a fault in place of any that cannot be read."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import IO, Any, NamedTuple

from spacy.vocab import Vocab
lazy import pyarrow
lazy from pyarrow.parquet import ParquetFile

from ..annotation.arguments import has_arguments
from ..errors import RelvoteError, check_choice
from ..formats.docs import make_record
from ..formats.sources import list_files
from ..io.corpus_files import read_docs

STDIN = Path("-")
MAX_RECORD_BYTES = 64 * 1024**2
INPUT_FORMATS = ("text", "lines", "jsonl", "csv", "parquet", "docbin")

_SUFFIXES = {".txt": "text", ".md": "text", ".tsv": "csv", ".spacy": "docbin", ".ndjson": "jsonl"}
_SUFFIXES |= {f".{name}": name for name in ("text", "jsonl", "csv", "parquet")}
_NOT_UTF8 = "it is not UTF-8. Save the file as UTF-8"
_TOO_LONG = f"it has over {MAX_RECORD_BYTES:,} bytes"
# The fields of a native record that are used beside the text and the id.
_KEPT = ("spans", "tokens", "sentences", "meta")


class Item(NamedTuple):
    """A document as the `fields` of a native record, or the `fault` that kept it from being one."""

    place: str
    fields: dict[str, Any]
    fault: str | None = None


@dataclass(frozen=True)
class Input:
    """`text_column` and `id_column` name columns of a table, or keys of JSON."""

    path: Path
    format: str | None = None
    text_column: str = "text"
    id_column: str | None = None
    spans_key: str | None = None

    def find_files(self) -> tuple[list[Path], list[Path]]:
        """The files to read, and those of a folder that are in no known format."""
        if self.format is not None:
            check_choice("--input-format", self.format, INPUT_FORMATS)
        if self.path == STDIN:
            check_choice("--input-format", self.format or "lines", INPUT_FORMATS[:4])
            return [STDIN], []
        if not self.path.is_dir():
            self.path.stat()
            if self.format is None and self.path.suffix.lower() not in _SUFFIXES:
                raise RelvoteError(
                    f"The name of {self.path} does not say what it holds. Give --input-format one "
                    f"of {', '.join(INPUT_FORMATS)}."
                )
            return [self.path], []
        paths = [self.path / name for name in list_files(self.path)]
        known = [path for path in paths if path.suffix.lower() in _SUFFIXES]
        if not known:
            raise RelvoteError(f"{self.path} has no file that ends in {', '.join(_SUFFIXES)}.")
        return known, sorted({*paths} - {*known})

    def read(self, files: Iterable[Path]) -> Iterator[Item]:
        for path in files:
            try:
                yield from self._read_file(path)
            except (OSError, RelvoteError) as error:
                if path == self.path:
                    raise
                yield Item(str(path), {}, str(error))

    def to_item(self, place: str, row: dict[str, Any], default_id: object) -> Item:
        """The item for one row of a table or one JSON object."""
        text, id = row.get(self.text_column), row.get(self.id_column or "id")
        if not isinstance(text, str):
            return Item(place, {}, f"it has no text under '{self.text_column}' (see --text-column)")
        if id is None and self.id_column is not None:
            return Item(place, {}, f"it has no id under '{self.id_column}'")
        id = default_id if id is None else id
        fields = {name: row[name] for name in _KEPT if row.get(name) is not None}
        return Item(place, {**fields, "text": text, "id": id if type(id) is int else str(id)})

    def _read_file(self, path: Path) -> Iterator[Item]:
        by_name = _SUFFIXES.get(path.suffix.lower())
        # In a folder, the option can only say that each line of a text is a document.
        overrides = path == self.path or (by_name, self.format) == ("text", "lines")
        format = (self.format if overrides else None) or by_name
        name = path.name if path == self.path else path.relative_to(self.path).as_posix()
        prefix = "" if path == self.path else f"{name}:"
        if format == "parquet":
            yield from self._read_parquet(path, prefix)
        elif format == "docbin":
            yield from self._read_docbin(path, prefix)
        else:
            source = "standard input" if path == STDIN else str(path)
            with _open(path) as file:
                if format == "text":
                    yield _read_whole(file, source, name)
                elif format == "csv":
                    yield from self._read_csv(file, source, prefix)
                else:
                    yield from self._read_lines(file, source, prefix, format)

    def _read_lines(
        self, file: IO[str], name: str, prefix: str, format: str | None
    ) -> Iterator[Item]:
        for number, line in enumerate(_bounded_lines(file), start=1):
            place, id = f"{name}, line {number}", _default_id(prefix, number)
            if line is None:
                yield Item(place, {}, _TOO_LONG)
            elif line.strip():
                format = format or ("jsonl" if line.lstrip().startswith("{") else "lines")
                if not _is_utf8(line):
                    yield Item(place, {}, _NOT_UTF8)
                elif format == "lines":
                    yield Item(place, {"text": line.rstrip("\r\n"), "id": id})
                else:
                    yield self._parse_json(place, line, id)

    def _parse_json(self, place: str, line: str, id: object) -> Item:
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            return Item(place, {}, f"it is not JSON ({getattr(error, 'msg', error)})")
        if not isinstance(row, dict):
            return Item(place, {}, "it is not a JSON object")
        return self.to_item(place, row, id)

    def _read_csv(self, file: IO[str], name: str, prefix: str) -> Iterator[Item]:
        csv.field_size_limit(MAX_RECORD_BYTES)
        first = next((line for line in file if line.strip()), "")
        if not _is_utf8(first):
            raise RelvoteError(f"{name}: {_NOT_UTF8}.")
        headers = {mark: next(csv.reader([first], delimiter=mark), []) for mark in ",;\t"}
        mark = max(
            headers, key=lambda mark: (self.text_column in headers[mark], len(headers[mark]))
        )
        self._check_columns(name, header := headers[mark])
        reader = csv.reader(file, delimiter=mark, strict=True)
        for number in count(1):
            place = f"{name}, line {reader.line_num + 2}"
            try:
                cells = next(filter(None, reader))
            except StopIteration:
                return
            except csv.Error as error:
                last = reader.line_num + 1
                yield Item(place, {}, f"its quotes do not pair up, as far as line {last} ({error})")
                continue
            if len(cells) != len(header):
                yield Item(place, {}, f"it has {len(cells)} cells, and the header {len(header)}")
            elif not _is_utf8("".join(cells)):
                yield Item(place, {}, _NOT_UTF8)
            else:
                row = {k: v for k, v in zip(header, cells, strict=True) if k not in _KEPT}
                yield self.to_item(place, row, _default_id(prefix, number))

    def _read_parquet(self, path: Path, prefix: str) -> Iterator[Item]:
        try:
            with ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
                self._check_columns(str(path), names := file.schema_arrow.names)
                wanted = {self.text_column, self.id_column or "id", "spans"} & {*names}
                batches = file.iter_batches(256, columns=sorted(wanted), use_threads=False)
                rows = chain.from_iterable(batch.to_pylist() for batch in batches)
                for number, row in enumerate(rows, start=1):
                    yield self.to_item(f"{path}, row {number}", row, _default_id(prefix, number))
        except (pyarrow.ArrowException, UnicodeDecodeError) as error:
            raise RelvoteError(f"{path} is not a whole Parquet file ({error}).") from error

    def _read_docbin(self, path: Path, prefix: str) -> Iterator[Item]:
        for number, (place, doc) in enumerate(read_docs(Vocab(), path), start=1):
            key = self.spans_key if self.spans_key in doc.spans else None
            row = make_record(doc, key, tokens=True).model_dump(exclude_none=True)
            if not has_arguments(doc, key):
                del row["spans"]
            yield Input(path).to_item(place, row, _default_id(prefix, number))

    def _check_columns(self, name: str, columns: list[str]) -> None:
        for option, column in (("text", self.text_column), ("id", self.id_column)):
            if column is not None and column not in columns:
                raise RelvoteError(
                    f"{name} has no column '{column}', only {str(columns)[:200]}. Name one with "
                    f"--{option}-column."
                )


def _open(path: Path) -> IO[str]:
    """Bytes that are not UTF-8 are let through, so that they spoil only their own record."""
    file = sys.stdin.buffer if path == STDIN else path.open("rb")
    return io.TextIOWrapper(file, "utf-8-sig", errors="surrogateescape", newline="")


def _is_utf8(text: str) -> bool:
    return "\0" not in text[:2] and text.encode(errors="ignore") == text.encode(errors="replace")


def _default_id(prefix: str, number: int) -> object:
    return f"{prefix}{number}" if prefix else number


def _read_whole(file: IO[str], place: str, id: str) -> Item:
    text = file.read(MAX_RECORD_BYTES)
    if file.read(1):
        return Item(place, {}, f"{_TOO_LONG}. For a document a line, use --input-format lines")
    return Item(place, {"text": text, "id": id}, None if _is_utf8(text) else _NOT_UTF8)


def _bounded_lines(file: IO[str]) -> Iterator[str | None]:
    """The lines, with None for one that is too long to hold."""
    while line := file.readline(MAX_RECORD_BYTES):
        too_long = False
        while len(line) == MAX_RECORD_BYTES and not line.endswith("\n"):
            line, too_long = file.readline(MAX_RECORD_BYTES), True
        yield None if too_long else line
