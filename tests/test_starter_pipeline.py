"""The whole pipeline that comes with the package."""

import csv
import pickle
from pathlib import Path

import pytest
import spacy

import spacy_relvote
from spacy_relvote.io.provenance import STARTER_FOLDER, load_pipeline
from spacy_relvote.pipeline import running
from spacy_relvote.text.tokenization import RawText
from starter import corpus, knowledgenet, labelled, score
from starter.facts import LABELS

from .commands import DEMO, run

STORY = (DEMO / "story.txt").read_text()


@pytest.fixture(scope="module")
def starter():
    return spacy_relvote.load()


def facts(doc):
    return {(fact.head.name, fact.label, fact.tail.name) for fact in doc._.facts}


def test_it_has_the_labels_and_needs_no_other_model(starter):
    assert set(starter.pipe_labels["relation_voter"]) == set(LABELS) and len(LABELS) >= 24
    assert not starter.vocab.vectors.size and "parser" not in starter.pipe_names


def test_all_shipped_weights_fit_in_30_megabytes():
    package = STARTER_FOLDER.parent
    files = [*package.glob("*_weights/*"), *package.rglob("*.npz"), *STARTER_FOLDER.rglob("*")]
    assert sum(path.stat().st_size for path in files) <= 30_000_000


def test_it_reads_a_story_past_short_names_and_pronouns(starter):
    assert facts(starter(STORY)) >= {
        ("Nordvind", "acquired", "Helix Robotics"),
        ("Nordvind", "headquartered_in", "Danish"),
        ("Lars Holm", "works_for", "Nordvind"),
        ("Priya Raman", "born_in", "Chennai"),
        ("Tom Becker", "has_title", "analyst"),
    }


@pytest.mark.parametrize(
    "text",
    [
        "Oracle denied that it had bought Cerner.",
        "Oracle is in talks to buy Cerner, sources said.",
        "Oracle may buy Cerner.",
        "Shares of Oracle and Cerner fell on Monday.",
    ],
)
def test_a_deal_that_is_not_done_is_no_acquisition(starter, text):
    assert "acquired" not in {fact.label for fact in starter(text)._.facts}


@pytest.mark.parametrize("text", ["", " \n", "?!", "it", "数据 🙂 " * 50])
def test_text_without_names_has_no_facts(starter, text):
    assert not starter(text)._.facts


def test_a_batch_a_second_run_and_a_copy_agree(starter, tmp_path):
    starter.to_disk(tmp_path)
    docs = [next(starter.pipe([STORY, "Ada left."])), starter(starter(STORY))]
    docs += [spacy.load(tmp_path)(STORY), pickle.loads(pickle.dumps(starter))(STORY)]
    assert [*map(facts, docs)] == 4 * [facts(starter(STORY))]


def test_a_ruler_can_add_names():
    nlp = spacy_relvote.load(exclude=["fact_merger"])
    ruler = nlp.add_pipe("entity_ruler", before="entity_tagger")
    ruler.add_patterns([{"label": "ORG", "pattern": "Jordan"}])
    (relation,) = nlp("Jordan is based in Munich.")._.relations
    assert (relation.head.label_, relation.label) == ("ORG", "headquartered_in")


def test_extract_knows_it_by_name(tmp_path):
    run("relvote", "extract", "starter", DEMO / "story.txt", tmp_path / "facts.csv", "--facts")
    with (tmp_path / "facts.csv").open() as file:
        assert "acquired" in {row["label"] for row in csv.DictReader(file)}


def test_a_users_pipeline_of_that_name_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("starter").mkdir()
    assert load_pipeline("starter").path == STARTER_FOLDER
    spacy.blank("de").to_disk("starter")
    assert load_pipeline("starter").lang == "de"


def test_it_keeps_its_scores_on_held_out_text(starter, corpora):
    articles = [*labelled.read_news(corpora.parent / "open", "dev")]
    counts = score.count_facts(articles, starter.pipe(each.text for each in articles))
    news = score.summarise(counts)["micro"]
    assert news["p"] >= 0.75 and news["r"] >= 0.5
    passages = knowledgenet.read(corpora / "knowledgenet/human_readable-v10-notest.zip", {"4"})
    counts = score.count_relations(passages, corpus.parse(starter, passages))
    macro = score.summarise(counts)["macro"]
    assert macro["p"] >= 0.8 and macro["r"] >= 0.55


@pytest.mark.parametrize("gap", ["\n\n", "\r\n", "\u00a0 ", "[1]\n- "])
def test_the_commands_find_the_same_whether_or_not_they_cut_a_text(starter, monkeypatch, gap):
    def read():
        found = running.find_arguments(starter, [RawText(STORY.replace(". ", f".{gap}"))])
        (doc,) = running.find_relations(starter, found)
        return [(each.start_char, each.end_char, each.label_) for each in doc.ents], facts(doc)

    entities, found = read()
    monkeypatch.setattr(running, "_ignores_layout", lambda component: False)
    assert found and (entities, found) == read()
