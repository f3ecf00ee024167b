"""What `extract` and Spark's function for a partition cost beyond `nlp.pipe`, in CPU time."""

import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import pyarrow
import torch

from spacy_relvote.cli import extract
from spacy_relvote.extraction.inputs import Input
from spacy_relvote.pipeline.components import load_with_voter
lazy from spacy_relvote import spark

_ROUNDS = 5


def measure_overhead(model: str, source: Path, folder: Path) -> dict[str, float]:
    """The ways take turns, and each ratio is the median of the rounds'. Loading is not timed."""
    torch.set_num_threads(1)
    texts = [item.fields["text"] for item in Input(source).read([source]) if not item.fault]
    batch = pyarrow.record_batch({"id": [*range(len(texts))], "text": texts})
    nlp = load_with_voter(model)

    def bare() -> int:
        return sum(len(doc._.relations) for doc in nlp.pipe(texts))

    ways: dict[str, Callable[[], object]] = {
        "extract to JSONL": partial(extract.extract, model, source, folder / "out.jsonl"),
        "extract to CSV": partial(extract.extract, model, source, folder / "out.csv"),
        "Spark": lambda: [*spark._extract(iter([batch]), model, False, {}, "raise", False)],
    }
    with (
        patch.object(extract, "load_for_extraction", lambda name, facts: nlp),
        patch.object(spark, "load_for_extraction", lambda name, facts: nlp),
        redirect_stdout(sys.stderr),
    ):
        bare()
        seconds, ratios = [_time(bare)], {name: list[float]() for name in ways}
        for _ in range(_ROUNDS):
            for name, way in ways.items():
                own = _time(way)
                seconds.append(_time(bare))
                ratios[name].append(2 * own / sum(seconds[-2:]))
    speed = sum(len(text.split()) for text in texts) / median(seconds)
    medians = {f"{name} / pipe": round(median(each), 2) for name, each in ratios.items()}
    return {"nlp.pipe, words a second": round(speed), **medians}


def _time(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
