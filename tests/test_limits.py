"""What a deployment relies on: limits, safe loading, repeatable training and whole storage."""

import os
import pickle
import subprocess
import sys
from itertools import pairwise

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from spacy_relvote import RelvoteError, get_head, get_unjudged, set_unjudged
from spacy_relvote.annotation.arguments import get_arguments
from spacy_relvote.annotation.limits import MAX_ARGUMENTS, MAX_SPAN_TOKENS
from spacy_relvote.formats.docs import make_docs, make_record
from spacy_relvote.formats.record import Record

from .commands import DEMO, run, train_command
from .samples import clause, random_doc, triples

BLANK = spacy.blank("en")


@pytest.mark.parametrize(
    ("n_entities", "length", "message"),
    [
        (MAX_ARGUMENTS + 1, 1, "100,001 entities"),
        (41_000, 1, "candidate pairs, and the limit is 1,000,000"),
        (1, MAX_SPAN_TOKENS + 1, "2,001 tokens in one entity"),
    ],
)
def test_a_doc_past_a_limit_is_refused(trained, n_entities, length, message):
    doc = Doc(trained.vocab, words=["Ada"] * n_entities * length)
    doc.ents = [Span(doc, start, start + length, "PERSON") for start in range(0, len(doc), length)]
    with pytest.raises(RelvoteError, match=message):
        trained(doc)


def test_the_last_sentence_of_a_long_document_is_processed(raw_text_model):
    doc = spacy.load(raw_text_model)(
        "Boris visited the old Cobalt. " * 3000 + "Ada joined the old Acme."
    )
    assert triples(doc) == [("Ada", "works_for", "Acme")]


def test_loading_unpickles_nothing(trained, tmp_path, monkeypatch):
    trained.to_disk(tmp_path)
    for module, name in (
        (pickle, "load"),
        (pickle, "loads"),
        (pickle, "Unpickler"),
        (torch, "load"),
    ):
        monkeypatch.delattr(module, name)
    loaded = spacy.load(tmp_path)
    assert triples(loaded(clause(loaded.vocab))) == [("Ada", "works_for", "Acme")]


def test_cut_off_bytes_are_an_error(trained):
    pipe = spacy.util.load_model_from_config(trained.config).get_pipe("relation_voter")
    with pytest.raises(RelvoteError, match="damaged"):
        pipe.from_bytes(trained.get_pipe("relation_voter").to_bytes()[:-99])


def test_the_same_seed_gives_the_same_model_in_another_process(tmp_path):
    run("relvote", "convert", DEMO / "train.jsonl", tmp_path, "--split", "--base", "blank:en")
    run("relvote", "init-config", tmp_path / "config.cfg", "--base", "blank:en")

    def command(name, seed):
        options = "--output", tmp_path / name, "--training.max_steps", "12", "--system.seed", seed
        return train_command(tmp_path, *options)

    run(*command("a", "1"))
    run(*command("other", "2"))
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-m", "spacy", *command("b", "1")], check=True, env=environment)
    a, b, other = (
        [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}/model-last/relation_voter/*"))]
        for name in ("a", "b", "other")
    )
    assert a == b != other


def through_doc_bin(doc):
    content = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(content).get_docs(spacy.vocab.Vocab()))


def through_jsonl(doc):
    record = Record.model_validate_json(make_record(doc, None, tokens=True).to_line())
    return next(make_docs([record], BLANK))


@pytest.mark.parametrize(
    "round_trip",
    [
        through_doc_bin,
        through_jsonl,
        lambda doc: Doc(spacy.vocab.Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc.from_docs([doc], ensure_whitespace=False),
    ],
)
@given(st.integers(0, 10**6), st.lists(st.text("aé😀<'", min_size=1), min_size=1, max_size=5))
def test_any_annotation_survives_storage(round_trip, seed, words):
    def annotation(doc):
        def key(span):
            return span.start, span.end, span.label_, getattr(get_head(span), "i", None)

        unjudged = get_unjudged(doc)
        return (
            (doc.text, {*map(key, get_arguments(doc, None))}, unjudged.labels),
            [(key(each.head), each.label, key(each.tail)) for each in doc._.relations],
            [[*map(key, pair)] for pair in unjudged.pairs],
        )

    doc = random_doc(spacy.vocab.Vocab(), seed, words)
    spans = get_arguments(doc, None)
    set_unjudged(doc, pairs=pairwise(spans[1:]), labels=words[:1])
    assert annotation(round_trip(doc)) == annotation(doc)
