"""A trained pipeline beside spaCy's other components, and under spaCy's own commands."""

import json
import re
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from thinc.api import Config

from spacy_relvote import RelvoteError
from spacy_relvote.layers.optimizers import build_adamw
from spacy_relvote.layers.weights import get_weights
from spacy_relvote.training.corpus import read_examples

from .commands import BASE, DEMO, ROOT, fail, run, train_command
from .samples import clauses, triples

pytestmark = pytest.mark.skipif(not spacy.util.is_package(BASE), reason=f"needs {BASE}")

TEXT = "Maria Lopez works for Siemens."
FOUND = [("Maria Lopez", "works_for", "Siemens")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The default preset, trained on the demo corpus."""
    folder = tmp_path_factory.mktemp("demo")
    for part in ("train", "dev"):
        run("relvote", "convert", DEMO / f"{part}.jsonl", folder / f"{part}.spacy")
    run("relvote", "init-config", folder / "config.cfg")
    run(*train_command(folder, "--output", folder, "--initialize.after_init.epochs", 5.0))
    return folder


@pytest.fixture
def model(folder):
    return spacy.load(folder / "model-best")


def evaluate(model, data, tmp_path, *options):
    printed = run("relvote", "evaluate", model, data, "--output", tmp_path / "s.json", *options)
    return json.loads((tmp_path / "s.json").read_text()), printed


@pytest.mark.parametrize("place", [{"first": True}, {"before": "ner"}, {"after": "ner"}])
@pytest.mark.parametrize("ruler", ["entity_ruler", "span_ruler"])
def test_a_ruler_adds_to_the_recognisers_entities(model, ruler, place):
    config = {"annotate_ents": True, "overwrite": False} if ruler == "span_ruler" else {}
    model.add_pipe(ruler, config=config, **place).add_patterns(
        [{"label": "ORG", "pattern": "zorp"}]
    )
    assert triples(model(TEXT)) == FOUND
    assert triples(model("Maria Lopez works for zorp.")) == [("Maria Lopez", "works_for", "zorp")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ner", "needs entities"),
        ("parser", "parser"),
        ("tok2vec", "tok2vec"),
        ("attribute_ruler", "POS"),
    ],
)
def test_a_missing_component_is_an_error(model, name, message):
    with pytest.raises(RelvoteError, match=message):
        model(TEXT, disable=[name])


def test_a_stored_headline_of_nothing_but_names_is_no_error(model):
    parsed = model("Maria Lopez Nokia Helsinki", disable=["relation_voter"])
    parsed.ents = [Span(parsed, 0, 2, "PERSON"), Span(parsed, 2, 3, "ORG")]
    stored = Doc(model.vocab).from_bytes(parsed.to_bytes(exclude=["tensor"]))
    assert {token.tag_ for token in stored} == {"NNP"}
    voter = model.get_pipe("relation_voter")
    assert triples(voter(stored)) == triples(voter(parsed))


@pytest.mark.parametrize("place", [{"before": "relation_voter"}, {"last": True}])
@pytest.mark.parametrize("merger", ["merge_entities", "merge_noun_chunks"])
def test_merging_tokens_changes_nothing(model, merger, place):
    texts = [TEXT, "Nokia is headquartered in New York.", TEXT]
    expected = [(triples(doc), doc._.relations[0].score) for doc in map(model, texts)]
    model.add_pipe(merger, **place)
    assert [
        (triples(d), pytest.approx(d._.relations[0].score)) for d in map(model, texts)
    ] == expected


def test_another_package_that_takes_the_name_later_is_an_error(model):
    ours = Doc.remove_extension("relations")
    Doc.set_extension("relations", default=())
    try:
        with pytest.raises(RelvoteError, match="'attribute'"):
            model(TEXT)
    finally:
        Doc.set_extension("relations", getter=ours[2], setter=ours[3], force=True)


def test_a_label_keeps_to_the_types_that_it_had(model):
    model.get_pipe("relation_voter").set_threshold(0.0)
    for first, expected in (("ORG", True), ("PERSON", False)):
        doc = model.make_doc("Lumo Labs was founded by Tom Baker.")
        doc.ents = [Span(doc, 0, 2, first), Span(doc, 5, 7, "PERSON")]
        assert ("founded_by" in [each.label for each in model(doc)._.relations]) == expected


def test_add_label_says_how(model):
    pipe = model.get_pipe("relation_voter")
    assert pipe.add_label("works_for") == 0
    with pytest.raises(RelvoteError, match="from_starter"):
        pipe.add_label("advises")


def test_resumed_training_goes_on_learning(model, folder):
    examples = list(read_examples(model, path=folder / "dev.spacy"))[:2]
    pipe = model.get_pipe("relation_voter")
    for optimizer in (model.resume_training(), build_adamw(total_steps=3)):
        for _ in range(8):
            before = get_weights(pipe.model)["cnn.networks.net.output_bias"].copy()
            pipe.update(examples, sgd=optimizer)
            assert not np.array_equal(
                before, get_weights(pipe.model)["cnn.networks.net.output_bias"]
            )


def test_evaluate_gives_the_score_in_the_meta_and_what_to_read_it_beside(model, folder, tmp_path):
    scores, printed = evaluate(folder / "model-best", folder / "dev.spacy", tmp_path)
    assert scores["rel_micro_f"] == pytest.approx(model.meta["performance"]["rel_micro_f"])
    assert 0 < scores["baseline"]["rel_micro_f"] < scores["rel_micro_f"]
    assert "every pair" in printed and "from strings" in printed
    run("evaluate", folder / "model-best", folder / "dev.spacy", "--output", tmp_path / "own.json")
    own = json.loads((tmp_path / "own.json").read_text())
    assert own["rel_micro_f"] == pytest.approx(scores["end_to_end"]["rel_micro_f"])
    assert own["ents_f"] == pytest.approx(scores["end_to_end"]["ents_f"], abs=0.1)


def test_the_docs_say_that_spacy_evaluate_prints_no_relation_scores(folder):
    printed = run("evaluate", folder / "model-best", folder / "dev.spacy")
    assert "NER F" in printed and "REL" not in printed
    manual = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    assert re.search("`spacy evaluate`.*no relation scores.*relvote evaluate", manual)


def test_a_saved_config_takes_other_paths(folder):
    saved = folder / "model-best" / "config.cfg"
    assert "nowhere.spacy" in fail("train", saved, "--paths.train", "nowhere.spacy")


def test_a_saved_config_repeats_the_training(folder, tmp_path):
    saved = folder / "model-best" / "config.cfg"
    run("train", saved, "--output", tmp_path)
    for name in ("config.cfg", "relation_voter/weights.safetensors"):
        assert (tmp_path / "model-best" / name).read_bytes() == (saved.parent / name).read_bytes()


def test_a_sourced_pipe_trains_on(folder, tmp_path):
    config = Config().from_disk(folder / "config.cfg", interpolate=False)
    config["components"]["relation_voter"] = {"source": str(folder / "model-best")}
    config.to_disk(tmp_path / "config.cfg", interpolate=False)
    run(
        *train_command(
            folder, "--output", tmp_path, "--training.max_steps", 2, config=tmp_path / "config.cfg"
        )
    )
    assert triples(spacy.load(tmp_path / "model-best")(TEXT)) == FOUND


def test_apply_keeps_the_relations(model, folder, tmp_path):
    (tmp_path / "in.txt").write_text(TEXT)
    run("apply", folder / "model-best", tmp_path / "in.txt", tmp_path / "out.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(model.vocab)
    assert triples(doc) == FOUND


@pytest.mark.parametrize("preset", ["efficiency", "paper-cnn", "starter"])
def test_spacys_debug_commands_run(folder, tmp_path, preset):
    shutil.copy(folder / "dev.spacy", tmp_path)
    run("relvote", "init-config", tmp_path / "config.cfg", "--preset", preset)
    _, config, *paths = train_command(tmp_path, train="dev.spacy")
    # It exits with 1 for a corpus as small as this one.
    assert "Corpus is loadable" in fail("debug", "data", config, *paths)
    assert "looks good" in run("debug", "model", config, "relation_voter", *paths)
    assert "valid" in run("debug", "config", config)


def test_a_lemma_feature_needs_lemmas_and_keeps_the_lemmatizer(folder, tmp_path):
    config = Config().from_disk(folder / "config.cfg", interpolate=False)
    features = config["components"]["relation_voter"]["features"]["token_features"]
    features["lemma"] = {"@misc": "spacy-relvote.Attribute.v1", "attribute": "LEMMA"}
    config.to_disk(tmp_path / "config.cfg", interpolate=False)
    assert "--lemmas" in fail(*train_command(folder, config=tmp_path / "config.cfg"))
    run("relvote", "convert", DEMO / "dev.jsonl", tmp_path / "dev.spacy", "--lemmas")
    run(
        *train_command(tmp_path, "--output", tmp_path, "--training.max_steps", 1, train="dev.spacy")
    )
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp(TEXT)[2].lemma_ == "work"
    with pytest.raises(RelvoteError, match="lemmatizer"):
        nlp(TEXT, disable=["lemmatizer"])


@pytest.mark.parametrize(
    "place", [{"first": True}, {"before": "spancat"}, {"before": "relation_voter"}]
)
def test_a_ruler_adds_to_a_spancats_spans(raw_text_model, place):
    nlp = spacy.load(raw_text_model, exclude=["entity_ruler"])
    spans = [("PERSON", "Ada"), ("ORG", "Acme"), ("ORG", "old Acme")]
    nlp.add_pipe(
        "span_ruler", "spancat", config={"spans_key": "sc"}, before="relation_voter"
    ).add_patterns([{"label": label, "pattern": text} for label, text in spans])
    nlp.add_pipe("relvote_use_spans", after="spancat")
    nlp.add_pipe("entity_ruler", **place).add_patterns([{"label": "PERSON", "pattern": "Chen"}])
    doc = nlp("Ada joined the old Acme. Chen joined the old Acme.")
    assert {("Ada", "works_for", "Acme"), ("Chen", "works_for", "Acme")} <= {*triples(doc)}
    with pytest.raises(RelvoteError, match="needs entities"):
        nlp(doc.text, disable=["spancat", "entity_ruler"])


def test_without_its_sentencizer_the_pipe_still_keeps_to_sentences(raw_text_model):
    doc = spacy.load(raw_text_model, disable=["sentencizer"])(
        "Ada joined the old Acme. Chen visited the old Cobalt."
    )
    assert triples(doc) == [("Ada", "works_for", "Acme")]


def test_debug_warns_of_a_corpus_without_unrelated_pairs(tmp_path):
    docs = [each for each in clauses(spacy.blank("en").vocab) if each._.relations]
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "all.spacy")
    assert "Almost every pair" in run("relvote", "debug", tmp_path / "all.spacy")
