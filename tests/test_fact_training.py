"""Learning from facts: bags, their loss, the scores, and the five steps."""

import json
import random
from collections import Counter

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Span
from spacy.training import Example

from spacy_relvote import Entity, Fact, Relation
from spacy_relvote.annotation.facts import set_clusters
from spacy_relvote.annotation.relations import copy_without_relations, set_unjudged
from spacy_relvote.evaluation.scorer import score_relations
from spacy_relvote.io.corpus_files import read_docs
from spacy_relvote.layers.loss import bag_cross_entropy
from spacy_relvote.pairs.classes import EXCLUDED
from spacy_relvote.pairs.generator import CandidateGenerator, Scope
from spacy_relvote.pairs.suggester import Reach, build_sentence_pairs

from .commands import run, train_command

DRUGS, HARMS = ("Zolpex", "Anvir", "Tolmet", "Rusid", "Belcor"), ("rash", "fever", "cough", "pain")
BASE = "blank:en"


def abstract(number):
    """A PubTator document. One sentence states each fact, and others only name its entities."""
    generator = random.Random(number)
    drug, other, third = generator.sample(DRUGS, 3)
    harm, later, idle = generator.sample(HARMS, 3)
    parts = [
        generator.choice([f"{drug} caused {harm} .", f"The {harm} came from {drug} ."]),
        generator.choice([f"{other} blocks {drug} .", f"{drug} is blocked by {other} ."]),
        f"We listed {drug} beside {harm} .",
        f"We listed {other} beside {idle} .",
        f"Then {third} was given . It led to {later} .",
    ]
    generator.shuffle(parts)
    text, lines, start = " ".join(parts), [], 0
    for word in text.split():
        if word in DRUGS + HARMS:
            type = "Drug" if word in DRUGS else "Harm"
            lines.append(f"{start}\t{start + len(word)}\t{word}\t{type}\t{word.upper()}")
        start += len(word) + 1
    facts = [("causes", drug, harm), ("causes", third, later), ("blocks", other, drug)]
    lines += [f"{label}\t{head.upper()}\t{tail.upper()}" for label, head, tail in facts]
    return f"{number}|t|{text}\n" + "".join(f"{number}\t{line}\n" for line in lines)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facts")
    for name, numbers in (("train", range(60)), ("dev", range(60, 75))):
        (source := folder / f"{name}.txt").write_text("\n".join(map(abstract, numbers)))
        run("relvote", "convert", source, folder / f"{name}.spacy", "--base", BASE)
    return folder


def train(folder, name, *options):
    run("relvote", "init-config", folder / f"{name}.cfg", "--base", BASE, *options)
    limits = "--training.max_steps", 160, "--training.eval_frequency", 160
    run(*train_command(folder, "--output", folder / name, *limits, config=f"{name}.cfg"))
    return folder / name / "model-best"


@pytest.fixture(scope="module")
def model(folder):
    return train(folder, "given")


def evaluate(folder, model, *options):
    run("relvote", "evaluate", model, folder / "dev.spacy", "--output", folder / "s.json", *options)
    return json.loads((folder / "s.json").read_text())


def triples(doc):
    return {(each.head.name, each.label, each.tail.name) for each in doc._.facts}


def test_a_trained_pipeline_writes_the_facts_that_evaluate_scores(folder, model):
    nlp, counts = spacy.load(model), Counter()
    assert nlp.pipe_names[-1] == "fact_merger"
    for _, gold in read_docs(nlp.vocab, folder / "dev.spacy"):
        doc = nlp(copy_without_relations(gold))
        counts.update(right=len(triples(doc) & triples(gold)), all=len(doc._.facts) + 3)
        stated = (each.evidence[0] for each in doc._.facts)
        counts.update(idle=sum("listed" in each.head.sent.text for each in stated))
    scores = evaluate(folder, model, "--report", folder / "report.html")
    assert scores["fact_micro_f"] == pytest.approx(2 * counts["right"] / counts["all"])
    assert scores["fact_micro_f"] > 0.9 and counts["idle"] <= 2
    assert {k: v["support"] for k, v in scores["fact_per_type"].items()} == {
        "blocks": 15,
        "causes": 30,
    }
    assert nlp.meta["performance"]["fact_micro_f"] == pytest.approx(scores["fact_micro_f"])
    assert nlp.config["training"]["score_weights"]["fact_micro_f"] == 1
    assert "Gold facts missed" in (folder / "report.html").read_text()


