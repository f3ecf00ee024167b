import re
import shutil
import subprocess
import zipfile

import pytest
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_relvote import Relation, set_unjudged
from spacy_relvote.evaluation.scorer import score_relations

from .samples import clause

SCORER = "SemEval2010_task8_all_data/SemEval2010_task8_scorer-v1.2/"


def example(vocab, gold, predicted):
    """Both sides as SemEval labels, such as `Cause-Effect(e2,e1)` or `Other`."""
    docs = []
    for label in (predicted, gold):
        doc = Doc(vocab, words=["a", "b"], ents=["B-E", "B-E"])
        name, _, direction = label.partition("(")
        spans = doc.ents if direction.startswith("e1") else doc.ents[::-1]
        doc._.relations = [Relation(*spans, name)] if direction else []
        docs.append(doc)
    return Example(*docs)


def test_counts(nlp):
    rows = [
        ("A(e1,e2)", "A(e1,e2)"),
        ("A(e1,e2)", "A(e2,e1)"),
        ("B(e2,e1)", "Other"),
        ("B(e2,e1)", "B(e2,e1)"),
        ("Other", "C(e1,e2)"),
        ("Other", "C(e1,e2)"),
    ]
    scores = score_relations([example(nlp.vocab, *row) for row in rows])
    assert (scores["rel_micro_p"], scores["rel_micro_r"]) == (2 / 5, 2 / 4)
    assert scores["rel_macro_f"] == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert scores["rel_per_type"]["B"] == pytest.approx(
        {"p": 1, "r": 0.5, "f": 2 / 3, "support": 2}
    )


@pytest.mark.parametrize("argument", [(3, 5, "ORG"), (4, 5, "PERSON")])
def test_a_wrong_argument_costs_precision_and_recall(nlp, argument):
    predicted = clause(nlp.vocab)
    predicted._.relations = [Relation(predicted.ents[0], Span(predicted, *argument), "works_for")]
    right = Example(clause(nlp.vocab), clause(nlp.vocab))
    scores = score_relations([right, Example(predicted, clause(nlp.vocab))])
    assert scores["rel_micro_p"] == scores["rel_micro_r"] == 0.5


def test_what_nobody_judged_is_no_false_positive(nlp):
    examples = [example(nlp.vocab, gold, "A(e1,e2)") for gold in ("A(e1,e2)", *["Other"] * 3)]
    set_unjudged(examples[1].reference, pairs=[examples[1].reference.ents])
    set_unjudged(examples[2].reference, labels=["A"])
    set_unjudged(examples[3].reference, labels=["B"])
    assert score_relations(examples)["rel_micro_p"] == 0.5


def test_unannotated_references_have_no_scores(nlp):
    assert set(score_relations([Example(nlp("a"), nlp("a"))]).values()) == {None}


@pytest.mark.skipif(shutil.which("perl") is None, reason="the official scorer needs Perl")
@pytest.mark.parametrize(("number", "recorded"), [(1, 64.09), (2, 6.35), (3, 11.11), (5, 44.44)])
def test_macro_f_is_semevals_official_score(nlp, corpora, tmp_path, number, recorded):
    names = ["semeval2010_task8_scorer-v1.2.pl", f"proposed_answer{number}.txt"]
    names.append(f"answer_key{number}.txt")
    with zipfile.ZipFile(corpora / "semeval" / "SemEval2010_task8_all_data.zip") as archive:
        paths = [archive.extract(SCORER + name, tmp_path) for name in names]
        proposed, key = (
            dict(line.split() for line in archive.read(SCORER + name).decode().splitlines())
            for name in names[1:]
        )
    report = subprocess.run(["perl", *paths], capture_output=True, text=True, check=True).stdout
    official = float(re.search(r"official score is.*= ([\d.]+)%", report)[1])
    examples = [example(nlp.vocab, key[id], proposed.get(id, "Other")) for id in key]
    assert round(100 * score_relations(examples)["rel_macro_f"], 2) == official == recorded
