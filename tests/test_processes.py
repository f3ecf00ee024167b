"""What only a new process can show: discovery through entry points, and worker processes."""

import os
import subprocess
import sys
from importlib.metadata import distribution

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_relvote.io.workers import map_in_order
from spacy_relvote.presets import make_config, override

from .samples import clauses, examples_of, triples

MULTIPROCESSING = """
import multiprocessing, sys
import spacy, torch
from spacy.tokens import DocBin

if __name__ == "__main__":
    method, folder = sys.argv[1:]
    multiprocessing.set_start_method(method)
    torch.set_num_threads(2)
    torch.ones(10**6).exp().sum()  # Starts the thread pool that a forked child would hang in.
    nlp = spacy.load(folder + "/pipeline")
    docs = list(DocBin().from_disk(folder + "/docs.spacy").get_docs(nlp.vocab))
    results = nlp.pipe(docs, n_process=2, batch_size=400)
    print([[(r.head.text, r.label, r.tail.text) for r in doc._.relations] for doc in results])
"""


def python(*arguments):
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=180, env=environment)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
@pytest.mark.parametrize("method", ["fork", "forkserver"])
def test_two_processes_give_the_same_relations(trained, tmp_path, method):
    gold = clauses(trained.vocab) * 40
    trained.to_disk(tmp_path / "pipeline")
    DocBin(docs=[each.predicted for each in examples_of(gold)]).to_disk(tmp_path / "docs.spacy")
    (tmp_path / "run.py").write_text(MULTIPROCESSING)
    assert python(tmp_path / "run.py", method, tmp_path) == str([triples(doc) for doc in gold])


def test_every_registered_name_resolves_without_an_import():
    names = [
        (point.group.split("_")[1], point.name)
        for point in distribution("spacy-relvote").entry_points
        if point.name.endswith(".v1")
    ]
    code = f"import spacy; print(sum(callable(spacy.registry.get(*n)) for n in {names}))"
    assert int(python("-c", code)) == len(names) > 10


def test_the_package_takes_nothing_until_it_is_used():
    code = """import spacy, sys
from spacy.tokens import Doc
spacy.blank("en")
print("spacy_relvote" in sys.modules, Doc.has_extension("relations"))
import spacy_relvote
print(spacy.blank("en")("a")._.relations)
"""
    assert python("-c", code).split() == ["False", "False", "()"]
    code = "import spacy; spacy.registry.cli.get_all()"
    code += "; print(spacy.tokens.Doc.has_extension('relations'))"
    assert python("-c", code) == "False"


def test_workers_take_a_deep_encoder_that_was_saved_in_half_precision(bert, tmp_path):
    import transformers

    deep = transformers.AutoConfig.from_pretrained(bert, num_hidden_layers=24)
    transformers.BertModel(deep).bfloat16().save_pretrained(tmp_path / "deep")
    transformers.AutoTokenizer.from_pretrained(bert).save_pretrained(tmp_path / "deep")
    config = make_config("transformer", base="blank:en", lang="en")
    nlp = spacy.util.load_model_from_config(
        override(
            config,
            {
                "model.tok2vec.name": str(tmp_path / "deep"),
                "model.tok2vec.precision": "float32",
                "threshold": 0.0,
            },
        )
    )
    docs = clauses(nlp.vocab)
    nlp.get_pipe("relation_voter").initialize(lambda: examples_of(docs))
    expected = [triples(nlp(doc)) for doc in docs[:2]]
    assert all(expected)
    assert [*map(triples, map_in_order(nlp, docs[:2], 2))] == expected
