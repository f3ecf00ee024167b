"""How `extract`, `convert` and the pipe scale: python -m benchmarks.scaling MODEL CORPUS CHECK ...

MODEL works on raw text, and CORPUS is annotated sentences in any format. Memory is read from
/proc, so this needs Linux. All but the `memory` check need a quiet machine.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import spacy
import torch
from spacy.util import minibatch

from spacy_relvote.formats.reading import Reader
from spacy_relvote.formats.record import Record
from spacy_relvote.pipeline.components import get_relation_pipe

from .machine import describe_machine
from .overhead import measure_overhead

_ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_BARE_PIPE = """
import json, sys, spacy
texts = (json.loads(line)["text"] for line in open(sys.argv[2]))
sum(len(doc._.relations) for doc in spacy.load(sys.argv[1]).pipe(texts))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: int


class Checks:
    def __init__(
        self, model: str, corpus: Path, folder: Path, scale: float, texts: Sequence[Path] = ()
    ) -> None:
        self.model, self.folder, self.scale, self.texts = model, folder, scale, texts
        self.records = list(Reader().read([corpus]))

    def length(self) -> dict[str, object]:
        """A Doc of 50,000 characters and one of ten times that, whole and in the pipe alone."""
        torch.set_num_threads(1)
        nlp = spacy.load(self.model)
        text = " ".join(each.text for each in self._stream(2000))[: round(50_000 * self.scale)]
        nlp(text)
        seconds: dict[str, list[float]] = {"pipeline": [], "pipe": []}
        for n in (1, 10):
            turns = []
            for _ in range(3):
                start = time.perf_counter()
                doc = nlp(" ".join([text] * n), disable=[get_relation_pipe(nlp).name])
                middle = time.perf_counter()
                get_relation_pipe(nlp)(doc)
                turns.append((time.perf_counter() - start, time.perf_counter() - middle))
            for times, values in zip(seconds.values(), zip(*turns, strict=True), strict=True):
                times.append(min(values))
        return {
            name: {"seconds": each, "ratio": each[1] / each[0]} for name, each in seconds.items()
        }

    def share(self) -> dict[str, object]:
        """The pipe's time as a share of the rest of the pipeline's. An article is 16 sentences."""
        torch.set_num_threads(1)
        nlp = spacy.load(self.model)
        voter = nlp.remove_pipe(get_relation_pipe(nlp).name)[1]
        sentences = [each.text for each in self.records[: round(480 * self.scale)]]
        articles = [" ".join(group) for group in minibatch(sentences, 16)]
        voter(nlp(articles[0]))
        shares: dict[str, object] = {}
        for (name, texts), size in product(
            {"sentences": sentences, "articles": articles}.items(), (256, 1)
        ):
            start = time.perf_counter()
            docs = list(nlp.pipe(texts, batch_size=size))
            middle = time.perf_counter()
            list(voter.pipe(docs, batch_size=size))
            shares[f"{name}, {size} at a time"] = (time.perf_counter() - middle) / (middle - start)
        return shares

    def memory(self) -> dict[str, object]:
        """Short documents, each with a word that no other has."""
        self.records = sorted(self.records, key=lambda each: len(each.text))[:50]
        few, many = (self._extract(self._write(n)) for n in (20_000, 200_000))
        return {"20,000": few, "200,000": many, "ratio": many.megabytes / few.megabytes}

    def throughput(self) -> dict[str, object]:
        """Whole commands, with their start-up, and then the `overhead` without it."""
        source = self._write(15_000)
        bare = _run("-c", _BARE_PIPE, self.model, source)
        one, two = (self._extract(source, "--n-process", n) for n in (1, 2))
        ratios = {
            "extract / pipe": one.seconds / bare.seconds,
            "speed-up": one.seconds / two.seconds,
        }
        commands = {"nlp.pipe": bare, "one process": one, "two processes": two}
        return {**commands, **ratios, "overhead": self.overhead()}

    def overhead(self) -> dict[str, object]:
        """CPU time of `extract` and Spark's function against `nlp.pipe`'s, on each of `texts`."""
        sources = self.texts or [self._write(2_000)]
        return {path.name: measure_overhead(self.model, path, self.folder) for path in sources}

    def convert(self) -> dict[str, object]:
        """With the default base and number of processes."""
        few, many = (
            _run("-m", "spacy", "relvote", "convert", self._write(n, True), self.folder / "c.spacy")
            for n in (10_000, 100_000)
        )
        return {"10,000": few, "100,000": many, "ratio": many.seconds / few.seconds}

    def _stream(self, n_docs: int) -> Iterator[Record]:
        for number, record in enumerate(islice(cycle(self.records), round(n_docs * self.scale))):
            text = f"{record.text} Q{number:x}z"
            yield record.model_copy(update={"text": text, "tokens": None, "sentences": None})

    def _write(self, n_docs: int, annotated: bool = False) -> Path:
        path, fields = self.folder / "input.jsonl", None if annotated else {"text"}
        with path.open("w") as file:
            file.writelines(f"{r.model_dump_json(include=fields)}\n" for r in self._stream(n_docs))
        return path

    def _extract(self, source: Path, *options: object) -> Cost:
        output = self.folder / "output.jsonl"
        return _run("-m", "spacy", "relvote", "extract", self.model, source, output, *options)


def _run(*arguments: object) -> Cost:
    """The time of a Python command, and the most memory that it and its children had together."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, env=_ONE_THREAD, stdout=sys.stderr) as process:
        while process.returncode is None:
            with suppress(OSError):
                peak = max(peak, _kilobytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    return Cost(round(time.perf_counter() - start, 1), peak // 1024)


def _kilobytes(pid: int) -> int:
    """The proportional set size, in which pages that processes share count once."""
    words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return int(words[words.index("Pss:") + 1]) + sum(_kilobytes(int(each)) for each in children)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "checks",
        nargs="+",
        choices=["length", "share", "memory", "throughput", "overhead", "convert"],
    )
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    parser.add_argument("--texts", type=Path, nargs="+", default=(), help="inputs for overhead")
    arguments = parser.parse_args()
    print(json.dumps(describe_machine()))
    for name in arguments.checks:
        with TemporaryDirectory() as folder:
            checks = Checks(
                arguments.model, arguments.corpus, Path(folder), arguments.scale, arguments.texts
            )
            print(json.dumps({name: getattr(checks, name)()}), flush=True)


if __name__ == "__main__":
    main()
