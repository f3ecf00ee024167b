"""`spacy relvote convert`."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from wasabi import msg

from ..errors import RelvoteError
from ..io.outputs import write_files
from ..io.provenance import DEFAULT_BASE
from .options import BASE_HELP, EncodingOption, Ends, FieldsOption, split_names
from .reports import check_outputs, print_table, tell
lazy from ..formats import selection
lazy from ..formats.labels import Labels, parse_label_map
lazy from ..formats.ledger import DOCUMENTS, FACTS, RELATIONS, SPANS, Ledger
lazy from ..formats.parsing import parse_entries
lazy from ..formats.readers import READERS
lazy from ..formats.reading import Reader
lazy from ..formats.selection import Entries, Entry, Selection, cut_lines, hold_out
lazy from ..formats.settings import Settings, parse_fields
lazy from ..formats.spool import Spool
lazy from ..formats.validation import UNLABELLED
lazy from ..pipeline.components import load_parser

_SUFFIXES = (".spacy", ".jsonl")
_PARTS = ("train", "dev", "test")
# For an export in which no relation has a label.
_DEFAULT_LABEL = "related"
_N_PLACES_SHOWN = 3
# Each process has a parser's working memory, and takes a moment to start.
_MOST_PROCESSES, _CHARACTERS_PER_PROCESS = 4, 200_000


@dataclass(frozen=True)
class ReadOptions:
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
    fields: Sequence[str] = ()
    encoding: str | None = None
    ends: Ends | None = None
    skip_bad: bool = False
    keeps_all_places: bool = True


def convert(
    inputs: Annotated[list[Path], Argument(help="Files, folders or archives of annotations.")],
    output: Annotated[Path, Argument(help="A .spacy or .jsonl file; with --split, also a folder.")],
    format: Annotated[str | None, Option(help="Such as brat or jsonl; else recognised.")] = None,
    base: Annotated[str, Option(help=BASE_HELP)] = DEFAULT_BASE,
    split: Annotated[bool, Option("--split", help="Make train, dev and test files.")] = False,
    shares: Annotated[str | None, Option(help="The sizes for --split. Default: 80,10,10.")] = None,
    seed: Annotated[int, Option(help="The seed of --split.")] = 0,
    label_map: Annotated[
        list[str] | None, Option(help="OLD=NEW,OLD=NEW or a JSON file. OLD= removes a label.")
    ] = None,
    lines: Annotated[bool, Option("--lines", help="Make each line a document.")] = False,
    ledger: Annotated[Path | None, Option(help="List every loss in this JSON file.")] = None,
    n_process: Annotated[
        int | None, Option(min=1, help="How many processes parse. Default: by size, up to 4.")
    ] = None,
    dev: Annotated[Path | None, Option(help="Write a fixed tenth to this file instead.")] = None,
    member: Annotated[str | None, Option(help="The file or folder to read in an archive.")] = None,
    checksum: Annotated[str | None, Option(help="The MD5 that the input must have.")] = None,
    domains: Annotated[str | None, Option(help="Keep only these domains: NAME,NAME.")] = None,
    ids: Annotated[Path | None, Option(help="Keep only the documents this file lists.")] = None,
    ids_checksum: Annotated[str | None, Option(help="The MD5 that --ids must have.")] = None,
    names: Annotated[bool, Option("--names", help="Also store the base's name tags.")] = False,
    lemmas: Annotated[bool, Option("--lemmas", help="Also store the base's lemmas.")] = False,
    fields: FieldsOption = None,
    encoding: EncodingOption = None,
    ends: Annotated[
        Ends | None, Option(help="Whether a span's end is its last position. Default: by evidence.")
    ] = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Enter unreadable records in the ledger, and go on.")
    ] = False,
) -> None:
    """Convert an annotated corpus for training and evaluation."""
    options = ReadOptions(
        inputs,
        format,
        member,
        checksum,
        None if domains is None else split_names(domains),
        ids,
        ids_checksum,
        label_map or (),
        lines,
        fields or (),
        encoding,
        ends,
        skip_bad,
        keeps_all_places=ledger is not None,
    )
    shares = shares or ("80,10,10" if split else None)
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
    check_outputs([*inputs, ids], [*outputs, ledger])

    entries, reader, ignored = read_entries(options)
    check_outputs(map(Path, reader.files), [*outputs, ledger])
    parts: Sequence[Entries] = (
        selection.split(entries, weights, seed)
        if weights
        else hold_out(entries)
        if dev
        else [entries]
    )
    if weights and len(weights) < len(_PARTS):
        _check_earlier_test(_split_paths(output, [*weights, 0])[-1], entries, reader.ledger)
    nlp = load_parser(base, names=names, lemmas=lemmas) if parses else None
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
    for warning in reader.ledger.warnings:
        print(f"Warning: {warning}")
    if ignored:
        msg.warn(f"These fields are not part of the format and have no effect: {sorted(ignored)}")
    for path, part in zip(outputs, parts, strict=True):
        counts: Counter[str] = Counter()
        for entry in part:
            counts.update(
                {SPANS: entry.n_spans, RELATIONS: entry.n_relations, FACTS: entry.n_facts}
            )
        amounts = (
            f"{counts[kind]} {kind}" for kind in counts or [SPANS] if reader.ledger.kept[kind]
        )
        tell(f"{path}: {len(part)} documents, {', '.join(amounts)}")
    print_ledger(reader.ledger)


def read_entries(
    inputs: ReadOptions, default_label: str | None = None
) -> tuple[Spool[Entry], Reader, set[str]]:
    """The documents, the reader with its ledger, and the fields that mean nothing."""
    if inputs.ids is None and inputs.ids_checksum is not None:
        raise RelvoteError("--ids-checksum is the MD5 of the --ids file. Name that file too.")
    chosen = Selection(inputs.domains, inputs.ids, inputs.ids_checksum)
    settings = Settings(parse_fields(inputs.fields), inputs.encoding, inputs.ends)
    labels = Labels(parse_label_map(inputs.label_map, inputs.encoding), default_label)
    ledger = Ledger(keeps_all_places=inputs.keeps_all_places)
    reader = Reader(inputs.format, labels, chosen, settings, inputs.skip_bad, ledger)
    entries, ignored = Spool[Entry](), set[str]()
    for record in reader.read(inputs.paths, member=inputs.member, checksum=inputs.checksum):
        ignored |= record.other_fields()
        pieces = [*cut_lines(record)] if inputs.lines else [record]
        ledger.kept[DOCUMENTS] += len(pieces) - 1
        for piece in pieces:
            entries.append(Entry.of(piece))
    chosen.check_all_found()
    if not ledger.kept[RELATIONS] and not ledger.kept[FACTS]:
        if ("dropped", RELATIONS, UNLABELLED) in ledger.entries:
            return read_entries(inputs, _DEFAULT_LABEL)
        raise RelvoteError(_explain_no_relations(inputs.paths, ledger))
    labels.check()
    for warning in labels.warnings():
        ledger.warn(warning)
    return entries, reader, ignored


def print_ledger(ledger: Ledger) -> None:
    print(f"\nFormat: {', '.join(ledger.formats)}. Kept + dropped = read; repaired is of kept.")
    rows = [
        (kind, *counts.values())
        for kind, counts in ledger.totals().items()
        if counts["read"] or kind in (DOCUMENTS, SPANS)
    ]
    print_table(("", "Read", "Kept", "Repaired", "Dropped"), rows)
    for (outcome, kind, reason), places in sorted(ledger.entries.items()):
        count = ledger.counts[outcome, kind, reason]
        print(f"{outcome.capitalize()} {count} of the {kind}: {reason}.")
        distinct = [*dict.fromkeys(places)]
        for place in distinct[:_N_PLACES_SHOWN]:
            print(f"    {place}")
        if n_more := len(distinct[_N_PLACES_SHOWN:]) + count - len(places):
            print(f"    and {n_more} more places, which --ledger FILE lists")


def _explain_no_relations(paths: Sequence[Path], ledger: Ledger) -> str:
    source, totals = ", ".join(map(str, paths)), ledger.totals()
    losses = [(key, places) for key, places in ledger.entries.items() if key[0] == "dropped"]
    if totals[RELATIONS]["read"] or totals[FACTS]["read"]:
        causes = (f"{ledger.counts[key]} {key[1]}: {key[2]} ({p[0]})" for key, p in losses)
        return f"No relation of {source} is left. Dropped were {'; '.join(causes)}."
    hints = " ".join(READERS[name].HINT for name in ledger.formats)
    dropped = "".join(
        f" Dropped {ledger.counts[key]}: {key[2]} ({p[0]})."
        for key, p in losses
        if key[1] == DOCUMENTS
    )
    return f"{source} has {totals[DOCUMENTS]['read']} documents and no relations.{dropped} {hints}"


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


def _check_earlier_test(path: Path, entries: Entries, ledger: Ledger) -> None:
    """A test file from an earlier split would share its documents with the new train file."""
    if not path.exists():
        return
    try:
        held = {selection.text_key(record.text) for record in Reader().read([path])}
    except RelvoteError:
        cause = "may share documents with the new files"
    else:
        if not (shared := held & {selection.text_key(each.text) for each in entries}):
            ledger.warn(f"{path} was there before, and is no part of this split.")
            return
        cause = f"would share {len(shared)} of its documents with the new files"
    raise RelvoteError(
        f"{path} is left from an earlier run, and {cause}. Delete it, or name another output."
    )


def _warn_of_mixed_parts(files: Iterable[str]) -> None:
    words = [Counter(re.findall("[a-z]+", name.lower())) for name in files]
    parts = {word for each in words for word in (each - words[0]) + (words[0] - each)}
    if {"train", "training"} & parts and {"dev", "test"} & parts:
        msg.warn("Train and test files became one corpus. To keep them apart, convert each alone.")


def _count_processes(entries: Entries) -> int:
    worthwhile = sum(len(entry.text) for entry in entries) // _CHARACTERS_PER_PROCESS
    return max(1, min(worthwhile, os.process_cpu_count() or 1, _MOST_PROCESSES))
