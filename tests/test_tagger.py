"""The entity tagger, its encoders, and the pipelines of `--with-ner`."""

import json
import textwrap
from contextlib import nullcontext
from itertools import groupby, product
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import DocBin, Span
from spacy.training import Example

from spacy_relvote import Relation, RelvoteError, render
from spacy_relvote.annotation import sampling
from spacy_relvote.annotation.arguments import get_arguments, get_entity_score, set_arguments
from spacy_relvote.arrays.ragged import RaggedArray
from spacy_relvote.layers.optimizers import build_adamw
from spacy_relvote.networks.padding import SkipPadding
from spacy_relvote.networks.pooled import PooledClassifier, PooledInputs
from spacy_relvote.networks.projection import Ranges
from spacy_relvote.pairs.tokens import Tokens
from spacy_relvote.pipeline.entity_tagger.spans import propose_spans
from spacy_relvote.training.corpus import build_corpus

from .commands import BASE, DEMO, fail, run, train_command
from .devices import needs_cuda, on_device
from .samples import FIRMS, PEOPLE, blank_with_vectors, clauses, read_records, triples

SMALL = {"width": 16, "input_width": 12, "embed_size": 500, "embed_width": 8, "word_dropout": 0.1}
TEXT = "Maria Lopez works for Siemens."
FOUND = [("Maria Lopez", "works_for", "Siemens")]


def train_tagger(nlp, golds, steps=80):
    spacy.util.fix_random_seed(0)
    tagger = nlp.add_pipe("entity_tagger", config={"model": {"tok2vec": SMALL}})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in golds]
    nlp.initialize(lambda: examples)
    optimizer = build_adamw(learn_rate=0.02, other_rate=0.02)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return tagger, examples


def names(doc):
    return sorted((span.text, span.label_) for span in get_arguments(doc, None))


@pytest.fixture(scope="module")
def alone():
    nlp = blank_with_vectors()
    return nlp, train_tagger(nlp, clauses(nlp.vocab))[1]


def test_it_works_alone_and_is_stored_without_the_vectors(alone, tmp_path):
    nlp, examples = alone
    assert nlp.evaluate(examples)["ents_f"] == 1
    doc = nlp("Ada joined the old Acme.")
    nlp.to_disk(tmp_path, exclude=["vectors"])
    loaded = spacy.load(tmp_path, exclude=["vectors"])(doc.text)
    assert names(loaded) == names(doc) == [("Acme", "ORG"), ("Ada", "PERSON")]
    assert [*map(get_entity_score, loaded.ents)] == pytest.approx(
        [*map(get_entity_score, doc.ents)], abs=1e-4
    )
    assert [len(each.ents) for each in nlp.pipe(["", " ", "\n\n", doc.text])] == [0, 0, 0, 2]

    model = tmp_path / "entity_tagger" / "model"
    content = model.read_bytes()
    middle = len(content) // 2
    model.write_bytes(content[:middle] + bytes(64) + content[middle + 64 :])
    with pytest.raises(ValueError, match=r"damaged|E149"):
        spacy.load(tmp_path, exclude=["vectors"])


def test_a_sentence_is_tagged_alike_alone_and_in_an_article(alone):
    nlp, examples = alone
    texts = [example.text for example in examples]
    expected = [
        (e.text, e.label_, get_entity_score(e)) for doc in nlp.pipe(texts) for e in doc.ents
    ]
    for gap in (" ", "\n\n", "\n- "):
        article = nlp(gap.join(texts))
        assert [
            (e.text, e.label_, pytest.approx(get_entity_score(e), abs=1e-4)) for e in article.ents
        ] == expected


def test_it_finds_the_rest_around_an_earlier_components_entities(alone):
    doc = alone[0].make_doc("Ada joined the old Acme.")
    doc.ents = [Span(doc, 3, 5, "BRAND")]
    assert names(alone[0](doc)) == [("Ada", "PERSON"), ("old Acme", "BRAND")]


