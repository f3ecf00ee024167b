import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_relvote.io.provenance import get_stamp
from spacy_relvote.presets import make_config, override

from .commands import BASE, fail, run
from .samples import block, committee, triples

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


@pytest.mark.skipif(not spacy.util.is_package(BASE), reason=f"needs {BASE}")
def test_a_pipeline_trained_on_names_tags_them_itself(tmp_path):
    """Only the name tag of the second argument tells the labels apart."""
    names = {"Brazil": "visits", "France": "visits", "Microsoft": "joins", "Siemens": "joins"}
    lines = [
        f'{n}\t"The <e1>man</e1> went to <e2>{name}</e2> last year."\n{label}(e1,e2)\n\n'
        for n, (name, label) in enumerate(names.items(), start=1)
    ]
    (tmp_path / "in.txt").write_text("".join(lines))
    run("relvote", "convert", tmp_path / "in.txt", tmp_path / "a.spacy", "--names")
    settings = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "a.spacy"))
    settings["model"] = committee(only=block("Voter", log_linear=block("LogLinear")))
    settings["features.templates"] = []
    settings["features.token_features"] = {"names": {"@misc": "spacy-relvote.NameTags.v1"}}
    settings["training.max_epochs"] = 1
    config = override(make_config("paper", base=BASE, lang="en"), settings)
    config.to_disk(tmp_path / "config.cfg", interpolate=False)
    run("train", tmp_path / "config.cfg", "--output", tmp_path)

    nlp = spacy.load(tmp_path / "model-last")
    for name, label in {"Germany": "visits", "Google": "joins"}.items():
        doc = nlp.make_doc(f"The woman went to {name} last week.")
        doc.set_ents([Span(doc, 1, 2, "ENTITY"), Span(doc, 4, 5, "ENTITY")])
        assert triples(nlp(doc)) == [("woman", label, name)]
        assert [span.label_ for span in doc.ents] == ["ENTITY", "ENTITY"]
