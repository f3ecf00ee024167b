"""Time a trained pipe against the literal version of the paper, with the same weights.

    python -m benchmarks.speed MODEL CORPUS.spacy [--threads 1]

Each timing goes from fresh Docs that have a parse and entities to Docs that have relations.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import spacy
import torch
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_relvote import Relation
from spacy_relvote.labels import BACKWARD
from spacy_relvote.pipeline.corpus import get_voter, read_examples
from tests import literal

# The paper's batch size. Sorting by length keeps padding from handicapping the baseline.
LITERAL_BATCH_PAIRS = 50


class LiteralPipe:
    def __init__(self, nlp: spacy.Language) -> None:
        self.model = literal.Literal(nlp)
        self.classes = get_voter(nlp).learned.classes
        self.network_seconds: list[float] = []

    @torch.no_grad()
    def __call__(self, docs: list[Doc]) -> None:
        instances = [instance for doc in docs for instance in self.model.instances(doc)]
        instances.sort(key=lambda instance: len(instance.ids))
        found: dict[Doc, list[Relation]] = {doc: [] for doc in docs}
        self.network_seconds.append(0.0)
        for batch in minibatch(instances, LITERAL_BATCH_PAIRS):
            start = time.perf_counter()
            probabilities = self.model.logits(batch).softmax(dim=2).numpy()
            self.network_seconds[-1] += time.perf_counter() - start
            for number, (first, second, *_) in enumerate(batch):
                for label, direction in self.classes.links[literal.vote(probabilities[:, number])]:
                    ends = (second, first) if direction == BACKWARD else (first, second)
                    found[first.doc].append(Relation(*ends, label))
        for doc, relations in found.items():
            doc._.relations = relations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)

    nlp = spacy.load(arguments.model)
    pipe, baseline = get_voter(nlp), LiteralPipe(nlp)
    inputs = [example.predicted for example in read_examples(nlp, path=arguments.corpus)]
    n_words = sum(map(len, inputs))
    systems: dict[str, Callable[[list[Doc]], object]] = {
        "literal": baseline,
        "pipe(docs)": lambda docs: list(pipe.pipe(docs, batch_size=nlp.batch_size)),
        "a Doc a call": lambda docs: [pipe(doc) for doc in docs],
    }
    seconds: dict[str, list[float]] = {name: [] for name in systems}
    results = {}
    # The systems take turns, so that a slow spell of the machine falls on all of them.
    for _ in range(arguments.repeats):
        for name, system in systems.items():
            docs = [doc.copy() for doc in inputs]
            start = time.perf_counter()
            system(docs)
            seconds[name].append(time.perf_counter() - start)
            results[name] = [
                [(r.head.start, r.label, r.tail.start) for r in doc._.relations] for doc in docs
            ]
    seconds["literal, networks alone"] = baseline.network_seconds

    print(f"{len(inputs)} Docs, {n_words} words, {arguments.threads} thread(s)")
    print(f"{'':24}{'words/s':>9}{'ms a Doc':>10}{'x literal':>11}")
    for name, timings in seconds.items():
        median = statistics.median(timings)
        ratio = statistics.median(seconds["literal"]) / median
        print(f"{name:24}{n_words / median:9.0f}{1e3 * median / len(inputs):10.2f}{ratio:11.2f}")
    same = sum(a == b for a, b in zip(results["literal"], results["pipe(docs)"], strict=True))
    print(f"The same relations as the literal version in {same} of {len(inputs)} Docs.")


if __name__ == "__main__":
    main()
