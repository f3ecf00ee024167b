"""The results of a grid as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

# For each system, in order of rank, the scores of each seed.
Results = Mapping[str, Sequence[Mapping[str, Any]]]

_COLUMNS = {
    "P": "rel_micro_p",
    "R": "rel_micro_r",
    "Micro-F": "rel_micro_f",
    "Macro-F": "rel_macro_f",
}


def overall_table(results: Results) -> str:
    rows = (
        [name, *(_spread([each[key] for each in seeds]) for key in _COLUMNS.values())]
        for name, seeds in results.items()
    )
    return _table(["System", *_COLUMNS], rows)


def label_table(results: Results) -> str:
    rows = []
    for name, seeds in results.items():
        per_seed = [each["rel_per_type"] for each in seeds]
        for label in sorted({label for each in per_seed for label in each}):
            values = ([each.get(label, {}).get(key, 0.0) for each in per_seed] for key in "prf")
            rows.append([label, name, *map(_spread, values)])
    return _table(["Label", "System", "P", "R", "F"], sorted(rows, key=lambda row: row[0]))


def _spread(values: Sequence[float]) -> str:
    """The mean in percent and, of several values, their standard deviation."""
    mean = f"{100 * fmean(values):.2f}"
    return f"{mean} ± {100 * stdev(values):.2f}" if len(values) > 1 else mean


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = (
        [cell.replace("|", r"\|") for cell in row] for row in (header, ["---"] * len(header), *rows)
    )
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
