"""The parts of the newer training recipe."""

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin
from spacy.training.initialize import init_nlp

from spacy_relvote import Relation, set_unjudged
from spacy_relvote.layers.batch import Batch
from spacy_relvote.layers.loss import cross_entropy
from spacy_relvote.layers.optimizers import build_adamw
from spacy_relvote.pairs.classes import EXCLUDED
from spacy_relvote.presets import make_config, override

from .samples import block, clause, clauses, cnn, committee, initialized, voter


@pytest.mark.parametrize("way", ["thinc", "tensor", "rows"])
def test_adamw_matches_torch_under_its_schedule(way):
    rng = np.random.default_rng(0)
    ours = rng.normal(size=(5, 3)).astype("f")
    theirs = torch.tensor(ours, requires_grad=True)
    rates = {"tensor": 0.01, "rows": 0.02, "thinc": 0.03}
    optimizer = build_adamw(*rates.values(), weight_decay=0.1, total_steps=18, warmup=0.25)
    reference = torch.optim.AdamW([theirs], weight_decay=0.1)
    for share in np.interp(range(1, 20), [0, 5, 20], [0, 1, 0]):
        gradient = rng.normal(size=(5, 3)).astype("f")
        theirs.grad = torch.tensor(gradient)
        reference.param_groups[0]["lr"] = rates[way] * float(share)
        reference.step()
        if way == "thinc":
            optimizer((0, "W"), ours, gradient)
        elif way == "tensor":
            module = torch.nn.ParameterList([torch.from_numpy(ours)])
            module[0].grad = torch.from_numpy(gradient)
            optimizer.update_module(0, module, "learn_rate")
        else:
            optimizer.update_rows((0, "W"), ours, np.arange(5), gradient)
    np.testing.assert_allclose(ours, theirs.detach(), atol=1e-6)


def test_label_smoothing_matches_torch_and_spares_excluded_classes():
    logits = torch.randn(1, 2, 4, generator=torch.Generator().manual_seed(0), requires_grad=True)
    targets = np.array([[0, 1, 0, EXCLUDED], [1, 0, 0, EXCLUDED]], "f")
    expected = torch.nn.functional.cross_entropy(
        logits[0, :, :3], torch.tensor([1, 0]), label_smoothing=0.2, reduction="sum"
    )
    expected.backward()
    loss, gradient = cross_entropy(logits.detach().numpy(), targets, 0.2)
    assert loss == pytest.approx(expected.item())
    np.testing.assert_allclose(gradient, logits.grad, atol=1e-6)


@pytest.mark.parametrize("part", ["words", "log_linear"])
def test_dropout_keeps_the_mean_and_acts_only_in_training(nlp, part):
    member = {**voter(cnn()), "log_linear": block("LogLinear", init_range=1.0, dropout=0.9)}
    member["words"]["dropout"] = 0.3
    docs = clauses(nlp.vocab)
    pipe, _ = initialized(nlp, docs, model=committee(only=member))
    schema = pipe.learned.schema
    features = next(pipe.extractor(pipe.predict(docs).candidates, schema))
    batch = Batch(features.take(np.arange(2)), schema, nlp.vocab, None)
    layer = pipe.model.get_ref("only").get_ref(part)
    draws = np.stack([layer.begin_update(batch)[0] for _ in range(2000)])
    errors = np.abs(draws.mean(axis=0) - layer.predict(batch))
    assert draws.std(axis=0).min() > 0
    assert np.all(errors < 5 * draws.std(axis=0) / len(draws) ** 0.5)


@pytest.mark.parametrize(
    ("n_related", "n_unrelated", "n_unjudged", "is_skipped"),
    [(0, 4, 0, True), (0, 3, 0, False), (1, 9, 0, False), (0, 3, 5, False)],
)
def test_types_are_skipped_once_they_were_often_judged_and_never_related(
    nlp, n_related, n_unrelated, n_unjudged, is_skipped
):
    def dated(number):
        ents = ["B-ORG", "O", "B-DATE"][:: 1 if number % 2 else -1]
        parse = {"heads": [1, 1, 1], "deps": ["dep", "ROOT", "dep"], "pos": ["X"] * 3}
        doc = Doc(nlp.vocab, words=["Acme", "of", "old"], ents=ents, tags=["X"] * 3, **parse)
        doc._.relations = []
        return doc

    docs = [dated(number) for number in range(n_related + n_unrelated + n_unjudged)]
    for doc in docs[:n_related]:
        doc._.relations = [Relation(*doc.ents, "founded_on")]
    for doc in docs[n_related + n_unrelated :]:
        set_unjudged(doc, pairs=[doc.ents])
    model = {**committee(only=voter(cnn())), "min_unrelated": 4}
    initialized(nlp, [*clauses(nlp.vocab), *docs], model=model)

    loaded = spacy.util.load_model_from_config(nlp.config, vocab=nlp.vocab)
    pipe = loaded.from_bytes(nlp.to_bytes()).get_pipe("relation_voter")
    candidates = pipe.predict([dated(0), clause(nlp.vocab), dated(1)]).candidates
    assert np.diff(candidates.doc_bounds()).tolist() == [not is_skipped, 1, not is_skipped]
    assert len(pipe.predict([dated(0)]).candidates.pairs) == (not is_skipped)
    assert pipe.decoder.decode(pipe.predict([])) == []


@pytest.mark.parametrize(
    ("n_docs", "settings", "expected"),
    [
        (250, {}, (200, 50)),
        (250, {"initialize.after_init.falloff": 0.0}, (100, 25)),
        (1000, {}, (400, 100)),
        (1000, {"training.max_epochs": 3}, (117, 39)),
        (1000, {"training.max_steps": 30}, (30, 30)),
        (1000, {"training.eval_frequency": 150}, (300, 150)),
    ],
)
def test_the_schedule_fits_the_corpus_and_yields_to_settings(
    nlp, tmp_path, n_docs, settings, expected
):
    DocBin(store_user_data=True, docs=[clause(nlp.vocab)] * n_docs).to_disk(tmp_path / "a.spacy")
    common = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "a.spacy"))
    common |= {"initialize.after_init.epochs": 10.0, "initialize.after_init.evaluations": 4}
    common["initialize.after_init.falloff"] = 0.5
    common["training.batcher"] = {
        "@batchers": "spacy-relvote.BatchByPairs.v1",
        "size": 25,
        "min_steps": 1,
    }
    config = override(make_config("efficiency", base="blank:en", lang="en"), common | settings)
    training = init_nlp(config).config.interpolate()["training"]
    assert (training["max_steps"], training["eval_frequency"]) == expected
    assert training["optimizer"]["total_steps"] == training["max_steps"]
