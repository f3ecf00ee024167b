"""The records of a CSV, TSV, JSON or Parquet file, one at a time, each with its place."""

from collections.abc import Iterator
from itertools import chain

lazy import pyarrow
lazy from pyarrow.parquet import ParquetFile

from ..errors import RelvoteError
from .delimited import read_delimited
from .fields import Fields
from .items import read_items
from .lines import Row
from .record import error_context
from .sources import Source

ROW_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}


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
    """Without `fields`, every column under its own name. Nulls are left out."""
    try:
        with source.open() as raw, ParquetFile(raw, buffer_size=2**20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            with error_context(source.name):
                columns = fields.locate_all(names) if fields else None
            roles = {r: names[n] for r, n in columns.items()} if columns else {n: n for n in names}
            batches = file.iter_batches(256, columns=sorted({*roles.values()}), use_threads=False)
            rows = chain.from_iterable(batch.to_pylist() for batch in batches)
            for number, row in enumerate(rows, start=1):
                values = {role: row[name] for role, name in roles.items() if row[name] is not None}
                yield Row(f"{source.name}, row {number}", number, values)
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        raise RelvoteError(f"{source.name} is not a whole Parquet file ({error}).") from error