def test_nested_and_overlapping_spans_need_no_setting():
    nlp, golds = spacy.blank("en"), []
    for person, firm in product(PEOPLE, FIRMS):
        golds.append(doc := nlp(f"We met {person} of {firm} Labs"))
        set_arguments(doc, [Span(doc, 2, 5, "ROLE"), Span(doc, 2, 3, "P"), Span(doc, 4, 6, "O")])
    train_tagger(nlp, golds)
    assert names(nlp("We met Ada of Acme Labs")) == [
        ("Acme Labs", "O"),
        ("Ada", "P"),
        ("Ada of Acme", "ROLE"),
    ]


@pytest.mark.parametrize("stop", ["", "."])
def test_a_full_stop_that_a_tokenised_corpus_left_on_a_name_stays_out_of_ordinary_text(stop):
    nlp, golds = spacy.blank("en"), []
    for person, firm in product(PEOPLE, FIRMS):
        golds.append(doc := nlp(f"Then , {person} left {firm}."))
        doc.ents = [Span(doc, 2, 3, "P"), Span(doc, 4, 5 + len(stop), "O")]
    train_tagger(nlp, golds)
    assert names(nlp("Then , Ada left Acme.")) == [(f"Acme{stop}", "O"), ("Ada", "P")]
    assert names(nlp("Then, Ada left Acme.")) == [("Acme", "O"), ("Ada", "P")]


def test_no_span_runs_over_the_end_of_a_sentence(nlp):
    tokens = Tokens.of_words([nlp("Ada left. Acme grew."), nlp("Bo came")])
    starts, ends = propose_spans(tokens, np.ones((8, 2)), longest=9)
    sentences = [range(3), range(3, 6), range(6, 8)]
    assert [*zip(starts, ends - 1, strict=True)] == [
        (a, b) for s in sentences for a in s for b in s if a <= b
    ]


def test_the_encoder_equals_torchs_bidirectional_lstm(alone):
    nlp, _ = alone
    encoder = nlp.get_pipe("entity_tagger").model.get_ref("tok2vec")
    forward, backward = encoder.shims[0].module.layers
    reference = torch.nn.LSTM(12, 8, bidirectional=True)
    reverse = {f"{name}_reverse": value for name, value in backward.state_dict().items()}
    reference.load_state_dict(forward.state_dict() | reverse)
    docs = [nlp.make_doc(" ".join(["Ada", "joined", "of"] * n)) for n in (1, 7, 3, 80, 2)]
    for output in encoder.predict(docs):
        expected = reference(torch.tensor(output[:, 16:]))[0].detach()
        np.testing.assert_allclose(output[:, :16], expected, atol=1e-5)


def test_the_transformer_equals_the_mean_of_hugging_faces_pieces(bert, nlp):
    import transformers

    from spacy_relvote.layers.transformer import build_transformer

    texts = ["Ada joined Acme .", "the old Cobalt of Chen and Dara visited Borealis", "Boris"]
    docs = [nlp(text) for text in texts]
    layer = build_transformer(str(bert), precision="float32").initialize(docs)
    copy = build_transformer("gone", precision="bfloat16").from_bytes(layer.to_bytes())
    tokenizer = transformers.AutoTokenizer.from_pretrained(bert)
    model = transformers.AutoModel.from_pretrained(bert)
    for text, ours, low in zip(texts, layer.predict(docs), copy.predict(docs), strict=True):
        expected = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0, 1:-1].detach()
        np.testing.assert_allclose(ours, expected, atol=1e-5)
        np.testing.assert_allclose(low, expected, atol=0.1)
    assert layer.predict([nlp("Ada " * 2000)])[0].any(axis=1).all()


