"""The arguments and options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

BASE_HELP = "The pipeline that supplies tags, parse and vectors."


class Entities(StrEnum):
    gold = "gold"
    predicted = "predicted"


class Ends(StrEnum):
    inclusive = "inclusive"
    exclusive = "exclusive"


ModelArgument = Annotated[str, Argument(help="A trained pipeline: a folder or a package.")]
DataArgument = Annotated[Path, Argument(help="A .spacy corpus.")]
EntitiesOption = Annotated[
    Entities | None,
    Option(help="The corpus's, or the pipeline's on raw text. Default: as in training."),
]
ScoresOption = Annotated[Path | None, Option(help="Write the scores to this JSON file.")]
ThresholdOption = Annotated[float | None, Option(help="Keep relations with this score or more.")]
FieldsOption = Annotated[
    list[str] | None, Option(help="ROLE=NAME,...: which column, key or feature holds what.")
]
EncodingOption = Annotated[
    str | None, Option(help="That of files without a BOM, such as cp1252. Default: UTF-8.")
]
GpuIdOption = Annotated[int, Option(help="A GPU's number, or -1 for the CPU.")]


def split_names(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]
