"""The paired bootstrap, and the command around it."""

import json
import subprocess
import sys
from itertools import product
from statistics import fmean

import numpy as np
import pytest
from spacy.scorer import PRFScore
from spacy.tokens import DocBin

from spacy_relvote import RelvoteError
from spacy_relvote.bootstrap import paired_bootstrap

from .commands import fail, run
from .samples import blank_with_vectors, clauses, initialized

# Five documents and three labels. The last label is only ever a false positive.
A = np.array(
    [
        [[1, 1, 2], [0, 0, 0], [0, 1, 0]],
        [[2, 0, 0], [0, 1, 1], [0, 0, 0]],
        [[0, 2, 1], [1, 0, 1], [0, 0, 0]],
        [[0, 0, 0], [0, 0, 0], [0, 2, 0]],
        [[3, 1, 1], [0, 0, 0], [0, 0, 0]],
    ]
)
B = np.array(
    [
        [[3, 0, 0], [0, 0, 0], [0, 0, 0]],
        [[1, 1, 1], [1, 0, 0], [0, 0, 0]],
        [[1, 0, 0], [1, 1, 1], [0, 0, 0]],
        [[0, 1, 0], [0, 0, 0], [0, 1, 0]],
        [[3, 0, 1], [0, 1, 0], [0, 0, 0]],
    ]
)


def literal_scores(counts, documents):
    totals = [PRFScore() for _ in counts[0]]
    for document in documents:
        for total, (tp, fp, fn) in zip(totals, counts[document].tolist(), strict=True):
            total += PRFScore(tp=tp, fp=fp, fn=fn)
    macro = fmean([total.fscore for total in totals if total.tp + total.fn] or [0])
    return np.array([sum(totals, PRFScore()).fscore, macro, *(total.fscore for total in totals)])


def rows(comparison):
    return [comparison.micro, comparison.macro, *comparison.per_label]


def test_the_bootstrap_approaches_the_enumeration_of_every_resample():
    resamples = product(range(5), repeat=5)
    exact = np.array([literal_scores(B, each) - literal_scores(A, each) for each in resamples])
    # More resamples than one block holds.
    found = rows(paired_bootstrap(A, B, n_resamples=450_000))
    assert [each.a for each in found] == pytest.approx(literal_scores(A, range(5)))
    assert [each.b for each in found] == pytest.approx(literal_scores(B, range(5)))
    for each, differences in zip(found, exact.T, strict=True):
        assert each.difference == each.b - each.a
        rarer = min(np.mean(differences < 1e-9), np.mean(differences > -1e-9))
        assert each.p_value == pytest.approx(min(1, 2 * rarer), abs=0.005)
        for bound, share in [(each.low, 0.025), (each.high, 0.975)]:
            assert np.mean(differences < bound - 1e-9) < share + 0.002
            assert np.mean(differences < bound + 1e-9) > share - 0.002


def test_identical_systems_do_not_differ():
    found = rows(paired_bootstrap(A, A))
    assert {(each.difference, each.low, each.high, each.p_value) for each in found} == {
        (0, 0, 0, 1)
    }


def test_the_seed_fixes_the_result_and_the_order_only_its_sign():
    forward, backward = paired_bootstrap(A, B, seed=1), paired_bootstrap(B, A, seed=1)
    assert forward == paired_bootstrap(A, B, seed=1) != paired_bootstrap(A, B, seed=2)
    assert forward.micro.p_value == backward.micro.p_value
    assert forward.micro.low == pytest.approx(-backward.micro.high)


def test_the_p_value_is_never_zero():
    wrong, right = np.tile([0, 0, 1], (9, 1, 1)), np.tile([1, 0, 0], (9, 1, 1))
    assert paired_bootstrap(wrong, right, n_resamples=99).micro.p_value == 0.02


@pytest.mark.parametrize(("a", "b", "message"), [(A, B[1:], "shapes"), (A[:1], B[:1], "are 1")])
def test_counts_that_cannot_be_compared(a, b, message):
    with pytest.raises(RelvoteError, match=message):
        paired_bootstrap(a, b)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, trained):
    folder = tmp_path_factory.mktemp("compare")
    trained.to_disk(folder / "trained")
    untrained = blank_with_vectors()
    initialized(untrained, clauses(untrained.vocab))
    untrained.to_disk(folder / "untrained")
    DocBin(docs=clauses(untrained.vocab), store_user_data=True).to_disk(folder / "data.spacy")
    return folder


def report(folder, command, models, *options):
    paths = [folder / name for name in (*models, "data.spacy")]
    run("relvote", command, *paths, "--output", folder / "report.json", *options)
    return json.loads((folder / "report.json").read_text())


def test_the_command_gives_the_scores_of_evaluate(folder, tmp_path):
    paths = [folder / name for name in ("untrained", "trained", "data.spacy")]
    options = ["--output", tmp_path / "out.json", "--resamples", "999", "--seed", "3"]
    command = [sys.executable, "-m", "spacy", "relvote", "compare", *paths, *options]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert all(word in printed for word in ("works_for", "(micro)", "95% interval"))
    result = json.loads((tmp_path / "out.json").read_text())
    assert (result["documents"], result["resamples"], result["seed"]) == (18, 999, 3)
    assert result["rel_micro_f"]["low"] > 0 and result["rel_micro_f"]["p_value"] < 0.05
    for side, model in zip("ab", ["untrained", "trained"], strict=True):
        scores = report(folder, "evaluate", [model])
        for key in ("rel_micro_f", "rel_macro_f"):
            assert result[key][side] == pytest.approx(scores[key])
        for label, each in scores["rel_per_type"].items():
            assert result["rel_per_type"][label][side] == pytest.approx(each["f"])


def test_a_model_against_itself(folder):
    twice = ["untrained", "untrained"]
    same = report(folder, "compare", twice)["rel_micro_f"]
    assert (same["difference"], same["p_value"]) == (0, 1)
    subsets = {"a": "cnn", "b": "hybrid,gru"}
    result = report(folder, "compare", twice, *(f"--voters-{k}={v}" for k, v in subsets.items()))
    assert result["rel_micro_f"]["difference"] != 0
    for side, voters in subsets.items():
        scores = report(folder, "evaluate", ["untrained"], "--voters", voters)
        assert result["rel_micro_f"][side] == pytest.approx(scores["rel_micro_f"])
        assert result[side]["voters"] == voters.split(",")


def test_the_command_reports_bad_options(folder):
    command = ["relvote", "compare", folder / "trained", folder / "trained", folder / "data.spacy"]
    assert "cnn, gru, hybrid" in fail(*command, "--voters-b", "lstm")
    assert "'resamples' is 0" in fail(*command, "--resamples", 0)
    assert "'seed' is -1" in fail(*command, "--seed", -1)
    assert "overwrite" in fail(*command, "--output", folder / "data.spacy")
    assert "'ner'" in fail(*command, "--entities", "predicted")
