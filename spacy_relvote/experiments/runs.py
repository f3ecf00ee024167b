"""One training run of a grid, kept as its best checkpoint's probabilities on each corpus."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from spacy.language import Language
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed, registry, resolve_dot_names
from thinc.api import Config

from ..arrays.keys import Array
from ..errors import check_version
from ..io.corpus_files import corpus_files
from ..io.outputs import write_files
from ..pipeline.components import get_relation_pipe
from ..pipeline.running import encoders_of, predict_docs
from ..training.corpus import read_examples

_VERSION = 1
_LOOP_SETTINGS = ("dropout", "accumulate_gradient", "patience", "max_steps", "eval_frequency")


@dataclass(frozen=True)
class Run:
    """`config` is complete, with its seed and paths. Results go to `folder`."""

    config: Config
    folder: Path

    @cached_property
    def key(self) -> str:
        """Equal for equal settings and data, wherever the corpora and the base lie."""
        config = self.config.copy()
        paths = {name: checksum(Path(config["paths"][name])) for name in ("train", "dev")}
        config["paths"].update(paths, base=None)
        return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:16]

    def is_done(self, corpora: list[Path]) -> bool:
        return all(each.is_file() for each in (self._record, *map(self._results, corpora)))

    def record(self) -> dict[str, Any]:
        """What the pipe learned, and the course of its training."""
        record = json.loads(self._record.read_bytes())
        check_version(record["format_version"], _VERSION, str(self._record))
        return record

    def probabilities(self, corpus: Path) -> Array:
        """(voters, pairs, classes)."""
        return safetensors.numpy.load_file(self._results(corpus))["probabilities"]

    def train(self, corpora: list[Path], gpu_id: int) -> None:
        """Train as `spacy train` does, then write all of the results or none."""
        started = time.perf_counter()
        nlp = init_nlp(self.config, use_gpu=gpu_id)
        checkpoints = _train_to_best(nlp)
        pipe = get_relation_pipe(nlp)
        record = {
            "format_version": _VERSION,
            "config": self.config,
            "seconds": time.perf_counter() - started,
            "checkpoints": checkpoints,
            "classes": pipe.label_data,
            "annotations": pipe.learned.schema.annotations,
            "types": pipe.learned.schema.types,
            **pipe.learned.scope.to_cfg(),
            **pipe.decoder.to_cfg(),
        }
        files = {self._results(corpus): _predict(nlp, corpus) for corpus in corpora}
        write_files({**files, self._record: json.dumps(record).encode()})

    @property
    def _record(self) -> Path:
        return self.folder / f"{self.key}.json"

    def _results(self, corpus: Path) -> Path:
        return self.folder / f"{self.key}-{checksum(corpus)}.safetensors"


def checksum(corpus: Path) -> str:
    return _checksum(tuple((file, file.stat().st_mtime_ns) for file in corpus_files(corpus)))


@cache
def _checksum(files: tuple[tuple[Path, int], ...]) -> str:
    digests = b"".join(hashlib.sha256(file.read_bytes()).digest() for file, _ in files)
    return hashlib.sha256(digests).hexdigest()[:8]


def _train_to_best(nlp: Language) -> list[tuple[float, int]]:
    """spaCy's loop with the best checkpoint kept in memory. Returns each score and its step."""
    config = nlp.config.interpolate()
    fix_random_seed(config["training"]["seed"])
    settings: Mapping[str, Any] = registry.resolve(config["training"])
    train, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
    steps = loop.train_while_improving(
        nlp,
        settings["optimizer"],
        loop.create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"]),
        loop.create_evaluation_callback(nlp, dev, settings["score_weights"]),
        exclude=settings["frozen_components"],
        annotating_components=settings["annotating_components"],
        before_update=settings["before_update"],
        **{name: settings[name] for name in _LOOP_SETTINGS},
    )
    stored = {name: each for name, each in nlp.pipeline if hasattr(each, "to_bytes")}
    for _, info, is_best in steps:
        checkpoints = info["checkpoints"]
        if is_best:
            best = {name: each.to_bytes(exclude=["vocab"]) for name, each in stored.items()}
    for name, each in stored.items():
        each.from_bytes(best[name], exclude=["vocab"])  # type: ignore[attr-defined]
    return checkpoints


def _predict(nlp: Language, corpus: Path) -> bytes:
    docs = (example.predicted for example in read_examples(nlp, path=corpus))
    pipe = get_relation_pipe(nlp)
    found = predict_docs(nlp, pipe, docs, after=encoders_of(nlp, pipe))
    batches = [each.probabilities for each in found]
    return safetensors.numpy.save({"probabilities": np.concatenate(batches, axis=1)})
