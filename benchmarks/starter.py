"""The starter's speed from strings to facts, against `en_core_web_sm` with the pipe behind it.

python -m benchmarks.starter TEXTS [PIPELINE ...]

TEXTS is anything that `extract` reads. The pipelines take turns on each fresh part of it.
"""

import sys
import time
from collections import Counter
from pathlib import Path

import torch

from spacy_relvote.extraction.inputs import Input
from spacy_relvote.extraction.loading import load_for_extraction

_ROUNDS = 4


def race(texts: list[str], names: list[str]) -> None:
    """One thread, in CPU time. The first part only warms up."""
    torch.set_num_threads(1)
    pipelines = {name: load_for_extraction(name, facts=True) for name in names}
    seconds, words = Counter[tuple[str, str]](), Counter[str]()
    for number in range(2 * _ROUNDS + 1):
        part, way = texts[number :: 2 * _ROUNDS + 1], ("nlp(text)", "nlp.pipe")[number % 2]
        words[way] += bool(number) * sum(len(text.split()) for text in part)
        for name, nlp in pipelines.items():
            start = time.process_time()
            for doc in nlp.pipe(part) if way == "nlp.pipe" else map(nlp, part):
                len(doc._.facts)
            seconds[way, name] += bool(number) * (time.process_time() - start)
    for (way, name), own in sorted(seconds.items()):
        ratio = seconds[way, names[-1]] / own
        print(f"{way:10} {name:20} {words[way] / own:7,.0f} words a second, {ratio:.1f}x")


if __name__ == "__main__":
    source = Input(Path(sys.argv[1]))
    items = (item for item in source.read(source.find_files()[0]) if not item.fault)
    race([item.fields["text"] for item in items], sys.argv[2:] or ["starter", "en_core_web_sm"])
