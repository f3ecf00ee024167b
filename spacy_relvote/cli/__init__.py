"""The `spacy relvote` commands.

Every `spacy` command imports this module, so each of ours imports its work only when it runs.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Annotated

import spacy.cli
from typer import Argument, Exit, Option, Typer

from ..bootstrap import DEFAULT_RESAMPLES
from ..errors import RelvoteError
from ..presets import DEFAULT_PRESET, PRESETS
from ..provenance import DEFAULT_BASE

app = Typer(help="Relation extraction with spacy-relvote.", no_args_is_help=True)
spacy.cli.app.add_typer(app, name="relvote")

_BASE_HELP = "The pipeline that supplies tags, parse and vectors."


class Entities(str, Enum):
    gold = "gold"
    predicted = "predicted"


_Model = Annotated[str, Argument(help="A trained pipeline: a folder or a package.")]
_Data = Annotated[Path, Argument(help="A .spacy corpus.")]
_Entities = Annotated[Entities, Option(help="The corpus's or the pipeline's.")]
_Scores = Annotated[Path | None, Option(help="Write the scores to this JSON file.")]
_Threshold = Annotated[float | None, Option(help="Keep relations with this score or more.")]
_GpuId = Annotated[int, Option(help="A GPU's number, or -1 for the CPU.")]


@app.command("convert")
def convert_command(
    inputs: Annotated[list[Path], Argument(help="Files, folders or archives of annotations.")],
    output: Annotated[Path, Argument(help="A .spacy or .jsonl file; with --split, also a folder.")],
    format: Annotated[str | None, Option(help="Such as brat or jsonl; else recognised.")] = None,
    base: Annotated[str, Option(help=_BASE_HELP)] = DEFAULT_BASE,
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
) -> None:
    """Convert an annotated corpus for training and evaluation."""
    from .convert import Inputs, convert

    reading = Inputs(
        inputs,
        format=format,
        member=member,
        checksum=checksum,
        domains=_split(domains),
        ids=ids,
        ids_checksum=ids_checksum,
        label_map=label_map or (),
        lines=lines,
    )
    with _one_message():
        convert(
            reading,
            output,
            base=base,
            dev=dev,
            shares=shares or ("80,10,10" if split else None),
            seed=seed,
            names=names,
            ledger=ledger,
            n_process=n_process,
        )


@app.command("debug")
def debug_command(
    data: Annotated[Path, Argument(help="A .spacy corpus, an export, or a --split folder.")],
    dev_data: Annotated[Path | None, Argument(help="The dev corpus, to compare with.")] = None,
    dev: Annotated[Path | None, Option(help="The same as DEV_DATA.")] = None,
    base: Annotated[str, Option(help="The pipeline that parses an export.")] = DEFAULT_BASE,
    output: Annotated[Path | None, Option(help="Write the findings to this JSON file.")] = None,
) -> None:
    """Check a corpus before training: labels, reach, duplicates and overlap with dev."""
    from .debug import debug

    with _one_message():
        debug(data, dev or dev_data, base=base, output=output)


@app.command("init-config")
def init_config_command(
    output: Annotated[Path, Argument(help="The config file to write.")],
    preset: Annotated[str, Option(help=f"{', '.join(PRESETS)}.")] = DEFAULT_PRESET,
    base: Annotated[
        str | None, Option(help=f"{_BASE_HELP} Default: that of --train, else {DEFAULT_BASE}.")
    ] = None,
    train: Annotated[Path | None, Option(help="Check this corpus, and name it.")] = None,
    with_ner: Annotated[bool, Option("--with-ner", help="Train a recogniser too.")] = False,
    entities: Annotated[Entities, Option(help="Those that relations learn from.")] = Entities.gold,
    force: Annotated[bool, Option("--force", help="Replace a different file.")] = False,
) -> None:
    """Write a config for `spacy train`."""
    from .init_config import init_config

    with _one_message():
        init_config(
            output,
            preset=preset,
            base=base,
            train=train,
            force=force,
            with_ner=with_ner,
            gold_entities=entities is Entities.gold,
        )


@app.command("evaluate")
def evaluate_command(
    model: _Model,
    data: _Data,
    entities: _Entities = Entities.gold,
    output: _Scores = None,
    voters: Annotated[str | None, Option(help="Let only these vote: NAME,NAME.")] = None,
    threshold: _Threshold = None,
    report: Annotated[
        Path | None, Option(help="Write scores and errors to this HTML page.")
    ] = None,
    gpu_id: _GpuId = -1,
) -> None:
    """Score a trained pipeline, per label and per voter."""
    from .evaluate import report_scores

    with _one_message():
        report_scores(
            model,
            data,
            gold_entities=entities is Entities.gold,
            output=output,
            voters=_split(voters),
            threshold=threshold,
            report=report,
            gpu_id=gpu_id,
        )


@app.command("extract")
def extract_command(
    model: _Model,
    input: Annotated[Path, Argument(help="Text, JSONL, CSV, Parquet, DocBin, a folder, or -.")],
    output: Annotated[Path, Argument(help="A .jsonl, .csv, .parquet, .spacy or .graphml file.")],
    format: Annotated[
        str | None, Option(help="Also brat, labelstudio or prodigy. Default: by OUTPUT's suffix.")
    ] = None,
    input_format: Annotated[
        str | None, Option(help="text, lines, jsonl, csv, parquet or docbin. Default: by suffix.")
    ] = None,
    text_column: Annotated[str, Option(help="The column or JSON key of the text.")] = "text",
    id_column: Annotated[str | None, Option(help="That of the id. Default: id, if any.")] = None,
    threshold: _Threshold = None,
    resume: Annotated[bool, Option("--resume", help="Continue a run that was stopped.")] = False,
    n_process: Annotated[int, Option(min=1, help="How many processes to use.")] = 1,
    gpu_id: _GpuId = -1,
) -> None:
    """Find the relations in any number of documents. Exits with 3 if it skipped bad records."""
    from ..extraction.inputs import Input
    from .extract import extract

    with _one_message():
        n_faults = extract(
            model,
            Input(input, input_format, text_column, id_column),
            output,
            format=format,
            threshold=threshold,
            resume=resume,
            n_process=n_process,
            gpu_id=gpu_id,
        )
    if n_faults:
        raise Exit(3)


@app.command("compare")
def compare_command(
    model_a: _Model,
    model_b: _Model,
    data: _Data,
    entities: _Entities = Entities.gold,
    output: _Scores = None,
    voters_a: Annotated[str | None, Option(help="Let only these vote in A: NAME,NAME.")] = None,
    voters_b: Annotated[str | None, Option(help="Let only these vote in B: NAME,NAME.")] = None,
    resamples: Annotated[int, Option(help="How often to resample.")] = DEFAULT_RESAMPLES,
    seed: Annotated[int, Option(help="The seed of the resampling.")] = 0,
    gpu_id: _GpuId = -1,
) -> None:
    """Test whether two pipelines' scores differ, by a paired bootstrap over documents."""
    from .compare import Side, report_comparison

    with _one_message():
        report_comparison(
            Side(model_a, _split(voters_a)),
            Side(model_b, _split(voters_b)),
            data,
            gold_entities=entities is Entities.gold,
            output=output,
            n_resamples=resamples,
            seed=seed,
            gpu_id=gpu_id,
        )


