"""`spacy relvote teach`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..errors import RelvoteError
from ..io.provenance import DEFAULT_BASE
from .init_config import base_of
from .options import EncodingOption, FieldsOption
from .reports import print_table, tell
lazy from ..extraction.inputs import STDIN, Input
lazy from ..formats.settings import Settings, parse_fields
lazy from ..teaching.distillation import Distillation
lazy from ..teaching.folder import ANSWERS, MODEL, check_free, open_folder
lazy from ..teaching.lesson import Lesson
lazy from ..teaching.schema import read_schema
lazy from ..teaching.teachers import USER, Choice
lazy from ..teaching.texts import take_texts

DEFAULT_TEACHER, DEFAULT_BUDGET = "facebook/bart-large-mnli", 2000


def teach(
    texts: Annotated[Path, Argument(help="Text, JSON, CSV, Parquet, DocBin, a folder, or -.")],
    output: Annotated[Path, Argument(help="The folder for the answers and the pipeline.")],
    schema: Annotated[Path | None, Option(help="A YAML file with the labels to learn.")] = None,
    teacher: Annotated[
        str, Option(help="An entailment model, a trained pipeline, an endpoint's URL, or 'me'.")
    ] = DEFAULT_TEACHER,
    budget: Annotated[
        int | None,
        Option(min=1, help=f"Questions in all. Default: {DEFAULT_BUDGET}; for a pipeline, all."),
    ] = None,
    base: Annotated[
        str | None,
        Option(help=f"The pipeline that supplies entities and vectors. Default: {DEFAULT_BASE}."),
    ] = None,
    teacher_model: Annotated[str | None, Option(help="The model to ask at an endpoint.")] = None,
    n_requests: Annotated[int, Option(min=1, help="How many to send an endpoint at once.")] = 1,
    train: Annotated[
        Path | None, Option(help="With a pipeline as teacher: your own .spacy corpus to add.")
    ] = None,
    dev: Annotated[
        Path | None, Option(help="With a pipeline as teacher: your own .spacy dev corpus.")
    ] = None,
    input_format: Annotated[
        str | None, Option(help="text, lines, jsonl, csv, parquet or docbin. Default: by suffix.")
    ] = None,
    fields: FieldsOption = None,
    encoding: EncodingOption = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For the questions and training.")] = 0,
    gpu_id: Annotated[int, Option(help="The teacher's GPU, or -1 for the CPU.")] = -1,
) -> None:
    """Train a pipeline on unlabelled texts, by asking a teacher. Run it again to go on."""
    choice = Choice(teacher, teacher_model, n_requests, gpu_id)
    labels = None if schema is None else read_schema(schema)
    course: Distillation | Lesson
    if choice.is_pipeline:
        base = base or ((own := train or dev) and base_of(own)) or DEFAULT_BASE
        course = Distillation(teacher, base, labels, budget, train, dev, gpu_id, seed)
    elif labels is None:
        raise RelvoteError("Give --schema, unless the --teacher is a trained pipeline.")
    elif train or dev:
        raise RelvoteError("--train and --dev are for a --teacher that is a trained pipeline.")
    else:
        course = Lesson(choice.load, base or DEFAULT_BASE, labels, budget or DEFAULT_BUDGET, seed)
    if texts == STDIN and teacher == USER:
        raise RelvoteError("Your answers come from standard input. Put the texts in a file.")
    source = Input(texts, input_format, Settings(parse_fields(fields), encoding))
    files, _ = source.find_files()
    if source.holds(output) or texts.resolve() == (output / ANSWERS).resolve():
        raise RelvoteError(f"The output {output} and the texts overlap. Write it elsewhere.")
    check_free(output)
    items = take_texts(source.read(files))
    course.check(items)
    try:
        with open_folder(output, choice.identify()) as folder:
            summary = course.run(items, folder)
    except KeyboardInterrupt:
        print("Stopped. The answers are kept: run the same command to go on.", file=sys.stderr)
        raise Exit(130) from None
    print(summary.work)
    print_table(summary.header(), summary.rows())
    print(summary.note(), *summary.warnings(), sep="\n")
    tell(f"The pipeline is in {output / MODEL}, and the answers are in {output / ANSWERS}")
