"""`spacy relvote extract`."""

import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from tqdm import tqdm
from typer import Argument, Exit, Option

from ..errors import RelvoteError
from ..io.outputs import refuse_folder
from ..io.workers import map_in_order
from .options import EncodingOption, FieldsOption, GpuIdOption, ModelArgument, ThresholdOption
from .reports import check_outputs, tell, use_device
lazy from ..extraction.annotator import Annotator, make_batches
lazy from ..extraction.inputs import Input
lazy from ..extraction.items import Item
lazy from ..extraction.journal import SUFFIX, Journal, open_journal
lazy from ..extraction.loading import get_spans_key, load_for_extraction, relation_rulers
lazy from ..formats.settings import Settings, parse_fields
lazy from ..formats.writers import FACT_WRITERS, WRITERS, choose_format
lazy from ..formats.writers.output import Output
lazy from ..io.provenance import digest_pipeline
lazy from ..pipeline.components import relation_pipes

Frame = dict[str, Any]


def extract(
    model: ModelArgument,
    input: Annotated[Path, Argument(help="Text, JSON, CSV, Parquet, DocBin, a folder, or -.")],
    output: Annotated[Path, Argument(help="A .jsonl, .csv, .parquet, .spacy or .graphml file.")],
    format: Annotated[
        str | None, Option(help="Also brat, labelstudio or prodigy. Default: by OUTPUT's suffix.")
    ] = None,
    input_format: Annotated[
        str | None, Option(help="text, lines, jsonl, csv, parquet or docbin. Default: by suffix.")
    ] = None,
    fields: FieldsOption = None,
    text_column: Annotated[str | None, Option(help="The same as --fields text=NAME.")] = None,
    id_column: Annotated[str | None, Option(help="The same as --fields id=NAME.")] = None,
    encoding: EncodingOption = None,
    facts: Annotated[
        bool, Option("--facts", help="Write a row for each fact, and not for each relation.")
    ] = False,
    threshold: ThresholdOption = None,
    resume: Annotated[bool, Option("--resume", help="Continue a run that was stopped.")] = False,
    n_process: Annotated[int, Option(min=1, help="How many processes to use.")] = 1,
    gpu_id: GpuIdOption = -1,
) -> None:
    """Find relations or facts in any number of documents. Exits with 3 if it skipped bad ones."""
    source = Input(
        input, input_format, Settings(_name_fields(fields, text_column, id_column), encoding)
    )
    format = choose_format(output, format, facts=facts)
    files, others = source.find_files()
    if fields and source.is_plain_text(files):
        raise RelvoteError(
            f"--fields names columns, but {input} is read as plain text. For a table, add "
            "--input-format csv."
        )
    check_outputs(files, [output, output.with_name(output.name + SUFFIX)])
    if source.holds(output):
        raise RelvoteError(
            f"The output {output} is within the input, so it would be read as text. Write it "
            "elsewhere."
        )
    _check_room(output, is_folder=format == "brat")
    if gpu_id >= 0 and n_process > 1:
        raise RelvoteError("A GPU is used from one process. Leave out --n-process or --gpu-id.")
    if others := [path for path in others if path.suffix != SUFFIX]:
        _report(f"Not reading {len(others)} files of other kinds, such as {others[0]}.")
    use_device(gpu_id)
    nlp = load_for_extraction(model, facts=facts)
    for pipe in relation_pipes(nlp) if threshold is not None else ():
        pipe.set_threshold(threshold)
    items = replace(source, spans_key=get_spans_key(nlp)).read(files)
    writer = (FACT_WRITERS if facts else WRITERS)[format]
    work = partial(_run_batch, Annotator(nlp, writer.encode))
    totals: Counter[str] = Counter()

    with open_journal(output) as journal, tqdm(desc="Extracting", unit=" docs", leave=False) as bar:
        journal.start({"format": [format, facts], "model": _identify(nlp)}, resume=resume)

        def frames() -> Iterator[Frame]:
            yield from _skip_done(journal, items)
            for frame in map_in_order(work, make_batches(items), n_process):
                journal.append(frame)
                yield frame

        for frame in frames():
            totals.update(frame["counts"], faults=len(frame["faults"]))
            for fault in frame["faults"]:
                _report(f"Skipped {fault}")
            bar.update(frame["n_items"])
            if writer.limit and totals[writer.limit[0]] > writer.limit[1]:
                raise RelvoteError(
                    f"The format {format} holds up to {writer.limit[1]:,} {writer.limit[0]}. "
                    "Split the input, or write JSONL or Parquet."
                )
        if not totals["documents"]:
            journal.clear()
            raise RelvoteError(f"No document of {source.path} could be read. Nothing was written.")
        target = _with_labels(output, nlp)
        writer.write((frame["encoded"] for frame in journal.batches()), target)
    for message in target.messages:
        _report(message)
    unit = "facts" if facts else "relations"
    tell(f"{output}: {totals[unit]} {unit} in {totals['documents']} documents")
    if not totals["texts"]:
        _report(
            f"Warning: every '{source.settings.fields.get('text', 'text')}' is empty. If the texts "
            "are in another column or key, name it with --fields text=NAME."
        )
    if totals["faults"]:
        _report(f"{totals['faults']} bad records were skipped, as listed above.")
        raise Exit(3)


def _name_fields(fields: list[str] | None, text: str | None, id: str | None) -> dict[str, str]:
    names = parse_fields(fields)
    for role, name in (("text", text), ("id", id)):
        if name is not None and names.setdefault(role, name) != name:
            raise RelvoteError(f"--fields and --{role}-column name different columns. Keep one.")
    return names


def _run_batch(annotator: Annotator[bytes], items: Sequence[Item]) -> Frame:
    return {**vars(annotator(items)), "n_items": len(items), "checksum": _checksum(items)}


def _skip_done(journal: Journal, items: Iterator[Item]) -> Iterator[Frame]:
    """The frames of an earlier run, each once its items have been read again and found the same."""
    for frame in journal.batches():
        if _checksum([*islice(items, frame["n_items"])]) != frame["checksum"]:
            raise RelvoteError(
                f"The input is not the one that the run in {journal.path} read. Leave out "
                "--resume to begin again."
            )
        yield frame


def _checksum(items: Sequence[Item]) -> int:
    return zlib.crc32(ascii([item.fields for item in items]).encode())


def _identify(nlp: Language) -> list[object]:
    """All that decides the results. Our version stands for the starter's weights too."""
    thresholds = ascii([pipe.decoder.threshold for pipe in relation_pipes(nlp)])
    return [digest_pipeline(nlp), thresholds, *map(metadata.version, ("spacy", "spacy-relvote"))]


def _with_labels(path: Path, nlp: Language) -> Output:
    output = Output(path)
    for pipe in relation_pipes(nlp):
        output.types.update(filter(None, pipe.types))
        output.labels.update(pipe.labels)
        output.symmetric.update(pipe.learned.classes.symmetric)
    for ruler in relation_rulers(nlp):
        output.labels.update(ruler.labels)
        output.symmetric.update(ruler.symmetric)
    return output


def _check_room(output: Path, *, is_folder: bool) -> None:
    if not is_folder:
        refuse_folder(output)
    elif output.exists() and (output.is_file() or any(output.iterdir())):
        raise RelvoteError(f"{output} exists, and may hold corrected work. Name a new folder.")


def _report(message: str) -> None:
    tqdm.write(message, sys.stderr)
