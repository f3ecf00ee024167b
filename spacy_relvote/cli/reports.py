"""What the commands share: their set-up, tables and JSON files."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from wasabi import msg

from ..errors import RelvoteError
from ..io.outputs import write_files


def check_outputs(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, an output that would overwrite an input or another."""
    taken = {path.resolve() for path in inputs if path is not None}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise RelvoteError(
                f"An output would overwrite {path}. Inputs and outputs must be different files."
            )
        taken.add(path.resolve())


def use_device(gpu_id: int) -> None:
    if gpu_id >= 0 and not spacy.prefer_gpu(gpu_id):
        raise RelvoteError("There is no GPU that spaCy can use: it needs CUDA torch and cupy.")


def tell(message: str) -> None:
    """Report success on one line, which wasabi would wrap."""
    print(msg.text("", icon="good", color="good", no_print=True).strip(), message)


def percent(scores: dict[str, Any], keys: Iterable[str]) -> list[str]:
    return [f"{100 * scores[key]:.2f}" for key in keys]


def print_table(header: tuple[str, ...], rows: list[tuple[Any, ...]], aligns: str = "l") -> None:
    """Columns beyond those in `aligns` are set to the right."""
    msg.table(
        rows, header=header, divider=True, aligns=[*aligns.ljust(len(header), "r")], max_col=99
    )


def write_json(output: Path | None, report: dict[str, Any]) -> None:
    if output is not None:
        write_files({output: (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode()})
        msg.good(f"Wrote {output}")
