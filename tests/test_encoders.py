"""Voters that read a `tok2vec` or a transformer, embedded or through a listener."""

import numpy as np
import pytest
import spacy
from thinc.api import SGD, Model

from spacy_relvote import RelvoteError
from spacy_relvote.features import extractor

from .samples import block, clauses, cnn, committee, examples_of, gru, random_doc, triples, voter

TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 16,
    "depth": 1,
    "embed_size": 100,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": None,
}
MEAN = {"@layers": "reduce_mean.v1"}


def reading(tok2vec):
    words = block("Encoded", dropout=0.0)
    voters = {"cnn": voter(cnn(max_norm=0.0)), "gru": voter(gru(input="path", max_norm=0.0))}
    return {
        **committee(**{n: {**v, "words": words} for n, v in voters.items()}),
        "tok2vec": tok2vec,
    }


def assemble(kind, bert):
    nlp = spacy.blank("en")
    spans = {"@span_getters": "spacy-transformers.doc_spans.v1"}
    transformer = {"name": str(bert), "get_spans": spans}
    if kind == "tok2vec listener":
        nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
        layer = {"@architectures": "spacy.Tok2VecListener.v1", "width": 16}
    elif kind == "transformer listener":
        nlp.add_pipe("transformer", config={"model": transformer})
        layer = {"@architectures": "spacy-transformers.TransformerListener.v1", "pooling": MEAN}
    elif kind == "transformer":
        layer = {"@architectures": "spacy-transformers.Tok2VecTransformer.v3", "pooling": MEAN}
        layer |= {**transformer, "tokenizer_config": {}}
    else:
        layer = TOK2VEC
    nlp.add_pipe("relation_voter", config={"model": reading(layer)})
    return nlp


def encode(nlp, docs):
    tok2vec = nlp.pipeline[0][1].model
    outputs = (tok2vec.layers[-1] if len(nlp.pipeline) == 1 else tok2vec).predict(docs)
    return outputs.doc_data[0].tensors[0] if hasattr(outputs, "doc_data") else outputs[0]


@pytest.mark.parametrize(
    "kind", ["tok2vec", "tok2vec listener", "transformer", "transformer listener"]
)
def test_an_encoder_is_fine_tuned_and_saved(kind, bert, tmp_path):
    spacy.util.fix_random_seed(0)
    nlp = assemble(kind, bert)
    docs = [*clauses(nlp.vocab), nlp.make_doc("Ada")]
    docs[-1].set_ents([])
    docs[-1]._.relations = []
    examples = examples_of(docs)
    nlp.initialize(lambda: examples)
    before = encode(nlp, docs[:1])
    sgd = spacy.registry.optimizers.get("spacy-relvote.AdamW.v1")(0.03, other_rate=0.01)
    for _ in range(40):
        nlp.update(examples, sgd=sgd)
    nlp.update(examples[-1:], sgd=sgd)
    assert np.abs(encode(nlp, docs[:1]) - before).max() > 0.1

    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model")
    inputs = [example.predicted for example in examples_of(clauses(loaded.vocab))]
    assert [*map(triples, loaded.pipe(inputs))] == [*map(triples, docs[:-1])]

    (tmp_path / "model" / "relation_voter" / "tok2vec").unlink()
    with pytest.raises(RelvoteError, match="damaged or incomplete"):
        spacy.load(tmp_path / "model")


@pytest.mark.parametrize("kind", ["tok2vec listener", "transformer listener"])
def test_a_listener_without_its_component_is_an_error(kind, bert):
    nlp = assemble(kind, bert)
    examples = examples_of(clauses(nlp.vocab))
    nlp.initialize(lambda: examples)
    with pytest.raises(RelvoteError, match="has not run"):
        nlp.get_pipe("relation_voter")(examples_of(clauses(nlp.vocab))[0].predicted)


@spacy.registry.architectures("tests.Probe.v1")
def build_probe():
    """An encoder whose output is a table of each Doc's own, with the gradient kept beside it."""

    def forward(model, docs, is_train):
        model.attrs["seen"] += [doc.text for doc in docs]
        rng, tables = np.random.default_rng(0), model.attrs["tables"]
        for doc in docs:
            tables.setdefault(doc.text, rng.normal(size=(len(doc), 4)).astype("f"))

        def backprop(gradients):
            model.attrs["gradients"].update(zip([d.text for d in docs], gradients, strict=True))

        return [tables[doc.text] for doc in docs], backprop

    return Model("probe", forward, attrs={"seen": [], "tables": {}, "gradients": {}})


def test_the_encoder_runs_once_a_doc_and_gets_the_true_gradient(nlp):
    pipe = nlp.add_pipe(
        "relation_voter", config={"model": reading({"@architectures": "tests.Probe.v1"})}
    )
    pipe.batch_tokens = 60
    examples = examples_of([random_doc(nlp.vocab, seed) for seed in range(12)])
    pipe.initialize(lambda: examples)
    probe = pipe.model.layers[-1].attrs
    probe["seen"].clear()

    def loss():
        # Each voter's loss counts in full, and the mean of the two is reported.
        return 2 * pipe.update(examples, sgd=SGD(0.0, use_averages=False))[pipe.name]

    start = loss()
    assert len(probe["seen"]) == len(set(probe["seen"])) > 3
    squared_norm = sum(float((each**2).sum()) for each in probe["gradients"].values())
    size = 0.005 / squared_norm**0.5
    for text, gradient in probe["gradients"].items():
        probe["tables"][text] += size * gradient
    assert loss() - start == pytest.approx(size * squared_norm, rel=0.05)


def test_encoded_words_and_a_tok2vec_need_each_other(nlp):
    with pytest.raises(RelvoteError, match="No voter reads"):
        nlp.add_pipe(
            "relation_voter", config={"model": {**committee(a=voter(cnn())), "tok2vec": TOK2VEC}}
        )
    pipe = nlp.add_pipe("relation_voter", config={"model": reading(None)})
    with pytest.raises(RelvoteError, match="needs a 'tok2vec'"):
        pipe.initialize(lambda: examples_of(clauses(nlp.vocab)))


def test_the_encoders_gradient_does_not_depend_on_the_blocks_of_pairs(monkeypatch):
    def gradients(block_size):
        monkeypatch.setattr(extractor, "_BLOCK_SIZE", block_size)
        spacy.util.fix_random_seed(0)
        nlp = assemble("tok2vec", None)
        examples = examples_of([random_doc(nlp.vocab, seed) for seed in range(20)])
        nlp.initialize(lambda: examples)
        pipe = nlp.get_pipe("relation_voter")
        pipe.update(examples)
        nodes = pipe.model.layers[-1].walk()
        return np.concatenate([n.get_grad(k).ravel() for n in nodes for k in n.grad_names])

    np.testing.assert_allclose(gradients(3), gradients(4096), atol=1e-6)
