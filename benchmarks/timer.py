"""Timing one system, inside that system's process."""

import gc
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
from spacy.training import Example
from spacy.util import import_file

from spacy_relvote import RelvoteError

from .pipelines import Text
from .processes import peak_memory
from .systems import ENCODER, LITERAL, Spec, System
from .workloads import SENTENCE, SHORT, Workload

# Where a timing starts: Docs with entities and a parse, or strings.
PARSED, RAW = "parsed", "raw"


class Timer:
    def __init__(self, spec: Spec, workloads: dict[str, Workload]) -> None:
        self.on_gpu = spec.gpu_id >= 0
        if self.on_gpu and not spacy.prefer_gpu(spec.gpu_id):
            raise RelvoteError("There is no GPU that spaCy can use: it needs CUDA torch and cupy.")
        for number, path in enumerate(spec.code):
            import_file(f"benchmark_code_{number}", path)
        build = get_class(spec.kind)
        # The first pipeline imports every installed plugin, which is no part of loading this one.
        spacy.blank("xx")
        self.import_bytes = peak_memory()
        start = self._clock()
        self.system = build(spec)
        self.load_seconds = self._clock() - start
        self.warm: set[str] = set()
        self.docs = {name: each.unpack(self.system.vocab) for name, each in workloads.items()}
        # A collection that walked all the imported modules would outlast a short turn.
        gc.freeze()

    def warm_up(self, source: str, workload: str, seconds: float) -> int:
        """Run on ever more Docs, and return how many fit in `seconds`; with 0, all do."""
        n_docs, total = 1, len(self.docs[workload])
        if source not in self.warm:
            # A first call pays for lazy set-up, and would make the system look slow.
            self.turn(source, workload, 1)
            self.warm.add(source)
        while True:
            start = self._clock()
            self.turn(source, workload, n_docs)
            spent = self._clock() - start
            if n_docs == total or spent >= (seconds or 1) / 5:
                break
            n_docs = min(4 * n_docs, total)
        return min(total, max(1, int(n_docs * seconds / spent))) if seconds else total

    def turn(self, source: str, workload: str, n_docs: int) -> float:
        """The seconds for the first `n_docs` Docs; for single sentences, the median call's."""
        system: Any = self.system
        prepare, run_all, run_one = (
            (system.fresh, system.relate, system.relate_one)
            if source == PARSED
            else (Text.of, system.read, system.read_one)
        )
        inputs = [prepare(doc) for doc in self.docs[workload][:n_docs]]
        gc.collect()
        if workload == SENTENCE:
            return statistics.median(self._time(run_one, each) for each in inputs)
        return self._time(run_all, inputs)

    def describe(self) -> dict[str, Any]:
        """The system's sizes, with the peak memory so far."""
        return {
            "device": "gpu" if self.on_gpu else "cpu",
            "load_seconds": self.load_seconds,
            "import_bytes": self.import_bytes,
            "peak_bytes": peak_memory(),
            **self.system.describe(),
        }

    def relations(self, n_docs: int) -> list[set[tuple[int, str, int]]]:
        """What the system finds in each of the first short Docs."""
        docs = [self.system.fresh(doc) for doc in self.docs[SHORT][:n_docs]]
        self.system.relate(docs)
        return [{(r.head.start, r.label, r.tail.start) for r in doc._.relations} for doc in docs]

    def score(self, corpus: Path, average: str) -> float:
        """The F1 of one of our pipelines on the whole corpus, in percent."""
        from spacy_relvote.training.evaluation import predict_corpus, score_corpus

        return 100 * score_corpus(predict_corpus(self.system.nlp, corpus))[f"rel_{average}_f"]

    def score_strings(self, corpus: Path, average: str, label_map: dict[str, str]) -> float:
        """The end-to-end F1 in percent. `label_map` renames the recogniser's types."""
        from spacy_relvote.evaluation.scorer import score_relations
        from spacy_relvote.io.corpus_files import read_docs

        system: Any = self.system
        golds = [doc for _, doc in read_docs(system.vocab, corpus)]
        examples = map(Example, system.extract([doc.text for doc in golds]), golds, strict=True)
        return 100 * score_relations(examples, label_map=label_map)[f"rel_{average}_f"]

    def _time(self, run: Callable[[Any], None], inputs: object) -> float:
        start = self._clock()
        run(inputs)
        return self._clock() - start

    def _clock(self) -> float:
        if self.on_gpu:
            import cupy

            # This waits for every stream of the device, torch's included.
            cupy.cuda.Device().synchronize()
        return time.perf_counter()


def get_class(kind: str) -> type[System]:
    """Import only the kind asked for, so that no process holds another system's libraries."""
    if kind == LITERAL:
        from .literal_pipe import LiteralPipe

        return LiteralPipe
    if kind == ENCODER:
        from .pair_encoder import PairEncoder

        return PairEncoder
    from .pipelines import Pipeline

    return Pipeline
