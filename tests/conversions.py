"""Reading a few files as `convert` does, without writing anything."""

from typing import NamedTuple

from spacy_relvote.cli.convert import ReadOptions, read_entries
from spacy_relvote.formats.ledger import Ledger
from spacy_relvote.formats.record import Record

from . import exports


class Result(NamedTuple):
    records: list[Record]
    ledger: Ledger

    @property
    def relations(self):
        return [each for record in self.records for each in exports.relations(record)]

    @property
    def reasons(self):
        return " | ".join(" ".join(key) for key in self.ledger.entries)

    @property
    def warnings(self):
        return " | ".join(self.ledger.warnings)


def read_path(path, **options):
    entries, reader, _ = read_entries(ReadOptions([path], **options))
    result = Result([Record.model_validate_json(each.line) for each in entries], reader.ledger)
    kept = result.ledger.kept
    assert kept["documents"] == len(result.records)
    assert kept["relations"] + kept["facts"] == len(result.relations)
    assert kept["spans"] == sum(len(record.spans) for record in result.records)
    return result


def read(folder, *content, name="a.jsonl", **options):
    """`content` is the text of a file, or its JSON objects."""
    text = content[0] if isinstance(content[0], str | bytes) else exports.lines(*content)
    return read_path(exports.write(folder, {name: text}), **options)
