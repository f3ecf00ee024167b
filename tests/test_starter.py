"""The weights that a `relation_voter` has behind a host, until it is trained."""

import json
import logging
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_relvote import Relation, RelvoteError
from spacy_relvote.pipeline.relation_voter.starter import FOLDER
from starter import corpus, knowledgenet, score
from starter.facts import LABELS

from .commands import DEMO, run, train_command
from .samples import clause, clauses, initialized, read_records, small_committee, triples

HOST = "en_core_web_sm"
TEXT = "Mara Ionescu works for Siemens."
FOUND = [("Mara Ionescu", "works_for", "Siemens")]
PARSING = ["tok2vec", "tagger", "parser", "attribute_ruler"]

pytestmark = pytest.mark.skipif(not spacy.util.is_package(HOST), reason=f"needs {HOST}")


def with_starter(host=HOST, **config):
    nlp = spacy.load(host)
    nlp.add_pipe("relation_voter", config=config)
    return nlp


@pytest.fixture(scope="module")
def starter():
    return with_starter()


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("host", corpus.HOSTS)
def test_it_works_behind_each_host_and_says_so_once(host, caplog):
    if not spacy.util.is_package(host):
        pytest.skip(f"needs {host}")
    nlp = with_starter(host)
    with caplog.at_level(logging.INFO, "spacy"):
        assert triples(nlp(TEXT)) == FOUND
        assert triples(nlp("On Monday, 3 of the 40 shares cost $5, or 2% more.")) == []
    assert caplog.text.count("starter weights") == 1


def test_it_has_the_labels_and_fits_the_package(starter):
    assert set(starter.get_pipe("relation_voter").labels) == set(LABELS)
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) <= 12_000_000
    (marriage,) = starter("Anna Keller is married to Paul Reed.")._.relations
    assert (marriage.label, marriage.symmetric) == ("spouse_of", True)


def test_the_cascade_spares_the_second_voter_and_never_speaks_for_it(starter):
    pipe = starter.get_pipe("relation_voter")
    docs = [*starter.pipe(record.text for record in read_records(DEMO / "dev.jsonl"))]
    quick, full = pipe.predict(docs, cascade=True), pipe.predict(docs)
    alone = with_starter(voters=["gru"]).get_pipe("relation_voter").predict(docs)
    np.testing.assert_allclose(full.probabilities[1], alone.probabilities[0], atol=1e-5)
    spared = full.probabilities[0, :, 0] >= 1 - pipe.decoder.cascade_threshold
    assert spared.any() and not spared.all()
    expected = np.where(spared[:, None], np.nan, full.probabilities[1])
    np.testing.assert_allclose(quick.probabilities[1], expected, atol=1e-5)
    for a, b in zip(pipe.decoder.propose(quick), pipe.decoder.propose(full), strict=True):
        np.testing.assert_allclose(a, b, atol=1e-5)
    lenient = with_starter(threshold=0.1).get_pipe("relation_voter").predict(docs, cascade=True)
    np.testing.assert_allclose(lenient.probabilities, full.probabilities, atol=1e-5)


def test_settings_apply_and_a_saved_pipeline_is_like_any_other(starter, tmp_path, caplog):
    expected = starter(TEXT)._.relations[0].score
    assert triples(with_starter(threshold={"works_for": 1.0})(TEXT)) == []
    assert [*with_starter(voters=["cnn"])(TEXT)._.relations[0].votes] == ["cnn"]
    unused = with_starter()
    copy = pickle.loads(pickle.dumps(unused))
    with ThreadPoolExecutor(4) as pool:
        assert [*map(triples, pool.map(copy, [TEXT] * 4))] == [FOUND] * 4
    unused.to_disk(tmp_path)
    caplog.clear()
    assert spacy.load(tmp_path)(TEXT)._.relations[0].score == expected
    assert "starter" not in caplog.text