@app.command("grid")
def grid_command(
    grids: Annotated[list[Path], Argument(help="YAML files that list overrides and seeds.")],
    output: Annotated[Path, Option(help="The folder for finished runs and the tables.")],
    train: Annotated[Path, Option(help="The .spacy corpus to train on.")],
    dev: Annotated[Path, Option(help="The corpus that picks checkpoints and ranks systems.")],
    test: Annotated[list[Path] | None, Option(help="One more corpus to score; repeat it.")] = None,
    base: Annotated[str | None, Option(help=f"{_BASE_HELP} Default: that of --train.")] = None,
    set: Annotated[list[str] | None, Option(help="NAME=VALUE for every run; repeat it.")] = None,
    n_process: Annotated[int, Option(min=1, help="How many runs to train at a time.")] = 1,
    gpu_id: _GpuId = -1,
) -> None:
    """Train a grid of configs and rank them on dev. Run it again to resume."""
    from .grid import run_grids

    with _one_message():
        run_grids(
            grids,
            output,
            train=train,
            dev=dev,
            tests=test or [],
            base=base,
            assignments=set or [],
            gpu_id=gpu_id,
            n_process=n_process,
        )


def _split(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",")]


@contextmanager
def _one_message() -> Iterator[None]:
    """Report bad input and file errors on one line, which can be searched and copied."""
    try:
        yield
    except (RelvoteError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename2 or error.filename}: {error.strerror}."
        print(f"Error: {message}", file=sys.stderr)
        raise Exit(1) from error
