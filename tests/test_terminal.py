"""The commands on a terminal whose encoding lacks the characters of a label or a path."""

import pytest
import spacy
import wasabi.util
from typer.testing import CliRunner

from . import exports
from .test_situations import record

SOURCE = exports.lines(record("[PERSON Ada] joined [ORG Acme].", (0, "任职", 1)))


@pytest.fixture
def run_in_cp1252(tmp_path, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(wasabi.util, "ENCODING", "cp1252")
        command = ["relvote", *map(str, arguments)]
        result = CliRunner("cp1252").invoke(spacy.cli.app, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    monkeypatch.setattr(wasabi.printer, "ICONS", dict.fromkeys(wasabi.util.ICONS, "[+]"))
    monkeypatch.setattr(wasabi.msg, "icons", wasabi.printer.ICONS)
    monkeypatch.chdir(tmp_path)
    exports.write(tmp_path, {"in.jsonl": SOURCE})
    return run


def test_labels_and_paths_are_escaped(run_in_cp1252, raw_text_model):
    run, escaped = run_in_cp1252, r"\u4efb\u804c"
    assert r"\u0141ód\u017a.spacy" in run("convert", "in.jsonl", "Łódź.spacy", "--base", "blank:en")
    assert escaped in run("debug", "Łódź.spacy")
    assert r"\u6210\u90fd.csv" in run("extract", raw_text_model, "in.jsonl", "成都.csv")
    assert r"\u0141ód\u017a.cfg" in run("init-config", "Łódź.cfg", "--base", "blank:en")
