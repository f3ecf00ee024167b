"""The five steps and their errors, on the demo corpus and a real base pipeline."""

import hashlib
import json
import subprocess
import sys
import warnings
import zipfile

import pytest
import spacy
from spacy.tokens import DocBin, Span
from thinc.api import Config

from .commands import BASE, DEMO, ROOT, fail, run, train_command
from .samples import cnn, committee, triples, voter

pytestmark = pytest.mark.skipif(not spacy.util.is_package(BASE), reason=f"needs {BASE}")


def shrink(path):
    """Give a written config a committee that trains in seconds."""
    config = Config().from_disk(path, interpolate=False)
    model = committee(cnn=voter(cnn()), hybrid=voter(cnn(), log_linear=True))
    config["components"]["relation_voter"]["model"] = model
    config["training"].update(max_epochs=10, eval_frequency=150)
    config.to_disk(path, interpolate=False)


def rewrite(source, target, old, new):
    target.write_text(source.read_text().replace(old, new))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")
    for part in ("train", "dev"):
        run("relvote", "convert", DEMO / f"{part}.jsonl", folder / f"{part}.spacy")
    run("relvote", "init-config", folder / "config.cfg")
    shrink(folder / "config.cfg")
    # In a new process, with no --code.
    command = [sys.executable, "-m", "spacy", *train_command(folder, "--output", folder)]
    subprocess.run(command, check=True)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return spacy.load(folder / "model-best")


def test_the_trained_pipeline_reads_raw_text(model):
    assert "ner" in model.pipe_names and "lemmatizer" not in model.pipe_names
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        doc = model("Since 2019, Maria Lopez works for Siemens.")
    assert triples(doc) == [("Maria Lopez", "works_for", "Siemens")]


def test_the_base_annotates_as_it_did_before(model):
    text = "Tom Ray, born in Paris, didn't realise that the U.S. firm cos of this sold 5 colours."
    ours, theirs = (
        [(t.text, t.norm_, t.tag_, t.dep_, t.head.i, t.ent_iob_, t.ent_type_) for t in nlp(text)]
        for nlp in (model, spacy.load(BASE))
    )
    assert ours == theirs


def test_docs_that_arrive_with_entities_keep_exactly_those(model):
    doc = model.make_doc("Maria Lopez works for Siemens in Berlin.")
    doc.ents = [Span(doc, 0, 2, "PERSON"), Span(doc, 4, 5, "ORG")]
    assert "".join(token.ent_iob_ for token in model(doc)) == "BIOOBOOO"


def test_the_pipe_can_be_sourced_into_its_base(model):
    nlp = spacy.load(BASE)
    nlp.add_pipe("relation_voter", source=model)
    text = "Nokia is headquartered in Finland."
    assert triples(nlp(text)) == triples(model(text)) == [("Nokia", "headquartered_in", "Finland")]


def test_a_package_requires_the_plugin(folder, tmp_path):
    run("package", folder / "model-best", tmp_path, "--build", "none")
    meta = json.loads(next(tmp_path.glob("*/meta.json")).read_text())
    assert [each for each in meta["requirements"] if each.startswith("spacy-relvote")]


def test_evaluate_reports_labels_and_voters(folder, model, tmp_path):
    def scores(*options):
        arguments = (folder / "model-best", folder / "dev.spacy", "--output", tmp_path / "m.json")
        output = run("relvote", "evaluate", *arguments, *options)
        assert "works_for" in output and "cnn" in output
        return json.loads((tmp_path / "m.json").read_text())

    gold = scores()
    assert gold["rel_micro_f"] == pytest.approx(model.meta["performance"]["rel_micro_f"])
    assert gold["rel_micro_f"] > 0.5
    assert scores("--voters", "cnn")["rel_micro_f"] == gold["voters"]["cnn"]["rel_micro_f"]
    assert gold["voters"]["cnn"] != gold["voters"]["hybrid"]
    assert 0 < scores("--entities", "predicted")["rel_micro_r"] < gold["rel_micro_r"]


@pytest.mark.filterwarnings("ignore:relation_voter was trained on")
def test_other_entity_types(folder, tmp_path):
    source = tmp_path / "renamed.jsonl"
    rewrite(DEMO / "dev.jsonl", source, '"label": "', '"label": "my ')
    run("relvote", "convert", source, tmp_path / "renamed.spacy")
    assert "label_map" in fail(
        "relvote", "evaluate", folder / "model-best", tmp_path / "renamed.spacy"
    )
    assert "label_map" in fail(*train_command(folder, dev=tmp_path / "renamed.spacy"))

    corpora = dict.fromkeys(["train", "dev"], tmp_path / "renamed.spacy")
    run(*train_command(folder, "--output", tmp_path, "--training.max_steps", 1, **corpora))
    assert "ner" not in spacy.load(tmp_path / "model-best").component_names
    arguments = (tmp_path / "model-best", tmp_path / "renamed.spacy", "--entities", "predicted")
    assert "'ner'" in fail("relvote", "evaluate", *arguments)


