"""`debug`, the causes of errors, explanations, and the pages that show them."""

import json
import os
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_relvote import Relation, RelvoteError, render
from spacy_relvote.analysis.outcomes import count_misses, find_outcomes
from spacy_relvote.annotation.arguments import set_arguments
from spacy_relvote.evaluation.confidence import fit_decoder
from spacy_relvote.features.atoms import ATOMS
from spacy_relvote.layers.log_linear import get_table
from spacy_relvote.training.evaluation import CorpusPredictions

from .commands import DEMO, run
from .samples import clause, clauses, committee, examples_of, initialized, random_doc, voter

SCRIPT = '<script>document.title = "hacked"</script>'


def save(path, docs):
    DocBin(docs=docs, store_user_data=True).to_disk(path)
    return path


def relabel(doc, label, order=1):
    doc._.relations = [Relation(*doc.ents[::order], label)] if label else []
    return doc


def test_debug_finds_what_would_hurt(nlp, tmp_path):
    far = Doc.from_docs([clause(nlp.vocab, verb="visited") for _ in range(20)])
    far._.relations = [Relation(far.ents[0], far.ents[-1], "Works-For")]
    train = [*clauses(nlp.vocab) * 4, far, relabel(clause(nlp.vocab), "works_for", -1)]
    dev = [clause(nlp.vocab), relabel(clause(nlp.vocab, "Dara"), "owns")]
    paths = save(tmp_path / "train.spacy", train), save(tmp_path / "dev.spacy", dev)
    output = run("relvote", "debug", *paths, "--output", tmp_path / "found.json")
    assert "PERSON > ORG 24, ORG > PERSON 1" in output
    assert run("relvote", "debug", tmp_path) in output
    found = json.loads((tmp_path / "found.json").read_text())
    assert found["labels"] == {"works_for": 25, "founded_by": 24, "Works-For": 1}
    warned = " ".join(each["statement"] for each in found["findings"] if each["advice"])
    for expected in (
        "under 20 examples: Works-For (1)",
        "works_for and Works-For are spelt",
        "works_for from ORG to PERSON (1)",
        "54 documents repeat another",
        "1 copies of a text disagree on a pair: document 55 and document 74",
        "1 of the 2 dev documents",
        "Only dev has owns",
        "Dev has no Works-For, founded_by",
    ):
        assert expected in warned
    assert "reach 49 of the 50 relations" in output


def test_debug_reads_an_export_too():
    output = run("relvote", "debug", DEMO / "dev.jsonl", "--base", "blank:en")
    assert "35 documents" in output and "(100.0%)" in output


def faulty_docs(vocab):
    """Gold Docs on which a model that knows the verbs makes one error of each kind."""
    apart = Doc.from_docs([clause(vocab, verb="visited"), clause(vocab, verb="visited")])
    apart._.relations = [Relation(apart.ents[0], apart.ents[3], "works_for")]
    return {
        "right": clause(vocab),
        "reversed": relabel(clause(vocab), "works_for", -1),
        "wrong label": relabel(clause(vocab), SCRIPT),
        "missed": relabel(clause(vocab, verb="visited"), "works_for"),
        "spurious": relabel(clause(vocab, verb="founded"), None),
        "unreachable pair": apart,
        "entity error": clause(vocab),
    }


def test_each_miss_has_its_cause(trained):
    docs = faulty_docs(trained.vocab)
    examples, pipe = examples_of(docs.values()), trained.get_pipe("relation_voter")
    examples[-1].predicted.ents = examples[-1].predicted.ents[:1]
    result = CorpusPredictions(pipe, examples, [pipe.predict([eg.predicted for eg in examples])])
    outcomes = find_outcomes(result)
    assert [each.kind.value for each in outcomes] == [*docs]
    assert count_misses(outcomes) == {"entity_errors": 1, "unreachable_pairs": 1, "wrong_labels": 3}
    assert result.score(pipe.voters)["rel_micro_r"] == pytest.approx(1 / 6)


def test_an_explanation_has_the_votes_and_the_weightiest_features(trained):
    pipe = trained.get_pipe("relation_voter")
    doc = trained(clause(trained.vocab, verb="founded"))
    (relation,) = doc._.relations
    explanation = pipe.explain(relation, n_features=20)
    assert {name: vote.choice for name, vote in explanation.votes.items()} == relation.votes
    assert np.mean([v.probability for v in explanation.votes.values()]) == pytest.approx(
        relation.score
    )
    assert len(explanation.features) == 20 and "founded" in str(explanation)
    refused = pipe.explain(Relation(relation.tail, relation.head, "founded_by"))
    assert refused.votes["cnn"].choice == "founded_by (reversed)"
    with pytest.raises(RelvoteError, match="did not judge"):
        pipe.explain(Relation(doc[1:2], relation.tail, "founded_by"))


