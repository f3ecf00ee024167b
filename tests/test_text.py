"""Text as people have it: wrapped, listed, footnoted and oddly spaced."""

import json
import random
import textwrap
import unicodedata

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Span

from spacy_relvote import Relation
from spacy_relvote.pipeline.running import find_arguments, find_relations
from spacy_relvote.text.cleaning import clean_text
from spacy_relvote.text.tokenization import RawText

from . import exports
from .commands import DEMO, run
from .samples import FIRMS, PEOPLE, initialized, read_records, triples
from .test_situations import five_steps, record

HOST = "en_core_web_sm"
SENTENCES = [each.text for each in read_records(DEMO / "dev.jsonl")]
SENTENCES = [text for text in SENTENCES if ". " not in text] + ["Zoë Müller was born in Málaga."]
STYLES = ["- {}\n", "* {}\r\n", "• {}\n", "{n}. {}\n", "({n}) {}\n", "  {n}) {}\n\n", "{}\n\n"]

needs_host = pytest.mark.skipif(not spacy.util.is_package(HOST), reason=f"needs {HOST}")


@pytest.fixture(scope="module")
def starter():
    nlp = spacy.load(HOST)
    nlp.add_pipe("relation_voter")
    return nlp


def plain(text):
    return " ".join(unicodedata.normalize("NFC", text).replace("\u00ad", "").split())


def extract(folder, texts):
    """For each text, the relations that `extract` finds, read off the text by their offsets."""
    (folder / "in.jsonl").write_text(exports.lines(*({"text": text} for text in texts)))
    run("relvote", "extract", HOST, folder / "in.jsonl", folder / "out.jsonl")
    found = []
    with (folder / "out.jsonl").open(newline="\n") as file:
        for text, each in zip(texts, map(json.loads, file), strict=True):
            assert each["text"] == text
            names = [plain(text[span["start"] : span["end"]]) for span in each["spans"]]
            found.append(
                [
                    (names[r["head"]], r["label"], names[r["tail"]], round(r["score"], 3))
                    for r in each["relations"]
                ]
            )
    return found


def disguise(text, rng):
    text = textwrap.fill(text, rng.randint(25, 70), subsequent_indent=rng.choice(["", "  "]))
    spaces = [" ", " ", " ", " ", "\u00a0", "  ", "\u2009"]
    text = "".join(rng.choice(spaces) if each == " " else each for each in text)
    text = text.replace("\n", rng.choice(["\n", "\r\n"])).replace(
        "er", rng.choice(["er", "e\u00adr"])
    )
    return unicodedata.normalize(rng.choice(["NFC", "NFD"]), text) + rng.choice(
        ["", "[3]", "\n", "²"]
    )


@needs_host
def test_wrapping_spacing_and_accents_do_not_change_what_extract_finds(tmp_path):
    rng = random.Random(0)
    texts = [" ".join(rng.sample(SENTENCES, rng.choice([1, 1, 4]))) for _ in range(150)]
    expected = extract(tmp_path, texts)
    assert sum(map(len, expected)) > 100
    assert extract(tmp_path, [disguise(text, rng) for text in texts]) == expected


@needs_host
def test_each_kind_of_typography_gives_the_relations_of_the_plain_form(tmp_path):
    forms = {
        "Nils Berg was born in\nOslo on a rainy day.": "Nils Berg was born in Oslo on a rainy day.",
        "Maria\u00a0Lopez works for Nokia.": "Maria Lopez works for Nokia.",
        "Zoe\u0308 Mu\u0308ller was born in Ma\u0301laga.": "Zoë Müller was born in Málaga.",
        "Paul Reed was born in Dublin.[4] He left.": "Paul Reed was born in Dublin. He left.",
    }
    found = extract(tmp_path, [*forms, *forms.values()])
    assert all(found[4:]) and found[:4] == found[4:]