def test_a_blank_base_trains_and_does_not_mix_with_another(folder, tmp_path):
    corpus = tmp_path / "train.spacy"
    run(
        "relvote",
        "convert",
        DEMO / "train.jsonl",
        corpus,
        "--dev",
        tmp_path / "dev.spacy",
        "--base",
        "blank:en",
    )
    run("relvote", "init-config", tmp_path / "config.cfg", "--train", corpus)
    run(*train_command(tmp_path, "--output", tmp_path))
    assert spacy.load(tmp_path / "model-best").meta["performance"]["rel_micro_f"] > 0.5
    assert "one --base" in fail("relvote", "evaluate", folder / "model-best", corpus)
    assert "one --base" in fail(*train_command(folder, train=corpus))


@pytest.mark.parametrize("part", ["train", "dev"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "store_user_data=True"),
        ({"store_user_data": True, "attrs": ["ENT_IOB", "ENT_TYPE"]}, "parse"),
    ],
)
def test_train_refuses_a_stripped_corpus(folder, model, tmp_path, part, options, message):
    docs = DocBin().from_disk(folder / "dev.spacy").get_docs(model.vocab)
    DocBin(docs=docs, **options).to_disk(tmp_path / "bad.spacy")
    assert message in fail(*train_command(folder, **{part: tmp_path / "bad.spacy"}))


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--training.optimizer.warmup", 1.5, "'warmup' is 1.5"),
        ("--training.dropout", 1.5, "'dropout' is 1.5"),
        ("--paths.dev", "nowhere.spacy", "Cannot read nowhere.spacy"),
        ("--paths.dev", DEMO / "dev.jsonl", "relvote convert"),
        ("--paths.base", "en_core_web_xx", "spacy download"),
    ],
)
def test_train_reports_a_bad_setting(folder, option, value, message):
    assert message in fail(*train_command(folder, option, value))


def test_convert_checks_an_archive_and_holds_out_a_fixed_tenth(tmp_path):
    lines = (DEMO / "train.jsonl").read_bytes().splitlines(keepends=True)[:100]
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data/a.txt", b"".join(lines))
        archive.writestr("data/b.txt", b"".join(lines[::-1] * 2))
    checksum = hashlib.md5((tmp_path / "data.zip").read_bytes()).hexdigest()
    train, dev = tmp_path / "train.jsonl", tmp_path / "dev.jsonl"
    command = ["relvote", "convert", tmp_path / "data.zip", train, "--dev", dev]
    assert "--member" in fail(*command, "--member", "c.txt")
    assert checksum in fail(*command, "--member", "a.txt", "--checksum", "0" * 32)
    assert not train.exists()
    held = []
    for member in ("a.txt", "b.txt"):
        run(*command, "--member", member, "--checksum", checksum)
        held.append(set(dev.read_bytes().splitlines()))
        assert len(set(train.read_bytes().splitlines()) - held[-1]) == 90
    assert held[0] == held[1] and len(held[0]) == 10


def test_convert_names_the_fields_that_it_does_not_know(tmp_path):
    rewrite(DEMO / "dev.jsonl", tmp_path / "in.jsonl", '"tail":', '"symetric": true, "tail":')
    assert "symetric" in run("relvote", "convert", tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert "symetric" in (tmp_path / "out.jsonl").read_text()


def test_convert_refuses_what_would_lose_data(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text('{"text": "a", "spans": [], "relations": []}')
    assert "no relations" in fail("relvote", "convert", source, tmp_path / "out.spacy")
    assert "different files" in fail("relvote", "convert", source, source)
    assert ".spacy or .jsonl" in fail("relvote", "convert", source, tmp_path / "out.json")
    assert "No such file" in fail("relvote", "convert", tmp_path / "none", tmp_path / "out.spacy")
    assert list(tmp_path.iterdir()) == [source]


def test_init_config_presets(folder, tmp_path):
    path = tmp_path / "config.cfg"
    command = ["relvote", "init-config", path, "--train", folder / "train.spacy"]
    run(*command, "--preset", "paper-vote-backward")
    config = Config().from_disk(path)
    voters = config["components"]["relation_voter"]["model"]["voters"]
    assert voters["hybrid_gru"]["networks"]["gru"]["direction"] == "backward"
    assert config["paths"]["train"] == str(folder / "train.spacy")
    assert "--force" in fail(*command)
    assert "paper-vote-bidirect" in fail(*command, "--preset", "best")


def test_the_projects_config_is_the_paper_preset(tmp_path):
    run("relvote", "init-config", tmp_path / "paper.cfg", "--preset", "paper")
    rewrite(tmp_path / "paper.cfg", tmp_path / "paper.cfg", BASE, "en_core_web_lg")
    ours, fresh = (Config().from_disk(each / "paper.cfg") for each in (ROOT / "configs", tmp_path))
    assert ours == fresh