def test_skipping_the_padding_changes_no_state_and_no_gradient(bert):
    import transformers

    model = transformers.AutoModel.from_pretrained(bert, add_pooling_layer=False)
    ids, mask = torch.arange(12).view(3, 4) % 7, torch.arange(4) < torch.tensor([[4], [1], [3]])
    weights, results = [*model.parameters()], []
    for context in (nullcontext(), SkipPadding(mask)):
        with context:
            states = model(ids, attention_mask=mask).last_hidden_state
        results.append((states, torch.autograd.grad(states[mask][:, 0].sum(), weights)))
    (expected, expected_gradients), (states, gradients) = results
    torch.testing.assert_close(states[mask], expected[mask])
    torch.testing.assert_close(gradients, expected_gradients)
    assert not torch.allclose(states[~mask], expected[~mask])


@pytest.mark.parametrize("lengths", [[2], [3, 1, 2]])
def test_no_padding_is_skipped_where_the_masks_shape_could_mean_something_else(lengths):
    layer, mask = torch.nn.Linear(2, 2), torch.arange(3) < torch.tensor(lengths)[:, None]
    inputs = torch.randn(*mask.shape, 2)
    with SkipPadding(mask):
        outputs = layer(inputs)
    torch.testing.assert_close(outputs, layer(inputs))