@pytest.mark.parametrize(
    ("language", "config"),
    [
        ("de", {}),
        ("en", {"model": small_committee()}),
        ("en", {"features": {"templates": ["HM1"]}}),
    ],
)
def test_any_other_untrained_pipe_names_the_ways_to_get_weights(language, config, tmp_path):
    nlp = spacy.blank(language)
    nlp.add_pipe("relation_voter", config=config)
    nlp.to_disk(tmp_path)
    for each in (nlp, spacy.load(tmp_path)):
        with pytest.raises(RelvoteError, match=r"not trained.*spacy train.*starter"):
            each(clause(nlp.vocab))


def test_initialize_starts_afresh(nlp):
    pipe = nlp.add_pipe("relation_voter")
    assert "born_in" in pipe.labels
    pipe.initialize(lambda: [Example(doc, doc) for doc in clauses(nlp.vocab)])
    assert pipe.labels == ("founded_by", "works_for") and not pipe.learned.schema.word_table


def test_fine_tuning_begins_with_what_the_starter_knows(starter):
    doc = starter("Mara Ionescu works for Siemens and likes Nokia.")
    person, firm, other = doc.ents
    doc.ents = [person, firm, Span(doc, other.start, other.end, "BRAND")]
    doc._.relations = [
        Relation(person, firm, "works_for"),
        Relation(person, doc.ents[2], "admires"),
    ]
    nlp = with_starter()
    pipe = nlp.get_pipe("relation_voter")
    pipe.initialize(lambda: [Example(doc, doc)], from_starter=True, keep_labels=False)
    assert pipe.labels == ("admires", "works_for")

    def log_odds(pipeline):
        found = pipeline.get_pipe("relation_voter").predict([pipeline(TEXT)])
        column = found.classes.links.index((("works_for", 1),))
        return np.log(found.probabilities[:, 0, column] / found.probabilities[:, 0, 0])

    np.testing.assert_allclose(log_odds(nlp), log_odds(starter), atol=1e-3)
    other_model = spacy.blank("en").add_pipe("relation_voter", config={"model": small_committee()})
    with pytest.raises(RelvoteError, match="The starter was trained with"):
        other_model.initialize(lambda: [Example(doc, doc)], from_starter=True)


def test_the_preset_fine_tunes_and_extract_adds_the_starter(tmp_path):
    run("relvote", "convert", DEMO / "train.jsonl", tmp_path, "--split", "--base", HOST)
    run("relvote", "init-config", tmp_path / "config.cfg", "--preset", "starter", "--base", HOST)
    run(*train_command(tmp_path, "--output", tmp_path, "--training.max_steps", 1))
    assert triples(spacy.load(tmp_path / "model-best")(TEXT)) == FOUND
    run("relvote", "extract", HOST, DEMO / "test.jsonl", tmp_path / "found.jsonl")
    assert sum(len(record.relations) for record in read_records(tmp_path / "found.jsonl")) > 20


def test_a_pipe_with_its_own_words_needs_no_vectors(nlp):
    features = {"@misc": "spacy-relvote.Features.v1", "own_words": 99, "own_width": 8}
    pipe, _ = initialized(nlp, clauses(nlp.vocab), features=features)
    table = pipe.learned.schema.word_table
    ours = table["values"] * table["scales"]
    theirs = np.stack([nlp.vocab.vectors[key] for key in table["keys"].tolist()])
    distances = [np.linalg.norm(each - each[0], axis=1) for each in (ours, theirs)]
    np.testing.assert_allclose(*distances, atol=0.05)
    with_vectors, without = (pipe.predict(clauses(v)) for v in (nlp.vocab, spacy.blank("en").vocab))
    np.testing.assert_array_equal(with_vectors.probabilities, without.probabilities)


def test_the_floors_hold_on_the_held_out_fold(starter, corpora):
    passages = knowledgenet.read(corpora / "knowledgenet/human_readable-v10-notest.zip", {"4"})
    rows = score.summarise(score.count_relations(passages, corpus.parse(starter, passages)))
    assert rows["macro"]["p"] >= 0.75 and rows["macro"]["r"] >= 0.45
    assert min(row["p"] for row in rows.values()) >= 0.6


