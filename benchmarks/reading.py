"""How reading scales: python -m benchmarks.reading [--sizes 100000 1000000] [LAYOUT ...]

Each file is converted to JSONL in a new process. The figures are the CPU time of the conversion,
the process's peak memory, and how much of that came after the imports.
"""

import argparse
import csv
import json
import random
import time
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetWriter

from spacy_relvote.cli.convert import convert

from .machine import describe_machine
from .processes import in_process, peak_memory

# Native records; a text with a list of triples; and one pair to a row, twice.
LAYOUTS = ("native.jsonl", "triples.jsonl", "pairs.csv", "pairs.parquet")

_SYLLABLES = ["ka", "lo", "mi", "ren", "tor", "vé", "su", "dan", "il", "os"]


class Converter:
    def __init__(self, folder: Path) -> None:
        self.output = folder / "output.jsonl"

    def measure(self, small: Path, source: Path) -> dict[str, float]:
        # The first call imports what the command needs.
        convert([small], self.output)
        before, start = peak_memory(), time.process_time()
        convert([source], self.output)
        return {
            "cpu_seconds": round(time.process_time() - start, 1),
            "peak_megabytes": peak_memory() // 2**20,
            "added_megabytes": (peak_memory() - before) // 2**20,
        }


def make_pairs(n_records: int) -> Iterator[dict[str, Any]]:
    """Sentences of about 20 words, no two of which are the same."""
    rng = random.Random(0)

    def name() -> str:
        return " ".join("".join(rng.choices(_SYLLABLES, k=3)).title() for _ in range(2))

    for number in range(n_records):
        head, tail = name(), name()
        text = f"{head} has worked for {tail} since {number}, the firm said in a statement today."
        yield {"id": number, "text": text, "head": head, "relation": "works_for", "tail": tail}


def write(path: Path, layout: str, n_records: int) -> Path:
    pairs = make_pairs(n_records)
    if layout == "pairs.parquet":
        with ParquetWriter(path, pyarrow.Table.from_pylist([*make_pairs(1)]).schema) as writer:
            for batch in batched(pairs, 10_000, strict=False):
                writer.write_table(pyarrow.Table.from_pylist(batch))
        return path
    with path.open("w", newline="") as file:
        if layout == "pairs.csv":
            table = csv.DictWriter(file, [*next(make_pairs(1))])
            table.writeheader()
            table.writerows(pairs)
        else:
            reshape = _to_native if layout == "native.jsonl" else _to_triples
            file.writelines(f"{json.dumps(reshape(pair))}\n" for pair in pairs)
    return path


def _to_native(pair: dict[str, Any]) -> dict[str, Any]:
    spans = [
        {"start": (start := pair["text"].index(name)), "end": start + len(name), "label": label}
        for name, label in ((pair["head"], "PERSON"), (pair["tail"], "ORG"))
    ]
    relations = [{"head": 0, "tail": 1, "label": pair["relation"]}]
    return {"id": pair["id"], "text": pair["text"], "spans": spans, "relations": relations}


def _to_triples(pair: dict[str, Any]) -> dict[str, Any]:
    triples = [[pair["head"], pair["relation"], pair["tail"]]]
    return {"id": pair["id"], "text": pair["text"], "triples": triples}


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="*", choices=LAYOUTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    arguments = parser.parse_args(argv)
    print(json.dumps(describe_machine()))
    for layout in arguments.layouts or LAYOUTS:
        for size in arguments.sizes:
            with TemporaryDirectory() as name:
                folder = Path(name)
                small = write(folder / f"small-{layout}", layout, 10)
                source = write(folder / layout, layout, size)
                with in_process(Converter, folder, threads=1) as call:
                    figures = call("measure", small, source)
            print(json.dumps({"layout": layout, "records": size, **figures}), flush=True)


if __name__ == "__main__":
    main()