@needs_host
@pytest.mark.parametrize("full_stops", [True, False])
def test_a_list_has_exactly_the_relations_of_its_items(tmp_path, full_stops):
    rng = random.Random(0)
    items = [text if full_stops else text.rstrip(".") for text in SENTENCES]
    alone = dict(zip(items, extract(tmp_path, items), strict=True))
    lists = [(style, rng.sample(items, n)) for style in [*STYLES, "{}\n"] for n in (2, 3, 7, 20)]
    texts = ["".join(s.format(item, n=n) for n, item in enumerate(each, 1)) for s, each in lists]
    assert extract(tmp_path, texts) == [
        [r for item in each for r in alone[item]] for _, each in lists
    ]


@needs_host
def test_given_the_same_entities_the_pipe_finds_the_same_relations(starter):
    rng = random.Random(1)
    for text in SENTENCES:
        doc = starter(text)
        other = starter.make_doc(textwrap.fill(text, rng.randint(20, 50), break_on_hyphens=False))
        other.ents = [other.char_span(e.start_char, e.end_char, e.label_) for e in doc.ents]
        other = starter(other, disable=["ner"])
        assert [
            (r.head.start_char, r.label, pytest.approx(r.score, abs=1e-4))
            for r in other._.relations
        ] == [(r.head.start_char, r.label, r.score) for r in doc._.relations]


@needs_host
def test_the_pipe_does_not_pair_across_items_or_headlines(starter):
    births = [("Mara Ionescu", "Berlin"), ("Paul Reed", "London"), ("Maria Lopez", "Madrid")]
    doc = starter.make_doc("".join(f"- {person}, born in {place}\n" for person, place in births))
    places = [
        (doc.text.index(name), name, t)
        for b in births
        for name, t in zip(b, ("PERSON", "GPE"), strict=True)
    ]
    doc.ents = [doc.char_span(start, start + len(name), label) for start, name, label in places]
    assert triples(starter(doc, disable=["ner"])) == [
        (person, "born_in", place) for person, place in births
    ]
    for gap in ("\n\n", "\n"):
        assert (
            triples(starter(f"New boss for Nokia{gap}Paul Reed has criticised the decision.")) == []
        )


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("Ada works for\nAcme in Oslo.", ["Ada works for Acme in Oslo."]),
        ("Ada\nLund works for Acme.", ["Ada Lund works for Acme."]),
        ("An Oslo-\nbased firm, aged\n45. It grew.", ["An Oslo-based firm, aged 45. It grew."]),
        ("He met Dr.\nLund and\nJ. Roth.", ["He met Dr. Lund and J. Roth."]),
        ("> Ada joined\n> the firm.", ["Ada joined the firm."]),
        ("# Staff\nAda joined.\n---\nBo left.", ["Staff", "Ada joined.", "Bo left."]),
        ("Staff:\na) Ada of\n   Acme\nb) Bo", ["Staff:", "Ada of Acme", "Bo"]),
        ("Ada\tborn in\tOslo\nBo\tborn in\tBern", ["Ada born in Oslo", "Bo born in Bern"]),
        (
            "Ada was born in Oslo\nBo was born in Bern.",
            ["Ada was born in Oslo", "Bo was born in Bern."],
        ),
        ("Ada, born in Oslo,\nBo, born in Bern", ["Ada, born in Oslo,", "Bo, born in Bern"]),
        (
            "Staff\nAda Lund runs Acme\nBo has left.",
            ["Staff", "Ada Lund runs Acme", "Bo has left."],
        ),
        ("Ada Lund married\nBo Roth in 1990", ["Ada Lund married Bo Roth in 1990"]),
        ("-Ada\n-Bo • Cy", ["Ada", "Bo", "Cy"]),
        (">Ada foun-\n>ded it.[1]:23 It grew.", ["Ada founded it. It grew."]),
        (
            "Hi Bo,\nAda Lund was born in Bergen.12 She left.",
            ["Hi Bo,", "Ada Lund was born in Bergen. She left."],
        ),
        ("# Ada was born in\n# Oslo.", ["Ada was born in Oslo."]),
        ("# Ada was born in\n  Oslo\n# Bo", ["Ada was born in Oslo", "Bo"]),
        ("# Ada runs Acme\n# Bo has left", ["Ada runs Acme", "Bo has left"]),
        ("Ada, born in Oslo | Bo, born in Bern", ["Ada, born in Oslo", "Bo, born in Bern"]),
        ("Ada | born in Oslo\nBo | born in Bern", ["Ada | born in Oslo", "Bo | born in Bern"]),
        ("Ada runs Acme now\nBo has left Cobalt", ["Ada runs Acme now", "Bo has left Cobalt"]),
        ("Name: Ada\nFirm: Acme", ["Name: Ada", "Firm: Acme"]),
        ("刘芳在星桥\n科技工作。", ["刘芳在星桥科技工作。"]),
        ("Oslo [2], of 9 km², has benzo[a]pyrene.[a]", ["Oslo, of 9 km², has benzo[a]pyrene."]),
    ],
)
def test_blocks(text, blocks):
    clean = clean_text(text, "en")
    assert [clean.text[start:end] for start, end, _ in clean.blocks] == blocks


