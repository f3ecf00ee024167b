import pytest
import spacy
from spacy.tokens import DocBin

from spacy_relvote.provenance import get_stamp

from .samples import triples
from .test_commands import BASE, fail, run

SEMEVAL = '1\t"The <e1>coffee</e1> in Paris came from a <e2>farm</e2> in Brazil."\nOrigin(e1,e2)\n'


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.txt").write_text(SEMEVAL)
    return tmp_path / "in.txt"


@pytest.mark.skipif(not spacy.util.is_package(BASE), reason=f"needs {BASE}")
def test_names_are_stored_beside_the_arguments(source, tmp_path):
    def convert(*options):
        run("relvote", "convert", source, tmp_path / "out.spacy", *options)
        return next(DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab))

    plain, named = convert(), convert("--names")
    assert "names" not in plain.spans
    names = [(span.text, span.label_) for span in named.spans["names"]]
    assert names == [("Paris", "GPE"), ("Brazil", "GPE")]
    assert named.to_json()["ents"] == plain.to_json()["ents"]
    assert triples(named) == [("coffee", "Origin", "farm")]
    assert get_stamp(named) == get_stamp(plain)


def test_names_need_parsed_output_and_a_recogniser(source, tmp_path):
    command = ["relvote", "convert", "--names", source]
    assert ".spacy output" in fail(*command, tmp_path / "out.jsonl")
    assert "has none" in fail(*command, tmp_path / "out.spacy", "--base", "blank:en")
