"""Spark gives the rows that `extract` does."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from pyarrow import parquet

from spacy_relvote import RelvoteError

from .commands import run
from .test_extract import TEXTS, write_texts

sql = pytest.importorskip("pyspark.sql")
pytestmark = pytest.mark.skipif(shutil.which("java") is None, reason="needs Java 17")

from spacy_relvote.spark import extract_relations  # noqa: E402


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    sessions = []

    def start(master):
        builder = sql.SparkSession.builder.master(master).config("spark.ui.enabled", "false")
        for name in ("spark.driver.host", "spark.driver.bindAddress"):
            builder = builder.config(name, "127.0.0.1")
        builder = builder.config("spark.sql.warehouse.dir", str(tmp_path))
        sessions.append(builder.getOrCreate())
        return sessions[-1]

    yield start
    for session in sessions:
        session.stop()


def single_process_rows(model, texts, folder):
    run("relvote", "extract", model, write_texts(folder / "in.jsonl", texts), folder / "o.parquet")
    return parquet.read_table(folder / "o.parquet").to_pylist()


def assert_same(rows, expected):
    rows = sorted((row.asDict() for row in rows), key=lambda row: int(row["id"]))
    assert rows == [row | {"score": pytest.approx(row["score"], abs=1e-5)} for row in expected]


def test_a_shipped_folder_gives_the_rows_of_extract(start, raw_text_model, tmp_path):
    session, texts = start("local[2]"), TEXTS * 20
    expected = single_process_rows(raw_text_model, texts, tmp_path)
    frame = session.createDataFrame([*enumerate([*texts, None])], "key long, `the.text` string")
    columns = {"text_column": "the.text", "id_column": "key"}
    found = extract_relations(frame.repartition(4), raw_text_model, **columns)
    assert found.columns == [*expected[0]]
    assert_same(found.collect(), expected)

    spans = [[(0, 3, "PERSON"), (19, 23, "ORG")], [(0, 99, "ORG")], None]
    rows = [(n, "Zed joined the old Acme.", each) for n, each in enumerate(spans)]
    schema = "id long, text string, spans array<struct<start: long, end: long, label: string>>"
    frame = session.createDataFrame(rows, schema)
    kept = extract_relations(frame, raw_text_model, on_error="skip").collect()
    assert [(row.id, row.head_text) for row in kept] == [("0", "Zed")]
    with pytest.raises(Exception, match="the row with the id 1"):
        extract_relations(frame, raw_text_model).collect()
    with pytest.raises(RelvoteError, match="no column 'body'"):
        extract_relations(frame, raw_text_model, text_column="body")


@pytest.mark.skipif("RELVOTE_CLUSTER" not in os.environ, reason="slow: set RELVOTE_CLUSTER=1")
def test_an_executor_that_is_killed_midway_changes_nothing(
    start, raw_text_model, tmp_path, monkeypatch
):
    home = Path(sql.__file__).parents[1]
    monkeypatch.setenv("SPARK_HOME", str(home))
    monkeypatch.setenv("SPARK_SCALA_VERSION", "2.13")
    session, texts = start("local-cluster[2,1,1024]"), TEXTS * 4000
    frame = session.createDataFrame([*enumerate(texts)], "id long, text string").repartition(4)
    marker = tmp_path / "killed.json"

    def kill_one_executor(batches):
        """Once some of a partition's relations have been found, kill the JVM above this worker."""
        import pyspark

        task = pyspark.TaskContext.get()
        for batch in batches:
            yield batch
            if task.partitionId() == 2 and not marker.exists():
                pid = os.getpid()
                while (name := Path(f"/proc/{pid}/comm").read_text().strip()) != "java":
                    pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
                assert b"CoarseGrainedExecutorBackend" in Path(f"/proc/{pid}/cmdline").read_bytes()
                marker.write_text(json.dumps([name, pid]))
                os.kill(pid, 9)

    found = extract_relations(frame, raw_text_model)
    rows = found.mapInArrow(kill_one_executor, found.schema).collect()
    assert not Path(f"/proc/{json.loads(marker.read_text())[1]}").exists()
    assert_same(rows, single_process_rows(raw_text_model, texts, tmp_path))
