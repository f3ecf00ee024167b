"""Every system of the paper and every preset, built from what the package ships."""

from pathlib import Path

import numpy as np
import pytest

from spacy_relvote.experiments.grid import Grid
from spacy_relvote.presets import PRESETS, make_config, override

from .literal import Literal
from .samples import clauses, fit, initialized, random_doc, triples

TABLES = Path(__file__).parents[1] / "configs" / "tables"
GRIDS = [Grid.read(TABLES / f"table{number}.yml") for number in (1, 2, 3)]
ROWS = {row.name.replace("spacy-relvote.", ""): row for grid in GRIDS for row in grid.rows()}
SMALL = {"n_filters": 3, "hidden_width": 12, "table_width": 3}


@pytest.fixture(scope="module")
def template():
    return make_config("paper-bidirect", base="blank:en", lang="en")


def shrink(block):
    if not isinstance(block, dict):
        return block
    return {key: SMALL.get(key) or shrink(value) for key, value in block.items()}


def model_of(config):
    return shrink(config["components"]["relation_voter"]["model"])


def check_fit_and_oracle(nlp, model, **settings):
    docs = clauses(nlp.vocab)
    pipe, examples = initialized(nlp, docs, model=model, **settings)
    for _ in range(20):
        fit(nlp, examples, steps=15)
        predicted = list(pipe.pipe(example.predicted.copy() for example in examples))
        if [*map(triples, predicted)] == [*map(triples, docs)]:
            break
    assert [*map(triples, predicted)] == [*map(triples, docs)]

    new = [random_doc(nlp.vocab, seed) for seed in range(8)]
    literal = Literal(nlp)
    expected = literal.logits([each for doc in new for each in literal.instances(doc)])
    np.testing.assert_allclose(
        pipe.predict(new).probabilities, expected.softmax(dim=2).detach(), atol=2e-5
    )


def test_the_grids_hold_the_papers_systems():
    assert [len(list(grid.rows())) for grid in GRIDS] == [24, 16, 25]


@pytest.mark.parametrize(("number", "n_rows"), [(4, 13), (5, 12), (6, 2)])
def test_the_other_tables_use_those_networks(template, number, n_rows):
    def networks(rows):
        members = {repr(settings): settings for row in rows for settings in row.members}
        return [model_of(override(template, settings)) for settings in members.values()]

    rows = list(Grid.read(TABLES / f"table{number}.yml").rows())
    assert len(rows) == n_rows
    assert networks(rows) == networks(ROWS[row.name] for row in rows)


@pytest.mark.parametrize("name", ROWS)
def test_a_system_fits_a_tiny_corpus_and_matches_the_oracle(nlp, template, name):
    members = [model_of(override(template, settings)) for settings in ROWS[name].members]
    voters = {f"voter{n}": member["voters"]["voter"] for n, member in enumerate(members)}
    check_fit_and_oracle(nlp, {**members[0], "voters": voters})


@pytest.mark.parametrize("preset", sorted(set(PRESETS) - {"transformer", "transformer-small"}))
def test_a_preset_fits_a_tiny_corpus_and_matches_the_oracle(nlp, preset):
    config = make_config(preset, base="blank:en", lang="en")
    features = config["components"]["relation_voter"]["features"]
    check_fit_and_oracle(nlp, model_of(config), features=features)
