"""Training the pipeline that `teach` leaves, as `spacy train` would."""

import io
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import minibatch
from thinc.api import Config

from ..annotation.relations import get_relations
from ..formats.doc_bins import join_doc_bins, to_doc_bin
from ..io.outputs import write_chunks
from ..presets import override
from ..training.schedule import build_fit_schedule, unfit_schedule
from .folder import MODEL

# Each so-manyth example of a label is held out.
_HELD_OUT = 7


def hold_out(labels: Sequence[Iterable[str]], most: int = sys.maxsize) -> set[int]:
    """The numbers of the sentences to hold out, given each one's labels: a like share of all.

    None are if they would have no relation.
    """
    groups: dict[str, list[int]] = {}
    for number, own in enumerate(labels):
        groups.setdefault(min(own, default=""), []).append(number)
    step = max(_HELD_OUT, len(labels) // most)
    held = {label: numbers[step // 2 :: step] for label, numbers in groups.items()}
    has_relation = any(numbers for label, numbers in held.items() if label)
    return {number for numbers in held.values() for number in numbers if has_relation}


def count_labels(docs: Iterable[Doc]) -> Counter[str]:
    return Counter(each.label for doc in docs for each in get_relations(doc))


def write_corpus(docs: Iterable[Doc], path: Path) -> Path:
    write_chunks(join_doc_bins(map(to_doc_bin, minibatch(docs, 1000))), path)
    return path


def start_training(config: Config, train: Path, dev: Path) -> Language:
    paths = {"paths.train": str(train), "paths.dev": str(dev)}
    return init_nlp(override(config, {**paths, "training.logger.progress_bar": "train"}))


def go_on_with(nlp: Language, corpus: Path, *, epochs: float, falloff: float) -> None:
    """Set the pipeline up to train further, on another corpus."""
    nlp.config["paths"]["train"] = str(corpus)
    unfit_schedule(nlp.config["training"], nlp.meta)
    build_fit_schedule(epochs, 4, falloff)(nlp)


def run_training(nlp: Language, folder: Path | None) -> dict[str, Any]:
    """Train, saving the best model in the folder, and return its scores on dev."""
    train(nlp, folder, stdout=io.StringIO())
    return srsly.read_json(folder / MODEL / "meta.json")["performance"] if folder else {}
