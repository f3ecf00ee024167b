"""A last, gentle stage of training, in which the rare labels are seen more often."""

from collections import Counter
from pathlib import Path
from random import Random

import spacy
from spacy.tokens import DocBin

from spacy_relvote.formats.doc_bins import to_doc_bin
from spacy_relvote.io.outputs import write_files

# A label is repeated toward so many examples. The others keep a share of their sentences.
_EXAMPLES, _MOST_COPIES, _LEAST_SHARE = 1800, 6, 0.3
_RATES = {"learn_rate": 2.5e-3, "row_rate": 5e-3, "other_rate": 1e-3}


def prepare(model: Path, corpus: Path, output: Path) -> None:
    """Write train.spacy, a resampled `corpus`, and a config.cfg that goes on from `model`."""
    docs, rng = [*DocBin().from_disk(corpus).get_docs(spacy.blank("en").vocab)], Random(0)
    labels = [{each.label for each in doc._.relations} for doc in docs]
    counts = Counter(label for own in labels for label in own)
    resampled = []
    for doc, own in zip(docs, labels, strict=True):
        copies = _EXAMPLES / min(counts[label] for label in own) if own else 0
        copies = min(copies, _MOST_COPIES) if copies > 1.5 else max(copies / 2, _LEAST_SHARE)
        resampled += [doc] * int(copies + rng.random())
    rng.shuffle(resampled)

    config = spacy.util.load_config(Path(__file__).with_name("pipeline.cfg"))
    config["components"] = {name: {"source": str(model)} for name in config["components"]}
    config["initialize"]["components"] = {}
    config["initialize"]["after_init"].update(epochs=1.5, evaluations=1)
    config["training"]["optimizer"].update(_RATES)
    files = {"train.spacy": to_doc_bin(resampled), "config.cfg": config.to_bytes(interpolate=False)}
    write_files({output / name: content for name, content in files.items()})