def test_fine_tuning_keeps_the_other_labels_as_they_were(starter, tmp_path):
    nlp = with_starter()
    pipe, examples = nlp.get_pipe("relation_voter"), []
    for person, firm in product(["Anna Keller", "Tom Baker"], ["Siemens", "Nokia", "Toyota"]):
        for verb in ("advises", "left"):
            doc = starter(f"{person} {verb} {firm}.")
            doc._.relations = [Relation(*doc.ents, verb)] if verb == "advises" else []
            examples.append(Example(doc.copy(), doc))
    pipe.initialize(lambda: examples, from_starter=True)
    optimizer = spacy.registry.optimizers.get("spacy-relvote.AdamW.v1")()
    for _ in range(40):
        pipe.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    tuned = spacy.load(tmp_path)
    assert set(tuned.pipe_labels["relation_voter"]) == {*LABELS, "advises"}
    assert ("Jane Porter", "advises", "Siemens") in triples(tuned("Jane Porter advises Siemens."))
    for record in read_records(DEMO / "dev.jsonl"):
        kept = [each for each in triples(tuned(record.text)) if each[1] != "advises"]
        assert kept == triples(starter(record.text))
    works = next(each for each in tuned(TEXT)._.relations if each.label == "works_for")
    assert tuned.get_pipe("relation_voter").explain(works).votes["gru"].choice == "works_for"


def test_the_starter_is_not_read_through_other_features():
    shape = {"@misc": "spacy-relvote.Attribute.v1", "attribute": "SHAPE"}
    with pytest.raises(RelvoteError, match="not trained"):
        with_starter(features={"token_features": {"pos": shape}})(TEXT)


@pytest.fixture(scope="module")
def two_pipes():
    nlp = with_starter(threshold={"born_in": 1.0})
    config = {"attribute": "more", "threshold": {"works_for": 1.0}}
    nlp.add_pipe("relation_voter", "second", config=config)
    yield nlp
    Doc.remove_extension("more")


def test_two_pipes_keep_each_others_relations(two_pipes):
    doc = two_pipes(f"{TEXT} Anna Keller was born in Vienna. Nokia is based in Espoo.")
    assert [each.label for each in doc._.relations] == ["works_for", "born_in", "headquartered_in"]
    assert [each.source for each in doc._.relations[:2]] == ["relation_voter", "second"]
    assert doc._.more == doc._.relations
    before = [each.to_dict() for each in doc._.relations]
    assert [each.to_dict() for each in two_pipes(doc)._.relations] == before


def test_the_threshold_of_extract_reaches_both_pipes(two_pipes, tmp_path):
    two_pipes.to_disk(tmp_path / "two")
    (tmp_path / "in.txt").write_text(f"{TEXT} Anna Keller was born in Vienna.")
    paths = (tmp_path / name for name in ("two", "in.txt", "out.jsonl"))
    run("relvote", "extract", *paths, "--threshold", 0.999)
    assert json.loads((tmp_path / "out.jsonl").read_text())["relations"] == []


def write_config(folder, sources, **training):
    components = {key: {"source": str(source)} for key, source in sources.items()}
    components.setdefault("relation_voter", {"factory": "relation_voter"})
    config = spacy.blank("en").config.merge({"training": training})
    config["nlp"]["pipeline"], config["components"] = [*components], components
    config.to_disk(folder / "config.cfg")


def test_assemble_saves_the_starter(tmp_path):
    write_config(tmp_path, dict.fromkeys([*PARSING, "ner"], HOST))
    run("assemble", tmp_path / "config.cfg", tmp_path / "saved")
    assert triples(spacy.load(tmp_path / "saved")(TEXT)) == FOUND


def test_a_frozen_starter_lets_a_recogniser_train(starter, tmp_path):
    starter.to_disk(tmp_path / "saved")
    frozen = [*PARSING, "relation_voter"]
    sources = dict.fromkeys([*PARSING, "ner", "relation_voter"], tmp_path / "saved")
    write_config(tmp_path, sources, frozen_components=frozen, max_steps=2, eval_frequency=1)
    for part in ("train", "dev"):
        DocBin(docs=[starter(TEXT)]).to_disk(tmp_path / f"{part}.spacy")
    run(*train_command(tmp_path, "--output", tmp_path / "out"))
    assert triples(spacy.load(tmp_path / "out" / "model-best")(TEXT)) == FOUND