PIECES = [
    "Ada",
    "Acme",
    "joined",
    "e\u0301",
    "\ufb01",
    "[1]",
    "- ",
    "1. ",
    ".",
    "|",
    "北",
    "\u0301",
    "#",
]
PIECES += [" ", " ", "\n", "\r\n", "\t", "\u00a0", "\u200b", "\u00ad", "\f", "-", ">", "\x1c", "• "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_comes_back_whole_with_its_entities_in_place(loaded, text):
    (doc,) = find_relations(loaded, find_arguments(loaded, [RawText(text)]))
    assert doc.text == loaded(text).text == text
    assert {plain(span.text.replace("\u200b", "")) for span in doc.ents} <= {"Ada", "Acme"}


@pytest.fixture(scope="module")
def loaded(raw_text_model):
    return spacy.load(raw_text_model)


def test_relations_that_cross_lines_are_learned_and_stop_at_paragraphs(tmp_path):
    forms = [
        record(
            f"Name: [P {person}]\n{field}: [O {firm}]", *([(0, "works_for", 1)] * (field == "Firm"))
        )
        for person in PEOPLE
        for firm in FIRMS
        for field in ("Firm", "Rival")
    ]
    nlp = five_steps(tmp_path, forms, base="blank:en", settings=("--training.max_steps", 60))
    doc = nlp.make_doc("Name: Ada\nFirm: Acme\n\nName: Chen\nRival: Cobalt")
    doc.ents = [
        Span(doc, t.i, t.i + 1, "P" if t.text in PEOPLE else "O")
        for t in doc
        if t.text in PEOPLE + FIRMS
    ]
    assert triples(nlp(doc)) == [("Ada", "works_for", "Acme")]


def test_a_model_whose_arguments_are_citations_reads_them(nlp):
    doc = nlp("Ada extends [7] here.")
    doc.ents = [Span(doc, 0, 1, "P"), Span(doc, 2, 5, "CITE")]
    doc._.relations = [Relation(*doc.ents, "extends")]
    pipe, _ = initialized(nlp, [doc])
    assert len(pipe.predict([doc]).candidates.pairs) == 1


def test_words_of_an_unspaced_language_train_a_pipeline_for_its_raw_text(tmp_path):
    rows = [
        {
            "tokens": [person, verb, *firm, "。"],
            "entities": [
                {"type": "PER", "start": 0, "end": 1},
                {"type": "ORG", "start": 2, "end": 4},
            ],
            "relations": [{"type": "任职", "head": 0, "tail": 1}] * (verb == "加入"),
        }
        for person in ("赵敏", "孙立军", "周海", "吴小燕")
        for verb in ("加入", "离开")
        for firm in (("东方", "电器"), ("长江", "航运"), ("华南", "制药"))
    ]
    nlp = five_steps(
        tmp_path,
        rows,
        base="blank:zh",
        options=["--with-ner"],
        settings=("--training.max_steps", 120),
    )
    assert triples(nlp("周海加入长江航运。")) == [("周海", "任职", "长江航运")]
