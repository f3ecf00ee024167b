"""Pretraining the sentence encoder on news, whose entities and tags `en_core_web_lg` supplies."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import safetensors.numpy
import spacy
from spacy.training import Example
from tqdm import tqdm

from spacy_relvote.features.schema import look_up_vectors
from spacy_relvote.io.outputs import write_files
from spacy_relvote.layers.optimizers import build_adamw
from spacy_relvote.layers.sentence_lstm import PRETRAINED

_TEACHER = "en_core_web_lg"
_EPOCHS, _BATCH_SENTENCES, _N_ANCHORS = 3, 40, 6000
_MODEL = {"dropout": 0.1, "tok2vec": {"dropout": 0.15, "pretrained": False}}


def pretrain(files: list[Path], output: Path = PRETRAINED) -> None:
    """Train a tagger on text files with a sentence a line, and keep its encoder."""
    spacy.util.fix_random_seed(0)
    teacher = spacy.load(_TEACHER, exclude=["parser", "attribute_ruler", "lemmatizer"])
    lines = [line for file in files for line in file.read_text().splitlines() if line.strip()]
    examples = []
    for doc in teacher.pipe(tqdm(lines, "Labelling", leave=False)):
        doc.tensor = doc.tensor[:0].copy()
        examples.append(Example(teacher.make_doc(doc.text), doc))

    tagger = spacy.blank("en", vocab=teacher.vocab).add_pipe(
        "entity_tagger", config={"model": _MODEL}
    )
    tagger.initialize(lambda: examples)
    batches = [
        batch
        for _ in range(_EPOCHS)
        for batch in spacy.util.minibatch(random.sample(examples, len(examples)), _BATCH_SENTENCES)
    ]
    rates = {"learn_rate": 6e-3, "other_rate": 6e-3}
    optimizer = build_adamw(**rates, weight_decay=0.02, total_steps=len(batches))
    for batch in tqdm(batches, "Training", leave=False):
        tagger.update(batch, sgd=optimizer)

    module = tagger.model.get_ref("tok2vec").shims[0].module
    weights = {name: each.numpy() for name, each in module.state_dict().items()}
    counts = Counter(token.orth for eg in examples for token in eg.predicted if token.has_vector)
    keys = np.array([key for key, _ in counts.most_common(_N_ANCHORS)], np.uint64)
    weights["anchors"] = look_up_vectors(teacher.vocab, keys) @ weights.pop("project.weight").T
    stored = {name: each.astype(np.float16) for name, each in weights.items()}
    write_files({output: safetensors.numpy.save({**stored, "anchor_keys": keys})})
