import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

from spacy_relvote import Relation

from .samples import (
    FIRMS,
    PEOPLE,
    WORDS,
    blank_with_vectors,
    clauses,
    cnn,
    committee,
    fit,
    initialized,
    voter,
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def nlp():
    return blank_with_vectors()


@pytest.fixture(scope="session")
def trained():
    """A pipeline that has learned the verbs of `samples.clauses`. Tests must not change it."""
    nlp = blank_with_vectors()
    _, examples = initialized(nlp, clauses(nlp.vocab))
    fit(nlp, examples)
    return nlp


@pytest.fixture(scope="session")
def raw_text_model(tmp_path_factory):
    """The folder of a pipeline that knows those verbs, and finds entities by rule."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    patterns = [{"label": "PERSON", "pattern": name} for name in PEOPLE]
    patterns += [{"label": "ORG", "pattern": name} for name in FIRMS]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    docs = []
    for gold in clauses(nlp.vocab):
        docs.append(doc := nlp(gold.text))
        ends = {span.start: span for span in doc.ents}
        doc._.relations = [
            Relation(ends[r.head.start], ends[r.tail.start], r.label) for r in gold._.relations
        ]
    model = committee(only=voter(cnn(), log_linear=True))
    fit(nlp, initialized(nlp, docs, model=model)[1])
    nlp.to_disk(folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.fixture(scope="session")
def corpora():
    if "RELVOTE_CORPORA" not in os.environ:
        pytest.skip("RELVOTE_CORPORA does not name a folder of real corpora")
    return Path(os.environ["RELVOTE_CORPORA"]) / "corpora"


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a one-layer BERT with random weights."""
    pytest.importorskip("spacy_transformers")
    import transformers

    folder = tmp_path_factory.mktemp("bert")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word.lower() for word in WORDS)]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    vocab = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocab, model_max_length=512).save_pretrained(folder)
    return folder
