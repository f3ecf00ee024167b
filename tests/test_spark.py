"""Spark gives the rows that `extract` does."""

import importlib.util
import json
import os
import shutil
import socket
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from spacy_relvote import RelvoteError

from .commands import run
from .test_extract import TEXTS, write_texts

sql = pytest.importorskip("pyspark.sql")
pytestmark = pytest.mark.skipif(shutil.which("java") is None, reason="needs Java 17")

from spacy_relvote import spark  # noqa: E402
from spacy_relvote.spark import extract_relations  # noqa: E402

LOOPBACK = "127.0.0.1"


@contextmanager
def start(master, folder, settings=()):
    """A session on the loopback interface."""
    addresses = dict.fromkeys(("spark.driver.host", "spark.driver.bindAddress"), LOOPBACK)
    own = {"spark.ui.enabled": "false", "spark.sql.warehouse.dir": str(folder)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", LOOPBACK)
        builder = sql.SparkSession.builder.master(master)
        with builder.config(map=addresses | own | dict(settings)).getOrCreate() as session:
            yield session


@pytest.fixture(scope="class")
def session(tmp_path_factory):
    """A classic session, which is also a server for Spark Connect."""
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": port,
    }
    with start("local[2]", tmp_path_factory.mktemp("warehouse"), settings) as session:
        yield session


def single_process_rows(model, texts, folder, *options):
    source = write_texts(folder / "in.jsonl", texts)
    run("relvote", "extract", model, source, folder / "o.parquet", *options)
    return parquet.read_table(folder / "o.parquet").to_pylist()


def assert_same(rows, expected):
    rows = sorted((row.asDict() for row in rows), key=lambda row: int(row["id"]))
    assert rows == [row | {"score": pytest.approx(row["score"], abs=1e-5)} for row in expected]


class TestOneSession:
    def test_facts_are_those_of_extract(self, session, raw_text_model, tmp_path):
        texts = [f"{TEXTS[0]} {TEXTS[0]}", *TEXTS[1:]]
        expected = single_process_rows(raw_text_model, texts, tmp_path, "--facts")
        assert [row["n_mentions"] for row in expected] == [2, 1]
        frame = session.createDataFrame([*enumerate(texts)], "id long, text string")
        assert_same(extract_relations(frame, raw_text_model, facts=True).collect(), expected)

    def test_the_starter_is_known_by_name(self, session):
        frame = session.createDataFrame([(1, "Oracle has bought Cerner.")], "id long, text string")
        assert [row.label for row in extract_relations(frame, "starter").collect()] == ["acquired"]

    def test_a_shipped_folder_gives_the_rows_of_extract(self, session, raw_text_model, tmp_path):
        texts = TEXTS * 20
        expected = single_process_rows(raw_text_model, texts, tmp_path)
        frame = session.createDataFrame([*enumerate([*texts, None])], "key long, `the.text` string")
        columns = {"text_column": "the.text", "id_column": "key"}
        found = extract_relations(frame.repartition(4), raw_text_model, **columns)
        assert found.columns == [*expected[0]]
        assert_same(found.collect(), expected)

        spans = [[(0, 3, "PERSON"), (19, 23, "ORG")], [(0, 99, "ORG")], None]
        rows = [(n, "Zed joined the old Acme.", each) for n, each in enumerate(spans)]
        schema = "ID long, Text string, Spans array<struct<Start: long, end: long, label: string>>"
        frame = session.createDataFrame(rows, schema)
        kept = extract_relations(frame, raw_text_model, on_error="skip").collect()
        assert [(row.id, row.head_text) for row in kept] == [("0", "Zed")]
        with pytest.raises(Exception, match="the row with the id 1"):
            extract_relations(frame, raw_text_model).collect()

    def test_binary_ids_are_hex_and_other_encodings_are_bad_rows(self, session, raw_text_model):
        rows = [(b"\x02\xfe", TEXTS[0].encode()), (b"\x03", "Zoë left.".encode("cp1252"))]
        frame = session.createDataFrame(rows, "id binary, text binary").coalesce(1)
        with pytest.raises(RelvoteError, match="'text' has the type binary"):
            extract_relations(frame, raw_text_model, on_error="skip")
        frame = frame.withColumn("text", frame.text.cast("string"))
        kept = extract_relations(frame, raw_text_model, on_error="skip").collect()
        assert [(row.id, row.label) for row in kept] == [("02FE", "works_for")]
        assert frame.selectExpr("hex(id)").first()[0] == "02FE"

    def test_a_missing_or_doubled_column_is_an_error(self, session, raw_text_model):
        frame = session.sql("SELECT 1 AS id, 'a' AS text, 'b' AS text")
        with pytest.raises(RelvoteError, match=r"no column 'body'.*text_column"):
            extract_relations(frame, raw_text_model, text_column="body")
        with pytest.raises(RelvoteError, match="columns 2 and 3"):
            extract_relations(frame, raw_text_model)

    def test_spark_connect_gives_the_same_rows(self, session, raw_text_model, tmp_path):
        connect = pytest.importorskip("pyspark.sql.connect.session")
        port = session.conf.get("spark.connect.grpc.binding.port")
        # A folder that the server does not have from any other test.
        model = shutil.copytree(raw_text_model, tmp_path / "model")
        expected = single_process_rows(model, TEXTS, tmp_path)
        with connect.SparkSession(f"sc://{LOOPBACK}:{port}") as remote:
            frame = remote.createDataFrame([*enumerate(TEXTS)], "Id long, TEXT string")
            found = extract_relations(frame.coalesce(1), model)
            shutil.rmtree(model)
            assert_same(found.collect(), expected)


@pytest.mark.parametrize(
    ("id", "text", "message"),
    [
        (b"a7", b"caf\xe9", "id 'a7'.*not UTF-8"),
        (b"caf\xe9", b"Nobody.", r"caf\\xe9.*not UTF-8"),
        (None, b"Nobody.", "no id under 'key'"),
    ],
)
def test_a_bad_row_is_named_or_skipped(raw_text_model, id, text, message):
    columns = {"id": [id, b"good"], "text": [text, TEXTS[0].encode()]}
    batch = pyarrow.record_batch({k: pyarrow.array(v).view("string") for k, v in columns.items()})
    work = partial(spark._extract, [batch], str(raw_text_model), False, {"id": "key"})
    with pytest.raises(RelvoteError, match=message):
        next(work("raise", False))
    assert next(work("skip", False))["id"].to_pylist() == ["good"]


def test_the_module_needs_nothing_that_a_connect_client_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark.core.files", None)
    for name in ("SparkContext", "SparkFiles"):
        monkeypatch.delattr(f"pyspark.{name}")
    spec = importlib.util.find_spec(spark.__name__)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert callable(module.extract_relations)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_HOME", str(Path(sql.__file__).parents[1]))
    monkeypatch.setenv("SPARK_SCALA_VERSION", "2.13")
    # The JVM keeps the settings of its first session.
    with start("local-cluster[2,1,1024]", tmp_path, {"spark.plugins": ""}) as session:
        yield session


@pytest.mark.skipif("RELVOTE_CLUSTER" not in os.environ, reason="slow: set RELVOTE_CLUSTER=1")
def test_an_executor_that_is_killed_midway_changes_nothing(cluster, raw_text_model, tmp_path):
    texts = TEXTS * 4000
    frame = cluster.createDataFrame([*enumerate(texts)], "id long, text string").repartition(4)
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
