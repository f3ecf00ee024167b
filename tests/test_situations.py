"""From a corpus with something unusual in it to a model that has learned that, with no flags."""

import json
import random
import re

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_relvote import Relation, RelvoteError, get_head, get_unjudged, set_head, set_unjudged
from spacy_relvote.annotation.arguments import get_arguments
from spacy_relvote.training.passages import cut_passages

from . import exports
from .commands import BASE, DEMO, fail, run, train_command
from .samples import FIRMS, PEOPLE, clause, clauses, initialized, random_doc, triples

needs_base = pytest.mark.skipif(not spacy.util.is_package(BASE), reason=f"needs {BASE}")


def record(marked, *relations):
    """A native record from text with spans such as `[P Ada]`, numbered in order of opening."""
    text, spans, opened = "", [], []
    for piece in re.split(r"(\[\w+ |\])", marked):
        if piece.startswith("["):
            spans.append({"start": len(text), "label": piece[1:-1]})
            opened.append(spans[-1])
        elif piece == "]":
            opened.pop()["end"] = len(text)
        else:
            text += piece
    links = [
        {"head": head, "tail": tail, "label": label.lstrip("="), "symmetric": label[0] == "="}
        for head, label, tail in relations
    ]
    return {"text": text, "spans": spans, "relations": links}


def tangled(n):
    """Nested spans, two labels, both directions, a symmetric label and a second sentence."""
    rng = random.Random(0)
    for _ in range(n):
        (a, b), firm = rng.sample(PEOPLE, 2), rng.choice(FIRMS)
        yield record(f"[P {a}] dirige [O {firm}].", (0, "trabaja en", 1), (0, "cargo: jefe", 1))
        yield record(f"[P {a}] y [P {b}] se ayudan.", (0, "ayudó", 1), (1, "ayudó", 0))
        yield record(f"[P {a}] se casó con [P {b}].", (1, "=cónyuge", 0))
        yield record(f"[P {a}] paga al [O Nuevo [O {firm}]].", (0, "paga", 1), (2, "parte", 1))
        yield record(f"[O {firm}] crece. Allí trabaja [P {a}].", (1, "trabaja en", 0))
        yield record(f"[O {firm}] crece. Nadie conoce a [P {b}].")


def five_steps(folder, records, *, base, options=(), settings=()):
    source = exports.write(folder, {"all.jsonl": exports.lines(*records)})
    run("relvote", "convert", source, folder, "--split", "--base", base)
    options = "--train", folder / "train.spacy", *options
    run("relvote", "init-config", folder / "config.cfg", *options)
    run(*train_command(folder, "--output", folder, *settings))
    return spacy.load(folder / "model-best")


def scores(folder, *options):
    arguments = folder / "model-best", folder / "test.spacy", "--output", folder / "scores.json"
    run("relvote", "evaluate", *arguments, *options)
    return json.loads((folder / "scores.json").read_text())


def test_tangled_relations_are_learned_with_their_entities_on_a_blank_base(tmp_path):
    settings = "--training.max_steps", 160, "--training.eval_frequency", 160
    options = ["--with-ner"]
    nlp = five_steps(tmp_path, tangled(40), base="blank:es", options=options, settings=settings)
    found = scores(tmp_path)
    assert found["entities"] == "predicted" and found["gold_entities"]["rel_micro_f"] == 1
    assert found["ents_f"] > 0.9 and found["rel_micro_f"] > 0.9 > found["baseline"]["rel_micro_f"]
    assert triples(nlp("Cobalt crece. Allí trabaja Ada.")) == [("Ada", "trabaja en", "Cobalt")]
    assert sorted(triples(nlp("Ada paga al Nuevo Acme."))) == [
        ("Acme", "parte", "Nuevo Acme"),
        ("Ada", "paga", "Nuevo Acme"),
    ]
    given = nlp.make_doc("Ada paga al Nuevo Acme.")
    given.ents = [Span(given, 0, 1, "P")]
    assert len(nlp(given).ents) == 1 and given._.relations == ()


def demo():
    return map(json.loads, (DEMO / "train.jsonl").read_text().splitlines())


@needs_base
def test_a_recogniser_of_the_users_types_is_trained_in_the_same_run(tmp_path):
    renamed = (json.loads(json.dumps(each).replace('"PERSON"', '"Peop"')) for each in demo())
    options = ["--with-ner"]
    settings = "--training.max_steps", 80, "--training.eval_frequency", 80
    nlp = five_steps(tmp_path, renamed, base=BASE, options=options, settings=settings)
    doc = nlp("Maria Lopez works for Siemens.")
    assert [(each.head.label_, each.label) for each in doc._.relations] == [("Peop", "works_for")]
    given = nlp.make_doc(doc.text)
    given.ents = [Span(given, 4, 5, "ORG")]
    assert [span.text for span in nlp(given).ents] == ["Siemens"]


