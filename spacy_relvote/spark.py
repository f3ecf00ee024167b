"""Relation extraction on Apache Spark. It needs the extra `spark`."""

import hashlib
import tempfile
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from weakref import WeakKeyDictionary

import pyarrow
import torch
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import CharType, NullType, StringType, VarcharType
from spacy.util import is_package, logger

# Only executors need it, and a client of Spark Connect may not have it.
lazy from pyspark.core.files import SparkFiles

from .errors import RelvoteError, check_choice
from .extraction.annotator import Annotator, make_batches
from .extraction.items import TABLE_ROLES, Item, format_id, make_item
from .extraction.loading import load_for_extraction
from .formats.fields import Fields
from .formats.writers.tables import FACTS, RELATIONS, Row
from .io.outputs import replacing
from .io.provenance import is_starter

_SHIPPED: WeakKeyDictionary[object, set[str]] = WeakKeyDictionary()


def extract_relations(
    frame: DataFrame,
    pipeline: str | Path,
    *,
    text_column: str = "text",
    id_column: str = "id",
    on_error: str = "raise",
    facts: bool = False,
) -> DataFrame:
    """A row for each relation, or with `facts` for each fact, as `extract` writes them.

    `pipeline` is a folder, which is sent to the executors, or a package that they have. Entities
    in a column `spans` are kept. A row whose text is null has no relations. Any other bad row
    fails the job or, with `on_error="skip"`, is left out and named in its executor's log.
    """
    check_choice("on_error", on_error, ("raise", "skip"))
    given = {"text": text_column, "id": id_column}
    rows = _select(frame, given)
    name, is_shipped = str(pipeline), not (is_package(str(pipeline)) or is_starter(pipeline))
    if is_shipped:
        name = _ship(Path(pipeline), frame.sparkSession)
    work = partial(
        _extract, name=name, is_shipped=is_shipped, given=given, on_error=on_error, facts=facts
    )
    return rows.mapInArrow(work, from_arrow_schema((FACTS if facts else RELATIONS).arrow_schema()))


def _select(frame: DataFrame, given: Mapping[str, str]) -> DataFrame:
    """The columns that `extract` would find, named by their roles."""
    names, found = frame.columns, Fields(TABLE_ROLES, given).candidates(frame.columns)
    for role, name in given.items():
        if role not in found:
            raise RelvoteError(
                f"The DataFrame has no column '{name}', only {names}. Name one with {role}_column."
            )
    for first, *others in found.values():
        if others:
            raise RelvoteError(
                f"The DataFrame's columns {first + 1} and {others[0] + 1} are both named "
                f"'{names[first]}'. Drop or rename one."
            )
    text = frame.schema[found["text"][0]]
    if not isinstance(text.dataType, StringType | CharType | VarcharType | NullType):
        raise RelvoteError(
            f"The column '{text.name}' has the type {text.dataType.simpleString()}. Make it a "
            "string, with 'cast', or with 'decode' if it is binary."
        )
    # By position, since Spark cannot tell 'text' from 'Text', and reads a dot as a struct's.
    numbered = frame.toDF(*(f"c{number}" for number in range(len(names))))
    return numbered.selectExpr(*(f"c{columns[0]} AS {role}" for role, columns in found.items()))


def _ship(folder: Path, session: SparkSession) -> str:
    """Send the folder once for each state of its files. Returns its name on the executors."""
    if not (folder / "config.cfg").is_file():
        raise RelvoteError(f"'{folder}' is neither an installed package nor a pipeline's folder.")
    files = sorted(path for path in folder.resolve().rglob("*") if path.is_file())
    state = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    name = f"relvote-{hashlib.sha256(ascii(state).encode()).hexdigest()[:16]}.zip"
    # Classic sessions share their context's files. A session of Spark Connect has its own.
    sent = _SHIPPED.setdefault(getattr(session, "sparkContext", session), set())
    if name not in sent:
        path = Path(_staging_folder().name, name)
        if not path.exists():
            with (
                replacing(path, uuid.uuid4()) as whole,
                zipfile.ZipFile(whole, "w", strict_timestamps=False) as archive,
            ):
                for file in files:
                    archive.write(file, file.relative_to(folder.resolve()))
        session.addArtifacts(str(path), archive=True)
        sent.add(name)
    return name


@cache
def _staging_folder() -> tempfile.TemporaryDirectory[str]:
    """It lasts as long as the driver, since an executor that starts late fetches from it."""
    return tempfile.TemporaryDirectory(prefix="relvote-")


@lru_cache(maxsize=2)
def _load(name: str, is_shipped: bool, facts: bool) -> Annotator[list[Row]]:
    """Once for each Python worker, of which Spark runs one a core."""
    torch.set_num_threads(1)
    nlp = load_for_extraction(Path(SparkFiles.get(name)) if is_shipped else name, facts=facts)
    return Annotator(nlp, (FACTS if facts else RELATIONS).rows)


def _extract(
    batches: Iterator[pyarrow.RecordBatch],
    name: str,
    is_shipped: bool,
    given: Mapping[str, str],
    on_error: str,
    facts: bool,
) -> Iterator[pyarrow.RecordBatch]:
    items = (item for batch in batches for item in _read_batch(batch, given))
    for batch in make_batches(items):
        result = _load(name, is_shipped, facts)(batch)
        for fault in result.faults:
            if on_error == "raise":
                raise RelvoteError(f"Cannot read {fault} To go on, pass on_error='skip'.")
            logger.warning("Skipped %s", fault)
        yield (FACTS if facts else RELATIONS).to_arrow(result.encoded)


def _read_batch(batch: pyarrow.RecordBatch, given: Mapping[str, str]) -> Iterator[Item]:
    """Cell by cell, since a string of Spark's can hold any bytes."""
    roles = batch.schema.names
    for row in zip(*batch.columns, strict=True):
        cells = dict(zip(roles, row, strict=True))
        if not cells["text"].is_valid:
            continue
        place = "a row"
        try:
            id = cells.pop("id").as_py()
            place = "a row" if id is None else f"the row with the id {format_id(id)!r}"
            values = {role: cell.as_py() for role, cell in cells.items()}
        except UnicodeDecodeError as error:
            fault = f"{error.object[:60]!r} is not UTF-8. Read the data with its own encoding"
            yield Item(place, {}, fault)
        else:
            yield make_item(place, {**values, "id": id}, None, given)