def test_the_features_of_an_explanation_add_up_to_the_log_odds(nlp):
    docs = [random_doc(nlp.vocab, seed) for seed in range(30)]
    tags = {"pos": {"@misc": "spacy-relvote.Attribute.v1", "attribute": "POS"}}
    features = {"@misc": "spacy-relvote.Features.v1", "templates": [*ATOMS], "token_features": tags}
    model = committee(only=voter(log_linear=True))
    pipe, _ = initialized(nlp, docs, model=model, features=features | {"min_count": 1})
    assert not get_table(pipe.model.get_ref("only").get_ref("log_linear")).values[0].any()
    for doc in docs:
        predictions = pipe.predict([doc])
        spans, pairs = predictions.candidates.arguments.spans, predictions.candidates.pairs
        for (a, b), probabilities in zip(pairs[:3], predictions.probabilities[0], strict=False):
            found = pipe.explain(Relation(spans[a], spans[b], "x"), n_features=999).features
            log_odds = np.log(probabilities[1] / probabilities[0])
            assert sum(each.weight for each in found) == pytest.approx(log_odds, abs=1e-4)


def test_render_draws_each_passage_and_writes_a_page(nlp, tmp_path):
    doc = Doc.from_docs([clause(nlp.vocab, verb=verb) for verb in ("joined", "visited", "founded")])
    markup = render(doc, tmp_path / "page.html")
    assert markup._repr_html_() == markup and markup.count('class="relvote"') == 3
    assert (tmp_path / "page.html").read_text().endswith(markup)
    doc._.relations = [Relation(doc.ents[0], doc.ents[3], "x")]
    assert render([doc, nlp(""), nlp("No entities")]).count('class="relvote"') == 3


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def test_in_a_browser_arcs_end_on_their_words_and_markup_stays_text(browser, nlp, tmp_path):
    doc = Doc(nlp.vocab, words=["Oslo", "Bank", SCRIPT, "hired", "<b>Ada"])
    spans = [Span(doc, 0, 2, "ORG"), Span(doc, 0, 1, '"><img src=x>'), Span(doc, 4, 5, "PERSON")]
    set_arguments(doc, spans)
    doc._.relations = [Relation(spans[0], spans[1], "in"), Relation(spans[2], spans[0], SCRIPT)]
    render(doc, tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    assert browser.title == "Relations" and not browser.find_elements(
        "css selector", "script,b,img"
    )
    assert browser.find_element("tag name", "body").text.count(SCRIPT) == 2
    arrows = browser.find_elements("tag name", "i")
    for arrow, word in zip(arrows, ("Oslo", "Bank"), strict=True):
        box = browser.find_element("xpath", f"//div[text()='{word}']").rect
        assert box["x"] < arrow.rect["x"] + 4 < box["x"] + box["width"]
        assert 0 <= box["y"] - arrow.rect["y"] < 12


def test_in_a_browser_the_report_filters_its_errors(browser, trained, tmp_path):
    trained.to_disk(tmp_path / "model")
    corpus = save(tmp_path / "dev.spacy", faulty_docs(spacy.blank("en").vocab).values())
    run("relvote", "evaluate", tmp_path / "model", corpus, "--report", tmp_path / "report.html")
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.title.endswith("with gold entities")
    assert not browser.find_elements("css selector", "[src],[href]")
    rows = browser.find_elements("css selector", "#confusion tbody tr")
    cells = [[cell.text for cell in row.find_elements("css selector", "*")] for row in rows]
    assert cells[0] == [SCRIPT, "", "", "1", "", ""]
    assert cells[2:] == [["works_for", "", "", "2", "2", "1"], ["no_relation", "", "1", "", "", ""]]

    def shown():
        errors = browser.find_elements("css selector", ".error:not([hidden])")
        return [each.get_attribute("data-kind") for each in errors]

    assert len(shown()) == 5
    browser.find_element("xpath", "//option[text()='founded_by']").click()
    assert shown() == ["spurious"]


@pytest.mark.parametrize(("n_missed", "threshold"), [(0, 0.4), (1, 0.3), (3, 0.2), (30, 0.1)])
def test_the_threshold_is_half_of_the_f1_on_dev(trained, n_missed, threshold):
    """With one relation found, F1 is 1, 2/3, 2/5 and 1/16."""
    apart = [faulty_docs(trained.vocab)["unreachable pair"] for _ in range(n_missed)]
    examples = examples_of([clause(trained.vocab), *apart])
    batch = trained.get_pipe("relation_voter").predict([each.predicted for each in examples])
    pipe = trained.get_pipe("relation_voter")
    fitted = fit_decoder(pipe.decoder, [batch], pipe.make_matcher(examples))
    assert set(fitted.thresholds.values()) == {threshold}
