"""The records of a CSV, TSV, JSON or Parquet file, one at a time, each with its place."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

lazy import pyarrow
lazy from pyarrow.parquet import ParquetFile

from ..errors import RelvoteError
from .delimited import read_delimited
from .fields import Fields
from .items import is_json, read_items
from .lines import Row
from .record import error_context
from .sources import Source

ROW_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}


def find_row_format(source: Source) -> str:
    """By the content, since JSON and tables are often saved as `.txt`."""
    with source.open() as file:
        if file.read(4) == b"PAR1" or ROW_FORMATS.get(source.suffix) == "parquet":
            return "parquet"
    start = source.read_start()
    is_named = ROW_FORMATS.get(source.suffix) == "jsonl"
    return "jsonl" if is_named or is_json(start) else "csv"


def read_objects(source: Source) -> Iterator[Row]:
    """The records of JSON or Parquet, under the file's own names."""
    return read_parquet(source) if find_row_format(source) == "parquet" else read_items(source)


def read_rows(source: Source, format: str, fields: Fields) -> Iterator[Row]:
    """Rows whose values go by role. What is wrong with the whole file is an error."""
    if format == "csv":
        yield from read_delimited(source, fields)
    elif format == "parquet":
        yield from read_parquet(source, fields)
    else:
        for row in read_items(source):
            with error_context(row.place):
                values = fields.pick(row.values)
            yield row._replace(values=values)


def read_parquet(source: Source, fields: Fields | None = None) -> Iterator[Row]:
    """Without `fields`, every column under its own name, as JSON would have it, less nulls."""
    try:
        with source.open() as raw, ParquetFile(raw, buffer_size=2**20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            with error_context(source.name):
                columns = fields.locate_all(names) if fields else None
            roles = {r: names[n] for r, n in columns.items()} if columns else {n: n for n in names}
            batches = file.iter_batches(256, columns=sorted({*roles.values()}), use_threads=False)
            rows = chain.from_iterable(batch.to_pylist() for batch in batches)
            features = _read_features(file.schema_arrow.metadata or {})
            for number, row in enumerate(rows, start=1):
                row = row if fields else dict.fromkeys(names) | _to_json(row, features)
                values = {role: row[name] for role, name in roles.items() if row[name] is not None}
                yield Row(f"{source.name}, row {number}", number, values)
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        raise RelvoteError(f"{source.name} is not a whole Parquet file ({error}).") from error


def _read_features(metadata: dict[bytes, bytes]) -> Any:
    """Hugging Face's description of the columns, which has the names of class numbers."""
    try:
        return json.loads(metadata[b"huggingface"])["info"]["features"]
    except KeyError, TypeError, ValueError:
        return None


def _to_json(value: Any, feature: Any) -> Any:
    if isinstance(value, str | float | None):
        return value
    if isinstance(feature, list) and feature:
        feature = feature[0]
    feature = feature if isinstance(feature, dict) else {}
    if feature.get("_type") in ("Sequence", "List", "LargeList"):
        return _to_json(value, feature.get("feature"))
    if isinstance(value, dict):
        return {k: _to_json(v, feature.get(k)) for k, v in value.items() if v is not None}
    if isinstance(value, list | tuple):
        return [_to_json(each, feature) for each in value]
    if isinstance(value, int):
        if feature.get("_type") == "ClassLabel" and isinstance(names := feature.get("names"), list):
            # A test set's labels are -1.
            return names[value] if 0 <= value < len(names) else None
        return value
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
