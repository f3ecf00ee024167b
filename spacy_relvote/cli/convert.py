"""`spacy relvote convert`."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter
from spacy.language import Language
from wasabi import msg

from ..errors import RelvoteError
from ..formats.ledger import DOCUMENTS, FILES, RELATIONS, UNRELATED, Ledger
from ..formats.offsets import compose
from ..formats.parsing import parse_entries
from ..formats.readers import READERS
from ..formats.reading import Reader
from ..formats.record import reading
from ..formats.selection import Entry, Selection, cut_lines, hold_out, split
from ..formats.settling import UNLABELLED, Labels
from ..formats.sources import Source
from ..outputs import write_files
from ..pipeline.components import add_sentences, entity_components, remove_unused
from ..pipeline.names import add_name_tagger
from ..provenance import load_pipeline
from .reports import check_outputs, print_table, tell

_SUFFIXES = (".spacy", ".jsonl")
_PARTS = ("train", "dev", "test")
# For an export in which no relation has a label.
_DEFAULT_LABEL = "related"
_N_PLACES_SHOWN = 3
# Each process has a parser's working memory, and takes a moment to start.
_MOST_PROCESSES, _CHARACTERS_PER_PROCESS = 4, 200_000


@dataclass(frozen=True)
class Inputs:
    """What to read, and how."""

    paths: Sequence[Path]
    format: str | None = None
    member: str | None = None
    checksum: str | None = None
    domains: list[str] | None = None
    ids: Path | None = None
    ids_checksum: str | None = None
    label_map: Sequence[str] = ()
    lines: bool = False


def convert(
    inputs: Inputs,
    output: Path,
    *,
    base: str,
    dev: Path | None = None,
    shares: str | None = None,
    seed: int = 0,
    names: bool = False,
    ledger: Path | None = None,
    n_process: int | None = None,
) -> None:
    """Write the corpus to `output`: whole, less a tenth for `dev`, or split by `shares`."""
    if shares is not None and dev is not None:
        raise RelvoteError("--split makes a dev file itself. Leave out --dev.")
    weights = None if shares is None else _parse_shares(shares)
    outputs = _split_paths(output, weights) if weights else [output, *filter(None, [dev])]
    for path in outputs:
        if path.suffix not in _SUFFIXES:
            raise RelvoteError(f"The output {path} must end in .spacy or .jsonl.")
    parses = any(path.suffix == ".spacy" for path in outputs)
    if names and not parses:
        raise RelvoteError("--names stores tags in parsed Docs. Name a .spacy output.")
    check_outputs([*inputs.paths, inputs.ids], [*outputs, ledger])

    entries, reader, ignored = read_entries(inputs)
    check_outputs(map(Path, reader.files), [*outputs, ledger])
    parts = split(entries, weights, seed) if weights else hold_out(entries) if dev else [entries]
    nlp = load_parser(base, names=names) if parses else None
    contents: dict[Path, Iterable[bytes] | bytes] = {
        path: parse_entries(part, nlp, n_process or _count_processes(part))
        if nlp and path.suffix == ".spacy"
        else (entry.line for entry in part)
        for path, part in zip(outputs, parts, strict=True)
    }
    if ledger is not None:
        contents[ledger] = json.dumps(reader.ledger.to_data(), indent=2).encode()
    write_files(contents)
    if not weights:
        _warn_of_mixed_parts(reader.files)
    if ignored:
        msg.warn(f"These fields are not part of the format and have no effect: {sorted(ignored)}")
    for path, part in zip(outputs, parts, strict=True):
        n_spans, n_relations = sum(e.n_spans for e in part), sum(e.n_relations for e in part)
        tell(f"{path}: {len(part)} documents, {n_spans} spans, {n_relations} relations")
    print_ledger(reader.ledger)


def read_entries(
    inputs: Inputs, default_label: str | None = None
) -> tuple[list[Entry], Reader, set[str]]:
    """The documents, the reader with its ledger, and the fields that mean nothing."""
    if inputs.ids is None and inputs.ids_checksum is not None:
        raise RelvoteError("--ids-checksum is the MD5 of the --ids file. Name that file too.")
    selection = Selection(inputs.domains, inputs.ids, inputs.ids_checksum)
    labels = Labels(_parse_label_map(inputs.label_map), default_label)
    reader = Reader(inputs.format, labels, selection)
    entries, ignored = list[Entry](), set[str]()
    for record in reader.read(inputs.paths, member=inputs.member, checksum=inputs.checksum):
        ignored |= record.other_fields()
        pieces = [*cut_lines(record)] if inputs.lines else [record]
        reader.ledger.kept[DOCUMENTS] += len(pieces) - 1
        entries += map(Entry.of, pieces)
    selection.check_all_found()
    if not reader.ledger.kept[RELATIONS]:
        if ("dropped", RELATIONS, UNLABELLED) in reader.ledger.entries:
            return read_entries(inputs, _DEFAULT_LABEL)
        raise RelvoteError(_explain_no_relations(inputs.paths, reader.ledger))
    # One map often serves several files, and a small one may lack some of the labels.
    if unknown := sorted(labels.renamed.keys() - labels.seen):
        known = ", ".join(sorted(labels.seen))
        message = f"--label-map names {', '.join(unknown)}, but the data has {known}."
        if len(unknown) == len(labels.renamed):
            raise RelvoteError(message)
        msg.warn(message)
    return entries, reader, ignored


def load_parser(base: str, *, names: bool = False) -> Language:
    nlp = load_pipeline(base)
    remove_unused(nlp)
    for name in entity_components(nlp):
        nlp.remove_pipe(name)
    add_sentences(nlp)
    if names:
        add_name_tagger(nlp, base)
    return nlp


def print_ledger(ledger: Ledger) -> None:
    print(f"\nFormat: {', '.join(ledger.formats)}. Kept + dropped = read; repaired is of kept.")
    rows = [
        (kind, *counts.values())
        for kind, counts in ledger.totals().items()
        if counts["read"] or kind not in (FILES, UNRELATED)
    ]
    print_table(("", "Read", "Kept", "Repaired", "Dropped"), rows)
    for (outcome, kind, reason), places in sorted(ledger.entries.items()):
        print(f"{outcome.capitalize()} {len(places)} of the {kind}: {reason}.")
        distinct = [*dict.fromkeys(places)]
        for place in distinct[:_N_PLACES_SHOWN]:
            print(f"    {place}")
        if n_more := len(distinct[_N_PLACES_SHOWN:]):
            print(f"    and {n_more} more places, which --ledger FILE lists")


def _explain_no_relations(paths: Sequence[Path], ledger: Ledger) -> str:
    source, totals = ", ".join(map(str, paths)), ledger.totals()
    losses = [(key, places) for key, places in ledger.entries.items() if key[0] == "dropped"]
    if totals[RELATIONS]["read"]:
        causes = (f"{len(p)} {kind}: {reason} ({p[0]})" for (_, kind, reason), p in losses)
        return f"No relation of {source} is left. Dropped were {'; '.join(causes)}."
    hints = " ".join(READERS[name].HINT for name in ledger.formats)
    dropped = "".join(f" Dropped {len(p)}: {key[2]}." for key, p in losses if key[1] == DOCUMENTS)
    return f"{source} has {totals[DOCUMENTS]['read']} documents and no relations.{dropped} {hints}"


def _parse_label_map(values: Sequence[str]) -> dict[str, str | None]:
    renamed: dict[str, str | None] = {}
    for value in values:
        if "=" not in value:
            with reading(value):
                content = Source.on_disk(Path(value)).read_text()
                renamed |= TypeAdapter(dict[str, str | None]).validate_json(content)
            continue
        for old, sign, new in (each.partition("=") for each in value.split(",")):
            if not sign:
                raise RelvoteError(f"--label-map has {old!r}. Write OLD=NEW, or name a JSON file.")
            renamed[old] = new
    return {compose(k.strip()): compose((v or "").strip()) or None for k, v in renamed.items()}


def _parse_shares(shares: str) -> list[float]:
    parts = [part.strip() for part in shares.split(",")]
    numbers = [float(part) for part in parts if part.replace(".", "", 1).isdecimal()]
    if len(numbers) != len(parts) or len(parts) not in (2, 3) or not all(numbers):
        raise RelvoteError(f"--shares is {shares!r}. Write 80,10,10, or 90,10 for no test file.")
    return numbers


def _split_paths(output: Path, shares: Sequence[float]) -> list[Path]:
    names = _PARTS[: len(shares)]
    if output.suffix in _SUFFIXES:
        return [output.with_suffix(f".{name}{output.suffix}") for name in names]
    return [output / f"{name}.spacy" for name in names]


def _warn_of_mixed_parts(files: Iterable[str]) -> None:
    words = [Counter(re.findall("[a-z]+", name.lower())) for name in files]
    parts = {word for each in words for word in (each - words[0]) + (words[0] - each)}
    if {"train", "training"} & parts and {"dev", "test"} & parts:
        msg.warn("Train and test files became one corpus. To keep them apart, convert each alone.")


def _count_processes(entries: Sequence[Entry]) -> int:
    worthwhile = sum(len(entry.text) for entry in entries) // _CHARACTERS_PER_PROCESS
    return max(1, min(worthwhile, os.cpu_count() or 1, _MOST_PROCESSES))
