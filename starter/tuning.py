"""A last stage of training, with more of the rare labels and the written sentences."""

from collections import Counter
from pathlib import Path
from random import Random

import spacy
from spacy.tokens import DocBin

from spacy_relvote.formats.doc_bins import to_doc_bin
from spacy_relvote.io.outputs import write_files

from . import written
from .corpus import annotate_own

# A label is repeated toward so many examples. The others keep a share of their sentences.
_EXAMPLES, _MOST_COPIES, _LEAST_SHARE = 1800, 6, 0.3
# Each written sentence comes so many times, with other names.
_FILLINGS = 5
_RATES = {"learn_rate": 4e-3, "row_rate": 7e-3, "other_rate": 2.5e-3}


def prepare(model: Path, corpus: Path, output: Path) -> None:
    """Write train.spacy, a resampled `corpus`, and a config.cfg that goes on from `model`."""
    nlp, rng = spacy.blank("en"), Random(0)
    docs = [*DocBin().from_disk(corpus).get_docs(nlp.vocab)]
    labels = [{each.label for each in doc._.relations} for doc in docs]
    counts = Counter(label for own in labels for label in own)
    resampled = []
    for doc, own in zip(docs, labels, strict=True):
        copies = _EXAMPLES / min(counts[label] for label in own) if own else 0
        copies = min(copies, _MOST_COPIES) if copies > 1.5 else max(copies / 2, _LEAST_SHARE)
        resampled += [doc] * int(copies + rng.random())
    names = written.collect_names(docs)
    for line in written.read_lines() * _FILLINGS:
        passage = written.fill(line, names, rng)
        resampled.append(annotate_own(nlp.make_doc(passage.text), passage))

    config = spacy.util.load_config(Path(__file__).with_name("pipeline.cfg"))
    config["components"] = {name: {"source": str(model)} for name in config["components"]}
    config["initialize"]["components"] = {}
    config["initialize"]["after_init"].update(epochs=3.0, evaluations=1)
    config["training"]["optimizer"].update(_RATES)
    files = {"train.spacy": to_doc_bin(resampled), "config.cfg": config.to_bytes(interpolate=False)}
    write_files({output / name: content for name, content in files.items()})
