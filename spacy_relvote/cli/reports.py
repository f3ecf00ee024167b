"""What the commands that score a model share: their set-up, tables and JSON files."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from wasabi import msg

from ..errors import RelvoteError
from ..formats.files import write_files


def prepare(data: Path, output: Path | None, gpu_id: int) -> None:
    """Check the output and choose the device, before any model is loaded."""
    if output is not None and output.resolve() == data.resolve():
        raise RelvoteError(f"--output would overwrite the corpus {data}.")
    use_device(gpu_id)


def use_device(gpu_id: int) -> None:
    if gpu_id >= 0 and not spacy.prefer_gpu(gpu_id):
        raise RelvoteError("There is no GPU that spaCy can use: it needs CUDA torch and cupy.")


def percent(scores: dict[str, Any], keys: Iterable[str]) -> list[str]:
    return [f"{100 * scores[key]:.2f}" for key in keys]


def print_table(header: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    aligns = ["l", *"r" * (len(header) - 1)]
    msg.table(rows, header=header, divider=True, aligns=aligns, max_col=80)


def write_json(output: Path | None, report: dict[str, Any]) -> None:
    if output is not None:
        write_files({output: (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode()})
        msg.good(f"Wrote {output}")
