import json
import statistics

import pytest
import spacy
import srsly
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from typer.testing import CliRunner

from spacy_relvote.annotation.relations import Relation
from spacy_relvote.cli import app
from spacy_relvote.experiments.runs import Run
from spacy_relvote.presets import make_config, override
from spacy_relvote.training.evaluation import predict_corpus, score_corpus

from .samples import clause, clauses, cnn, committee, gru, random_doc, voter

SHORT = {"training.max_steps": 6, "training.eval_frequency": 3}
GRID = {
    "preset": "paper",
    "seeds": [0, 1],
    "per_label": True,
    "overrides": SHORT,
    "runs": {
        "cnn": {"model": committee(a=voter(cnn()))},
        "gru": {"model": committee(a=voter(gru(), log_linear=True))},
    },
    "vary": {"training.dropout": [0.0, 0.5]},
    "votes": {"both": ["cnn", "gru"]},
}


@pytest.fixture
def folder(tmp_path):
    vocab = spacy.blank("en").vocab
    for name, seeds in {"train": range(60), "dev": range(60, 90), "test": range(90, 120)}.items():
        docs = [random_doc(vocab, seed) for seed in seeds]
        DocBin(store_user_data=True, docs=docs).to_disk(tmp_path / f"{name}.spacy")
    return tmp_path


def run_grid(folder, grid, *options, output="out"):
    path = folder / "grid.yml"
    path.write_text(grid) if isinstance(grid, str) else srsly.write_yaml(path, grid)
    corpora = [f"--{name}={folder / name}.spacy" for name in ("train", "dev", "test")]
    arguments = [str(path), f"--output={folder / output}", "--base=blank:en", *corpora, *options]
    return CliRunner().invoke(app, ["grid", *arguments])


def results(folder, output="out"):
    return json.loads((folder / output / "grid.json").read_text())


def test_an_interrupted_grid_resumes_and_ranks_on_dev(folder, monkeypatch):
    trained, train_run = [], Run.train

    def interrupt_the_fourth(run, *arguments):
        trained.append(run.key)
        if len(trained) == 4:
            raise KeyboardInterrupt
        train_run(run, *arguments)

    monkeypatch.setattr(Run, "train", interrupt_the_fourth)
    assert run_grid(folder, GRID).exit_code != 0
    assert not (folder / "out" / "grid.md").exists()
    resumed = run_grid(folder, GRID)
    assert "8 distinct runs, 5 of them" in resumed.output
    assert (len(trained), len(set(trained))) == (9, 8)

    dev, test = results(folder).values()
    scores = {name: [each["rel_micro_f"] for each in seeds] for name, seeds in dev.items()}
    means = [statistics.mean(each) for each in scores.values()]
    assert len(set(means)) > 3
    assert means == sorted(means, reverse=True)
    assert list(test) == list(dev)
    both = scores["both, dropout=0.5"]
    cell = f"{100 * statistics.mean(both):.2f} ± {100 * statistics.stdev(both):.2f}"
    table = (folder / "out" / "grid.md").read_text()
    assert cell in next(line for line in table.splitlines() if "| both, dropout=0.5" in line)
    assert "| x | cnn, dropout=0.0 |" in table


def test_a_run_scores_as_spacy_train_and_evaluate_do(folder):
    settings = {**SHORT, "model": committee(a=voter(cnn()), b=voter(gru(), log_linear=True))}
    config = override(make_config("paper", base="blank:en", lang="en"), settings)
    config.to_disk(folder / "config.cfg", interpolate=False)
    paths = {f"paths.{name}": f"{folder / name}.spacy" for name in ("train", "dev")}
    train(folder / "config.cfg", folder / "model", overrides={**paths, "training.dropout": 0.2})
    expected = score_corpus(
        predict_corpus(spacy.load(folder / "model" / "model-best"), folder / "test.spacy")
    )
    expected = {key: value for key, value in expected.items() if key.startswith("rel_")}

    grid = {"config": "config.cfg", "seeds": [0, 1]}
    outcome = run_grid(folder, grid, "--set=training.dropout=0.2", "--n-process=2")
    assert outcome.exit_code == 0, outcome.output
    _, test = results(folder).values()
    assert expected["rel_micro_f"] > 0
    assert test["(config)"][0] == expected != test["(config)"][1]


def test_runs_are_kept_by_content(folder):
    grid = {"preset": "paper", "overrides": {**SHORT, **GRID["runs"]["cnn"]}}
    assert "1 of them" in run_grid(folder, grid).output
    assert "0 of them" in run_grid(folder, {**grid, "vary": {"training.dropout": [0.5]}}).output
    (folder / "train.spacy").write_bytes((folder / "test.spacy").read_bytes())
    assert "1 of them" in run_grid(folder, grid).output


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("preset: [", "grid.yml"),
        ("", "grid.yml"),
        ({"seeds": [1]}, "either 'preset' or 'config'"),
        ({"preset": "paper", "seed": 1}, "'seed'"),
        ({"preset": "none"}, "no preset"),
        ({"preset": "paper", "votes": {"all": ["cnn"]}}, "the vote 'all'"),
        ({"preset": "paper", "vary": {"training.dropuot": [0.1]}}, "dropuot"),
        ({"preset": "paper", "vary": {"model.voters.none.words.width": [1]}}, "no block 'none'"),
        ({"preset": "paper", "vary": {"training.optimizer.rho": [0.5, 7.0]}}, "'rho' is 7"),
        ({"preset": "paper", "vary": {"features.margin": [1, -1]}}, "'margin' is -1"),
    ],
)
def test_a_bad_grid_is_refused_before_any_training(folder, grid, message):
    outcome = run_grid(folder, grid)
    assert isinstance(outcome.exception, SystemExit)
    assert outcome.exit_code == 1
    assert message in outcome.output
    assert not (folder / "out").exists()


@pytest.mark.parametrize("preset", ["efficiency", "paper-cnn"])
def test_a_grid_scores_relations_that_cross_sentences(tmp_path, preset):
    vocab = spacy.blank("en").vocab
    docs = [Doc.from_docs([each, clause(vocab, verb="visited")]) for each in clauses(vocab)]
    for doc in docs:
        doc._.relations = [Relation(doc.ents[0], doc.ents[3], "knows_of")]
    for name in ("train", "dev", "test"):
        DocBin(store_user_data=True, docs=docs).to_disk(tmp_path / f"{name}.spacy")
    outcome = run_grid(tmp_path, {"preset": preset, "overrides": {"training.max_steps": 30}})
    assert outcome.exit_code == 0, outcome.output
    assert [each["(config)"][0]["rel_micro_f"] for each in results(tmp_path).values()] == [1, 1]