@needs_base
def test_relations_learn_from_the_entities_that_the_base_predicts(tmp_path):
    options, settings = ("--entities", "predicted"), ("--training.max_steps", 60)
    with pytest.warns(UserWarning, match="gold relations are not among"):
        nlp = five_steps(tmp_path, demo(), base=BASE, options=options, settings=settings)
    assert "ner" in nlp.pipe_names
    found = scores(tmp_path, "--entities", "predicted")
    n_gold = sum(each["support"] for each in found["rel_per_type"].values())
    assert sum(found["misses"].values()) == pytest.approx(n_gold * (1 - found["rel_micro_r"]))
    assert found["rel_micro_f"] > 0.5


def test_predicted_entities_need_a_recogniser(tmp_path):
    options = "--base", "blank:en", "--entities", "predicted"
    assert "--with-ner" in fail("relvote", "init-config", tmp_path / "config.cfg", *options)


def test_the_span_group_is_taken_from_the_data(nlp, tmp_path):
    docs = clauses(nlp.vocab)
    for doc in docs:
        doc.spans["chunks"], doc.spans["mine"] = [doc[2:5]], doc.ents
        doc.set_ents([], default="missing")
    for part in ("train", "dev"):
        DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / f"{part}.spacy")
    run("relvote", "init-config", tmp_path / "config.cfg", "--base", "blank:en")
    run(*train_command(tmp_path, "--output", tmp_path, "--training.max_steps", 40))
    trained = spacy.load(tmp_path / "model-best")
    assert trained.meta["performance"]["rel_micro_f"] == 1
    with pytest.raises(RelvoteError, match=r"doc.spans\['mine'\]"):
        trained("Ada joined Acme")


def test_a_long_entity_and_a_far_pair_widen_the_reach_unless_it_is_set(nlp):
    doc = Doc(nlp.vocab, words=["Ada", *["the"] * 200, *["old"] * 150])
    doc.ents = [Span(doc, 0, 1, "PERSON"), Span(doc, 201, 351, "ORG")]
    doc._.relations = [Relation(*doc.ents, "x")]
    pipe, examples = initialized(nlp, [doc])
    assert pipe.learned.scope.reach == (0, 350, 24, 0) and pipe.update(examples)[pipe.name] > 0
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert len(copy.get_pipe("relation_voter").predict([doc]).candidates.pairs) == 1
    nlp.remove_pipe("relation_voter")
    with pytest.raises(RelvoteError, match="nothing to learn"):
        initialized(nlp, [doc], candidates={"max_distance": 100})


@pytest.mark.filterwarnings("ignore:.*gold relations are not among")
@pytest.mark.parametrize(
    ("last_word", "n_apart", "window"), [(".", 1, 1), ("old", 1, 0), ("old", 5, 1)]
)
def test_a_parsers_slips_do_not_widen_the_window(nlp, last_word, n_apart, window):
    def pair(second_opens):
        words, starts = ["Ada", last_word, "Acme"], [True, False, second_opens]
        doc = Doc(nlp.vocab, words, sent_starts=starts, ents=["B-PERSON", "O", "B-ORG"])
        doc._.relations = [Relation(*doc.ents, "x")]
        return doc

    pipe, _ = initialized(nlp, [pair(number < n_apart) for number in range(20)])
    assert pipe.learned.scope.reach.window == window


def test_passages_hold_all_of_a_docs_annotation(nlp):
    def annotation(docs):
        groups = [get_arguments(doc, None) for doc in docs]
        return (
            "".join(doc.text for doc in docs),
            [(t.dep_, t.head.i - t.i) for doc in docs for t in doc],
            [(s.text, s.label_, str(get_head(s))) for group in groups for s in group],
            [each for doc in docs for each in triples(doc)],
            [(a.text, b.text) for doc in docs for a, b in get_unjudged(doc).pairs],
        )

    plain = [random_doc(nlp.vocab, seed) for seed in range(60)]
    doc = Doc.from_docs([each for each in plain if not each.spans] + clauses(nlp.vocab))
    doc._.relations = [*doc._.relations, Relation(doc.ents[-9], doc.ents[-1], "far")]
    set_head(doc.ents[-1], doc.ents[-1][0])
    set_unjudged(doc, pairs=[doc.ents[-2:]], labels=["z"])
    passages = cut_passages(doc, 12)
    assert len(passages) > 10 and min(map(len, passages)) >= 12
    assert annotation(passages) == annotation([doc])
    assert get_unjudged(passages[0]).labels == {"z"}
    assert cut_passages(short := clause(nlp.vocab), 12) == [short]
