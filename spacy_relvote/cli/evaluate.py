"""`spacy relvote evaluate`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from wasabi import msg

from ..errors import RelvoteError
from ..formats.files import write_files
from ..pipeline.corpus import get_voter
from ..pipeline.evaluation import evaluate
from ..provenance import load_pipeline

_OVERALL = ("rel_micro_p", "rel_micro_r", "rel_micro_f", "rel_macro_f")


def report_scores(
    model: str,
    data: Path,
    *,
    gold_entities: bool,
    output: Path | None,
    voters: list[str] | None,
    gpu_id: int,
) -> None:
    if output is not None and output.resolve() == data.resolve():
        raise RelvoteError(f"--output would overwrite the corpus {data}.")
    if gpu_id >= 0 and not spacy.prefer_gpu(gpu_id):
        raise RelvoteError("There is no GPU that spaCy can use: it needs CUDA torch and cupy.")
    nlp = load_pipeline(model)
    if voters is not None:
        get_voter(nlp).select_voters(voters)
    scores = evaluate(nlp, data, gold_entities=gold_entities)
    _print_table(
        ("Label", "P", "R", "F", "Gold"),
        [
            (label, *_percent(each, "prf"), each["support"])
            for label, each in scores["rel_per_type"].items()
        ],
    )
    _print_table(
        ("Voter", "P", "R", "Micro-F", "Macro-F"),
        [
            (name, *_percent(each, _OVERALL))
            for name, each in [*scores["voters"].items(), ("(vote)", scores)]
        ],
    )
    if output is not None:
        write_files({output: (json.dumps(scores, indent=2, ensure_ascii=False) + "\n").encode()})
        msg.good(f"Wrote {output}")


def _percent(scores: dict[str, Any], keys: Iterable[str]) -> list[str]:
    return [f"{100 * scores[key]:.2f}" for key in keys]


def _print_table(header: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    msg.table(rows, header=header, divider=True, aligns=["l", "r", "r", "r", "r"], max_col=80)
