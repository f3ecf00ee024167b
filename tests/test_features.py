"""Features of a sentence whose answers are worked out by eye; test_oracle.py has the rest."""

import numpy as np
import pytest
from spacy.tokens import Doc, Span

from spacy_relvote import Relation
from spacy_relvote.features.chunks import Chunks
from spacy_relvote.features.paths import find_paths
from spacy_relvote.features.schema import look_up_vectors
from spacy_relvote.pairs.tokens import ANNOTATIONS, Tokens

from .samples import clause, initialized


@pytest.fixture
def doc(nlp):
    return Doc(
        nlp.vocab,
        words=["Ada", "'s", "firm", "has", "moved", "to", "New", "York", ".", "Good"],
        heads=[2, 0, 4, 4, 4, 4, 7, 5, 4, 9],
        deps=["poss", "case", "nsubj", "aux", "ROOT", "prep", "compound", "pobj", "punct", "ROOT"],
        pos=["PROPN", "PART", "NOUN", "AUX", "VERB", "ADP", "PROPN", "PROPN", "PUNCT", "ADJ"],
    )


def test_chunks(doc):
    chunks = Chunks(Tokens([doc], ANNOTATIONS))
    assert [doc[i].text for i in chunks.heads] == ["firm", "moved", "to", "York", ".", "Good"]
    names = ["O", "B-NP", "I-NP", "B-VP", "I-VP", "B-PP", "I-PP", "B-ADJP"]
    tags = " ".join(names[tag] for tag in chunks.tags)
    assert tags == "B-NP I-NP I-NP B-VP I-VP B-PP B-NP I-NP O B-ADJP"


@pytest.mark.parametrize(
    ("ends", "path", "slopes"),
    [
        ((0, 7), [0, 2, 4, 5, 7], [1, 1, 0, -1, -1]),
        ((4, 7), [4, 5, 7], [0, -1, -1]),
        ((7, 7), [7], [0]),
        ((2, 9), [2, 9], [1, -1]),
    ],
)
def test_paths(doc, ends, path, slopes):
    paths = find_paths(Tokens([doc], ANNOTATIONS), *np.array(ends)[:, None])
    assert (paths.tokens.values.tolist(), paths.slopes.tolist()) == (path, slopes)


def test_spacys_own_entity_types_give_distinct_features(nlp):
    """These names have consecutive ids, not hashes."""
    types = ["PERSON", "NORP", "ORG", "GPE", "LOC"]
    docs = [clause(nlp.vocab) for _ in types]
    for doc, name in zip(docs, types, strict=True):
        doc.ents = [Span(doc, 0, 1, name), Span(doc, 4, 5, "ORG")]
        doc._.relations = [Relation(*doc.ents, "x")]
    features = {"@misc": "spacy-relvote.Features.v1", "templates": ["ET1"], "min_count": 1}
    pipe, _ = initialized(nlp, docs, features=features)
    assert len(pipe.learned.schema.indicators) == len(types)


def test_floret_vectors_are_looked_up_by_their_subwords(nlp):
    data = np.random.default_rng(0).normal(size=(50, 4)).astype("f")
    nlp.vocab.vectors = type(nlp.vocab.vectors)(data=data, mode="floret", minn=2, maxn=3)
    (token,) = nlp("neverseen")
    found = look_up_vectors(nlp.vocab, np.array([token.orth], np.uint64))
    np.testing.assert_allclose(found[0], token.vector)
