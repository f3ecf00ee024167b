"""`spacy project run ace05`, on invented documents."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from thinc.api import Config

from spacy_relvote.io.provenance import get_stamp

from .ace_samples import STORY, STORY_RELATIONS, write_document
from .commands import BASE, ROOT
from .samples import cnn, committee, voter

DOCUMENTS = {"bn": ["N"], "nw": ["W"], "bc": ["C.0", "C.1"], "cts": ["T"], "wl": ["L"], "un": ["U"]}
# Four mentions lie between the arguments of its relation.
CROWDED = (
    "[p PER {Ida}] saw [q PER {Al}], [r PER {Bo}], [t PER {Cy}], [u PER {Di}] in [v GPE {Lviv}]."
)


@pytest.mark.skipif(not spacy.util.is_package(BASE), reason=f"needs {BASE}")
def test_the_workflow_trains_on_news_and_scores_each_test_domain(tmp_path):
    ace = tmp_path / "my copy"
    for domain, names in DOCUMENTS.items():
        for name in names:
            crowded = (STORY + CROWDED, [*STORY_RELATIONS, ("PHYS", "p", "v")])
            content = crowded if domain == "wl" else ()
            write_document(ace / "data" / "English" / domain / "adj", name, *content)
    shutil.copy(ROOT / "project.yml", tmp_path)
    config = Config().from_disk(ROOT / "configs" / "paper.cfg", interpolate=False)
    config["components"]["relation_voter"]["model"] = committee(cnn=voter(cnn(), log_linear=True))
    config["training"]["eval_frequency"] = 47
    config.to_disk(tmp_path / "small.cfg", interpolate=False)
    settings = {"ace": ace, "base": BASE, "config": "small.cfg", "epochs": 3, "processes": 1}
    (tmp_path / "assets").mkdir()
    for half, part in enumerate(["dev", "test"]):
        ids = f"C.{half}\n".encode()
        (tmp_path / "assets" / f"ace05_bc{half}.files").write_bytes(ids)
        settings[f"ace_{part}_md5"] = hashlib.md5(ids).hexdigest()

    options = [f"--vars.{name}={value}" for name, value in settings.items()]
    (tmp_path / "configs" / "tables").mkdir(parents=True)
    (tmp_path / "configs" / "tables" / "table4.yml").write_text("config: ../../small.cfg")
    for workflow in ("ace05", "table4"):
        command = [sys.executable, "-m", "spacy", "project", "run", workflow, tmp_path, *options]
        subprocess.run(command, check=True)

    vocab = spacy.blank("en").vocab
    split = {
        path.stem: [get_stamp(doc)["id"] for doc in DocBin().from_disk(path).get_docs(vocab)]
        for path in (tmp_path / "corpus" / "ace05").iterdir()
    }
    assert split == {"train": ["N", "W"], "dev": ["C.0"], "bc": ["C.1"], "cts": ["T"], "wl": ["L"]}
    saved = Config().from_disk(tmp_path / "training" / "ace05" / "model-best" / "config.cfg")
    rule = saved["components"]["relation_voter"]["candidates"]
    assert (rule["max_between"], rule["count_by"]) == (3, "start")
    for domain, recall in [("bc", 1), ("cts", 1), ("wl", 3 / 4)]:
        scores = json.loads((tmp_path / "metrics" / f"ace05-{domain}.json").read_text())
        assert scores["rel_micro_r"] == recall
    table = json.loads((tmp_path / "metrics" / "tables" / "ace05" / "table4.json").read_text())
    assert [Path(corpus).stem for corpus in table] == ["dev", "bc", "cts", "wl"]
    assert table["corpus/ace05/cts.spacy"]["(config)"][0]["rel_micro_r"] == 1
