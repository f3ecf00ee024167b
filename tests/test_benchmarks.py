import json
from pathlib import Path

import pytest
from spacy.language import Language
from spacy.tokens import DocBin

from benchmarks.__main__ import main

from .samples import clauses, random_doc

PEER_CODE = """
from spacy.language import Language

@Language.component("chatty_peer")
def chatty_peer(doc):
    print("The peer speaks")
    assert not doc.user_data.get("seen") and doc.has_annotation("ENT_IOB")
    doc.user_data["seen"] = True
    return doc
"""


def save_peer(nlp: Language, folder: Path) -> None:
    """A pipeline whose only component is unknown to a process that has not run `PEER_CODE`."""
    nlp.to_disk(folder)
    config = nlp.config.merge(
        {"nlp": {"pipeline": ["peer"]}, "components": {"peer": {"factory": "chatty_peer"}}}
    )
    config.to_disk(folder / "config.cfg")


def test_one_run_measures_every_system(
    trained: Language, nlp: Language, tmp_path: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    corpus, code, output = (tmp_path / name for name in ("test.spacy", "code.py", "results.json"))
    docs = [*clauses(nlp.vocab)[:6], *(random_doc(nlp.vocab, seed) for seed in range(18))]
    DocBin(docs=docs, store_user_data=True).to_disk(corpus)
    code.write_text(PEER_CODE)
    save_peer(nlp, tmp_path / "peer")
    trained.to_disk(tmp_path / "tiny")

    main(
        [
            *(str(corpus), f"tiny={tmp_path / 'tiny'}", "--literal", "tiny"),
            *("--peer", f"other={tmp_path / 'peer'}", "--code", str(code), "--f1", "other=50"),
            *("--repeats", "2", "--seconds", "0", "--output", str(output)),
        ]
    )

    results = json.loads(output.read_text())
    workloads, systems = results["workloads"], results["systems"]
    assert list(workloads) == ["short", "long", "sparse", "dense", "sentence"]
    assert workloads["long"] == {**workloads["short"], "docs": 2}
    assert list(systems) == ["tiny", "other", "tiny, literal"]
    for system in systems.values():
        assert {"load_seconds", "peak_bytes", "parsed"} <= set(system)
        for name, timing in system["parsed"].items():
            assert len(timing["seconds"]) == 2
            assert workloads[name].items() <= timing.items()
            assert ("milliseconds" if name == "sentence" else "words_per_second") in timing
    tiny, other, literal = systems.values()
    assert list(other["raw"]) == list(workloads)
    assert "raw" not in tiny, "it needs a parse and has no parser"
    assert 0 < tiny["relation_disk_bytes"] < tiny["disk_bytes"]
    assert tiny["f1"] > 0 and other["f1"] == 50
    assert literal["agreement"] == {"system": "tiny", "same": len(docs), "docs": len(docs)}
    tables = capfd.readouterr().out
    assert "as fast as other" in tables and "| tiny against tiny, literal |" in tables
    assert "The peer speaks" not in tables
