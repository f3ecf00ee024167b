"""Relation extraction on Apache Spark. It needs the extra `spark`."""

import hashlib
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from weakref import WeakKeyDictionary

import pyarrow
import torch
from pyspark import SparkContext, SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from spacy.tokens import Doc
from spacy.util import is_package, logger

from .errors import RelvoteError, check_choice
from .extraction.annotator import Annotator, make_batches
from .extraction.inputs import Input
from .formats.writers.tables import Row, arrow_schema, make_rows, to_arrow
from .pipeline.components import load_with_voter

_SHIPPED: WeakKeyDictionary[SparkContext, set[str]] = WeakKeyDictionary()


def extract_relations(
    frame: DataFrame,
    pipeline: str | Path,
    *,
    text_column: str = "text",
    id_column: str = "id",
    on_error: str = "raise",
) -> DataFrame:
    """A row for each relation, as `spacy relvote extract` writes them to Parquet.

    `pipeline` is a folder, which is sent to the executors, or a package that they have. Entities
    in a column `spans` are kept. A row whose text is null has no relations. Any other bad row
    fails the job or, with `on_error="skip"`, is left out and named in its executor's log.
    """
    check_choice("on_error", on_error, ("raise", "skip"))
    for column in (text_column, id_column):
        if column not in frame.columns:
            raise RelvoteError(f"The DataFrame has no column '{column}', only {frame.columns}.")
    name, is_shipped = str(pipeline), not is_package(str(pipeline))
    if is_shipped:
        name = _ship(Path(pipeline), frame.sparkSession.sparkContext)
    wanted = {"text": text_column, "id": id_column}
    if "spans" in frame.columns:
        wanted["spans"] = "spans"
    quoted = {key: "`" + column.replace("`", "``") + "`" for key, column in wanted.items()}
    rows = frame.select(*(frame[column].alias(key) for key, column in quoted.items()))
    work = partial(_extract, name=name, is_shipped=is_shipped, on_error=on_error)
    return rows.mapInArrow(work, from_arrow_schema(arrow_schema()))


def _ship(folder: Path, context: SparkContext) -> str:
    """Send the folder once for each state of its files. Returns its name on the executors."""
    if not (folder / "config.cfg").is_file():
        raise RelvoteError(f"'{folder}' is neither an installed package nor a pipeline's folder.")
    files = sorted(path for path in folder.resolve().rglob("*") if path.is_file())
    state = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    name = f"relvote-{hashlib.sha256(ascii(state).encode()).hexdigest()[:16]}.zip"
    if name not in _SHIPPED.setdefault(context, set()):
        path = Path(_staging_folder().name, name)
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
            for file in files:
                archive.write(file, file.relative_to(folder.resolve()))
        context.addArchive(str(path))
        _SHIPPED[context].add(name)
    return name


@cache
def _staging_folder() -> tempfile.TemporaryDirectory[str]:
    """It lasts as long as the driver, since an executor that starts late fetches from it."""
    return tempfile.TemporaryDirectory(prefix="relvote-")


@lru_cache(maxsize=2)
def _load(name: str, is_shipped: bool) -> Annotator[list[Row]]:
    """Once for each Python worker, of which Spark runs one a core."""
    torch.set_num_threads(1)
    return Annotator(load_with_voter(Path(SparkFiles.get(name)) if is_shipped else name), _to_rows)


def _to_rows(docs: Sequence[Doc], spans_key: str | None) -> list[Row]:
    return [*make_rows(docs)]


def _extract(
    batches: Iterator[pyarrow.RecordBatch],
    name: str,
    is_shipped: bool,
    on_error: str,
) -> Iterator[pyarrow.RecordBatch]:
    items = (
        Input(Path(), id_column="id").to_item(f"the row with the id {row['id']!r}", row, None)
        for batch in batches
        for row in batch.to_pylist()
        if row["text"] is not None
    )
    for batch in make_batches(items):
        result = _load(name, is_shipped)(batch)
        for fault in result.faults:
            if on_error == "raise":
                raise RelvoteError(f"Cannot read {fault} To go on, pass on_error='skip'.")
            logger.warning("Skipped %s", fault)
        yield to_arrow(result.encoded)