def test_a_pooled_network_reads_each_stretch_of_the_pair():
    torch.manual_seed(0)
    sizes = {"input_width": 4, "n_columns": 3, "n_token_values": 1, "hidden_width": 5}
    network = PooledClassifier(**sizes, n_stretches=2, window=3, n_filters=6, n_classes=2)
    states, bounds = torch.randn(9, 4), np.array([[0, 3, 3, 6], [3, 3, 6, 7]])
    columns, features = torch.zeros(2, 3, dtype=torch.int64), torch.zeros(9, 0, dtype=torch.int64)
    inputs = PooledInputs(Ranges.of(RaggedArray.ranges(*bounds), "cpu"), columns, features)
    logits = network(states, inputs, dropout=0)

    weight = network.filters.weight.view(3, 6, 4).permute(1, 2, 0)
    windows = torch.conv1d(states.T, weight, network.filters.bias.view(3, 6).sum(0)).T.tanh()
    pooled = [windows[a:b].amax(0) if a < b else torch.zeros(6) for a, b in bounds.T]
    hidden = network.hidden(torch.cat(pooled).view(2, -1)) + 3 * network.table[0]
    torch.testing.assert_close(logits, network.output(hidden.relu()))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lund met Lt. Roth of the U.S. Navy.", "He left!", "Why?"],
        ['She said "Go."', '"No," he said.'],
        ["It sold to Acme Inc.", "The deal, in Fig. 2, cost $1.5 bn."],
        ["ada left.", "bo came."],
    ],
)
def test_sentences(sentences):
    nlp = spacy.blank("en")
    nlp.add_pipe("relvote_sentencizer")
    assert [each.text for each in nlp(" ".join(sentences)).sents] == sentences


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The default preset with its tagger, trained on the demo corpus."""
    if not spacy.util.is_package(BASE):
        pytest.skip(f"needs {BASE}")
    folder = tmp_path_factory.mktemp("raw")
    for part in ("train", "dev"):
        run("relvote", "convert", DEMO / f"{part}.jsonl", folder / f"{part}.spacy")
    run("relvote", "init-config", folder / "config.cfg", "--with-ner")
    run(*train_command(folder, "--output", folder, "--training.max_steps", 150))
    return folder


def test_a_corpus_needs_no_parse(folder, tmp_path):
    docs = DocBin().from_disk(folder / "dev.spacy").get_docs(spacy.blank("en").vocab)
    unparsed = DocBin(["ENT_IOB", "ENT_TYPE"], store_user_data=True, docs=docs)
    unparsed.to_disk(path := tmp_path / "plain.spacy")
    options = "--output", tmp_path, "--training.max_steps", 1
    run(*train_command(folder, *options, train=path, dev=path))
    assert "ORG" in spacy.load(tmp_path / "model-best").pipe_labels["entity_tagger"]


@pytest.fixture
def model(folder):
    return spacy.load(folder / "model-best")


def test_the_saved_pipeline_is_small_and_has_no_parser(folder, model):
    assert "parser" not in model.pipe_names and not model.vocab.vectors.size
    assert sum(each.stat().st_size for each in (folder / "model-best").rglob("*")) < 20e6
    doc = model(TEXT)
    assert triples(doc) == FOUND and "works_for" in render(doc)
    assert model.get_pipe("relation_voter").explain(doc._.relations[0]).features
    assert (
        triples(model(f"Our staff\n\n- {TEXT}\n- Maria Lopez works for\n  Siemens.")) == FOUND * 2
    )
    before = [each.to_dict() for each in doc._.relations]
    assert [each.to_dict() for each in model(doc)._.relations] == before


def test_evaluate_scores_it_from_strings_as_training_did(folder, model, tmp_path):
    outputs = "--output", tmp_path / "s.json", "--report", tmp_path / "r.html"
    run("relvote", "evaluate", folder / "model-best", folder / "dev.spacy", *outputs)
    scores = json.loads((tmp_path / "s.json").read_text())
    assert scores["entities"] == "predicted" and scores["rel_micro_f"] > 0.5
    for key in ("rel_micro_f", "ents_f"):
        assert scores[key] == pytest.approx(model.meta["performance"][key])


def test_extract_equals_the_pipeline_however_the_text_is_wrapped(folder, model, tmp_path):
    texts = [record.text for record in read_records(DEMO / "dev.jsonl")]
    lines = (json.dumps({"text": textwrap.fill(text, 30) + "[1]"}) for text in texts)
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    run("relvote", "extract", folder / "model-best", tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    found = [sorted(r["score"] for r in each["relations"]) for each in records]
    assert found == [
        pytest.approx(sorted(r.score for r in doc._.relations), abs=1e-4)
        for doc in model.pipe(texts)
    ]


def test_it_lives_with_rulers_merges_and_given_entities(model):
    given = model.make_doc(TEXT)
    given.ents = [Span(given, 4, 5, "ORG")]
    assert names(model(given)) == [("Siemens", "ORG")]
    for name, message in (("encoder", "encoder"), ("entity_tagger", "needs entities")):
        with pytest.raises(RelvoteError, match=message):
            model(TEXT, disable=[name])
    score = model(TEXT)._.relations[0].score
    model.add_pipe("entity_ruler", first=True).add_patterns([{"label": "ORG", "pattern": "zorp"}])
    model.add_pipe("merge_entities", before="relation_voter")
    assert model(TEXT)._.relations[0].score == pytest.approx(score, abs=1e-4)
    assert names(model("Maria Lopez works for zorp.")) == [
        ("Maria Lopez", "PERSON"),
        ("zorp", "ORG"),
    ]


def test_spacys_commands_take_its_config(folder, tmp_path):
    _, config, *paths = train_command(folder, train="dev.spacy")
    assert "looks good" in run("debug", "model", config, "relation_voter", *paths)
    assert "Corpus is loadable" in fail("debug", "data", config, *paths)
    run(
        "train",
        folder / "model-best" / "config.cfg",
        "--output",
        tmp_path,
        "--training.max_steps",
        1,
    )
    assert (
        spacy.load(tmp_path / "model-best").pipe_names
        == spacy.load(folder / "model-best").pipe_names
    )


@pytest.mark.parametrize("recogniser", ["ner", "spancat"])
def test_a_config_of_0_3_0_still_trains_spacys_recogniser(folder, recogniser, tmp_path):
    docs = [*DocBin().from_disk(folder / "dev.spacy").get_docs(spacy.blank("en").vocab)]
    for doc in docs if recogniser == "spancat" else ():
        doc.spans["relation_arguments"] = doc.ents
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "train.spacy")
    Path(__file__).with_name("release-0.3.0").joinpath(f"{recogniser}.cfg").copy(
        tmp_path / "config.cfg"
    )
    settings = "--output", tmp_path, "--training.max_steps", 3
    run(*train_command(tmp_path, *settings, dev="train.spacy"))
    nlp = spacy.load(tmp_path / "model-best")
    assert {"ORG", "PERSON"} <= {*nlp.pipe_labels[recogniser]}
    assert "works_for" in nlp.pipe_labels["relation_voter"] and nlp(TEXT).has_annotation("DEP")


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=needs_cuda)])
@pytest.mark.parametrize("preset", ["accuracy", "transformer-small", "paper-cnn"])
def test_each_kind_of_preset_trains_a_tagger(preset, device, tmp_path, request):
    docs = clauses(spacy.blank("en").vocab)
    golds = DocBin(["SENT_START", "ENT_IOB", "ENT_TYPE"], store_user_data=True, docs=docs)
    golds.to_disk(tmp_path / "train.spacy")
    options = "--preset", preset, "--with-ner", "--base", "blank:en"
    run("relvote", "init-config", tmp_path / "config.cfg", *options)
    settings = ["--training.max_steps", 50, "--gpu-id", 0 if device == "gpu" else -1]
    if preset == "transformer-small":
        settings += ["--components.encoder.model.name", request.getfixturevalue("bert")]
        settings += ["--training.optimizer.learn_rate", 0.02]
    with on_device(device):
        run(*train_command(tmp_path, "--output", tmp_path, *settings, dev="train.spacy"))
    doc = spacy.load(tmp_path / "model-best")("Ada joined the old Acme.")
    assert names(doc) == [("Acme", "ORG"), ("Ada", "PERSON")]


def test_a_sample_is_even_and_has_every_type(nlp, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_TOKENS_IN_MEMORY", 100)
    docs = [nlp.make_doc(f"Ada has {number} cats") for number in range(400)]
    docs[333].ents = [Span(docs[333], 3, 4, "RARE")]
    kept, n_docs, _ = sampling.take_sample(docs, lambda doc: doc)
    assert n_docs == 400
    assert [*map(docs.index, kept)] == sorted([*range(15, 400, 16), 333])


def test_a_streamed_corpus_comes_whole_and_in_a_new_order_each_time(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_TOKENS_IN_MEMORY", 200)
    nlp = spacy.blank("en")
    docs = clauses(nlp.vocab) * 10
    others = [nlp.make_doc(f"Nothing {number}") for number in range(40)]
    for doc in others:
        doc.set_ents([])
        doc._.relations = []
    for name, part in (("a", docs), ("b", others)):
        DocBin(docs=part, store_user_data=True).to_disk(tmp_path / f"{name}.spacy")
    corpus = build_corpus(tmp_path)
    nlp.add_pipe("relation_voter")
    nlp.initialize(lambda: corpus(nlp))

    def describe(docs):
        return [(doc.text, str([each.to_dict() for each in doc._.relations])) for doc in docs]

    first, second = (describe(each.reference for each in corpus(nlp)) for _ in range(2))
    assert sorted(first) == sorted(second) == sorted(describe(docs + others))
    assert first != second
    assert len([*groupby(text.startswith("Nothing") for text, _ in first)]) > 10


def test_a_corpus_that_does_not_fit_in_memory_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_TOKENS_IN_MEMORY", 200)
    docs = clauses(spacy.blank("en").vocab) * 10
    docs[-1]._.relations = [Relation(*docs[-1].ents, "rare")]
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "train.spacy")
    run("relvote", "init-config", tmp_path / "config.cfg", "--base", "blank:en")
    run(
        *train_command(
            tmp_path, "--output", tmp_path, "--training.max_steps", 60, dev="train.spacy"
        )
    )
    nlp = spacy.load(tmp_path / "model-best")
    assert "max_epochs" in nlp.meta["schedule"] and nlp.config["training"]["max_epochs"] == 0
    assert (
        nlp.meta["performance"]["rel_micro_f"] == 1 and "rare" in nlp.pipe_labels["relation_voter"]
    )