def test_it_needs_no_ids_and_explains_a_fact(model):
    nlp = spacy.load(model)
    doc = nlp.make_doc("The rash came from Anvir . We listed Rusid beside pain .")
    doc.ents = [Span(doc, i, i + 1, "Drug" if i in (4, 8) else "Harm") for i in (1, 4, 8, 10)]
    assert triples(nlp(doc)) == {("Anvir", "causes", "rash")}
    features = nlp.get_pipe("relation_voter").explain(doc._.relations[0], n_features=999).features
    assert all(each.weight > 0 for each in features if "'came from'" in each.description)
    assert any("'came from'" in each.description for each in features)
    assert any("first entity's name = 'anvir'" in each.description for each in features)


def test_debug_and_compare_count_facts(folder, model):
    output = run("relvote", "debug", folder / "train.spacy", folder / "dev.spacy")
    assert "reach 180 of the 180 facts" in " ".join(output.split())
    voters = "--voters-a", "cnn", "--output", folder / "c.json"
    run("relvote", "compare", model, model, folder / "dev.spacy", *voters, "--resamples", 100)
    assert json.loads((folder / "c.json").read_text())["fact_micro_f"]["b"] > 0.9


def test_with_ner_finds_facts_in_raw_text(folder):
    model = train(folder, "raw", "--with-ner")
    scores = evaluate(folder, model)
    assert scores["entities"] == "predicted" and scores["fact_micro_f"] > 0.7
    assert ("Anvir", "causes", "rash") in triples(spacy.load(model)("Anvir caused rash ."))


def test_the_loss_and_its_gradient_are_those_of_torch():
    generator, sizes = np.random.default_rng(0), np.array([3, 1, 2])
    logits = generator.normal(size=(6, 4)).astype(np.float32)
    targets = np.array([[0, 1, 0, 1], [1, 0, 0, 0], [0, 0, EXCLUDED, 1]], np.float32)
    loss, gradient = bag_cross_entropy(logits, targets, sizes, 0.0)
    values, wanted = torch.tensor(logits, requires_grad=True), torch.tensor(targets[:, 1:])
    odds = values[:, 1:] - values[:, :1] - np.log(4)
    pooled = torch.stack([bag.logsumexp(dim=0) for bag in odds.split(sizes.tolist())])
    losses = torch.nn.functional.binary_cross_entropy_with_logits(pooled, wanted, reduction="none")
    (expected := losses[wanted != EXCLUDED].sum()).backward()
    assert loss == pytest.approx(expected.item(), rel=1e-5)
    np.testing.assert_allclose(gradient, values.grad, atol=1e-6)


def lettered(text):
    """Each capital is a mention."""
    nlp = spacy.blank("en")
    doc = nlp.add_pipe("sentencizer")(nlp.make_doc(text))
    doc.ents = [Span(doc, token.i, token.i + 1, "X") for token in doc if token.text.isupper()]
    return doc


def test_a_bag_keeps_its_nearest_pairs_and_crosses_sentences_only_if_it_must():
    doc = lettered("AA x x BB AA . " * 10 + "CC x . DD")
    generator = CandidateGenerator(build_sentence_pairs(), None, {})
    candidates, _ = generator.fitted(Scope(reach=Reach(window=1), facts=True))([doc], [], None)
    spans = candidates.arguments.spans
    found = Counter(
        (spans[a].text, spans[b].text, spans[b].start - spans[a].start) for a, b in candidates.pairs
    )
    assert found == {("BB", "AA", 1): 6, ("AA", "CC", 2): 1, ("BB", "CC", 3): 1, ("CC", "DD", 3): 1}


def test_a_gold_fact_is_found_once_and_a_mention_without_an_id_is_not_judged():
    text = "AA BB CC DD EE FF"
    gold, doc = lettered(text), lettered(text)
    a, b, c, d, e, f = gold.ents
    groups = (a, b), (c,), (d,), (e,)
    one, two, three, four = entities = [Entity(own[0].text, "X", None, own) for own in groups]
    set_clusters(gold, entities)
    gold._.relations, gold._.facts = [], [Fact(one, two, "r"), Fact(three, four, "r")]
    set_unjudged(gold, pairs=[(f, f)])
    a, b, c, d, e, f = doc.ents
    doc._.relations = [Relation(*pair, "r") for pair in ((a, c), (b, c), (e, d), (f, d))]
    scores = score_relations([Example(doc, gold)])
    assert (scores["fact_micro_p"], scores["fact_micro_r"]) == pytest.approx((1 / 3, 1 / 2))
    set_clusters(doc, [Entity("AA", "X", None, (a, b))])
    assert score_relations([Example(doc, gold)], symmetric=["r"])["fact_micro_f"] == 1
