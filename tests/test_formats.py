import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_relvote import RelvoteError, get_head, get_unjudged
from spacy_relvote.annotation.arguments import get_arguments
from spacy_relvote.formats.docs import make_docs
from spacy_relvote.formats.record import Record
from spacy_relvote.io.outputs import write_files

from .samples import read_records, triples

BLANK = spacy.blank("en")

NATIVE = {
    "text": "Zoë works for Acme.",
    "spans": [{"start": 0, "end": 3, "label": "PERSON"}, {"start": 14, "end": 18, "label": "ORG"}],
    "relations": [{"head": 0, "tail": 1, "label": "works_for"}],
}
SPERT = {
    "tokens": ["Zoë", "works", "for", "Acme", "."],
    "entities": [{"type": "P", "start": 0, "end": 1}, {"type": "O", "start": 3, "end": 4}],
    "relations": [{"type": "works_for", "head": 0, "tail": 1}],
}
SEMEVAL = '7\t"<e2>Zoë</e2> works for <e1> Acme </e1>."\nworks_for(e2,e1)\nComment: none\n\n'
CLEAN = [json.dumps(NATIVE, ensure_ascii=False) + "\n", json.dumps([SPERT], indent=1), SEMEVAL]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "corpus.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(make_docs(read_records(path, **options), BLANK))

    return read


@pytest.mark.parametrize("content", CLEAN, ids=["jsonl", "spert", "semeval"])
@pytest.mark.parametrize(
    "save",
    [
        str,
        str.strip,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n \n" + text.replace("\n", "\n\n"),
    ],
)
def test_each_format_is_recognised_however_it_was_saved(read, content, save):
    (doc,) = read(save(content))
    assert triples(doc) == [("Zoë", "works_for", "Acme")]
    assert len(doc.ents) == 2


def test_semeval_negatives_and_tags_that_touch_words(read):
    text = (
        '1 "Two <e1>dove</e1>s<e2>moles</e2>. More."\nOther\n2 "<e1>a</e1> <e2>b</e2>"\nno_relation'
    )
    first, second = read(text)
    assert [token.text for token in first] == ["Two", "dove", "s", "moles", ".", "More", "."]
    assert len(list(first.sents)) == 1
    assert first._.relations == second._.relations == ()


def test_every_native_field_reaches_the_doc_and_survives_writing(read):
    record = {
        "version": 1,
        "id": "d1",
        "text": "Bank of Oslo-Nord grew. Ada\u2028left.",
        "spans": [
            {"start": 0, "end": 17, "label": "ORG", "head": [0, 4], "id": "T1", "kb_id": "Q1"},
            {"start": 8, "end": 17, "label": "GPE", "text": "Oslo-Nord"},
            {"start": 24, "end": 27, "label": "PERSON"},
        ],
        "relations": [{"head": 0, "tail": 1, "label": "near", "symmetric": True, "id": 5}],
        "unjudged": {"pairs": [[0, 2]], "labels": ["owns"]},
        "tokens": [[0, 4], [5, 7], [8, 17], [18, 23], [24, 27], [28, 33]],
        "sentences": [[0, 23], [24, 33]],
        "meta": {"source": ["x", 1]},
    }
    written = Record(**record).to_line()
    assert json.loads(written) == record
    (doc,) = read(written)
    assert [token.text for token in doc][2:4] == ["Oslo-Nord", "grew."]
    assert [sentence.start_char for sentence in doc.sents] == [0, 24]
    bank, place, ada = get_arguments(doc, None)
    (relation,) = doc._.relations
    assert (relation.head, relation.tail, relation.symmetric, relation.id) == (
        bank,
        place,
        True,
        "5",
    )
    assert (bank.id_, bank.kb_id_, get_head(bank).text) == ("T1", "Q1", "Bank")
    assert get_unjudged(doc) == (((bank, ada),), {"owns"})
    stamp = doc.user_data["relvote"]
    assert (stamp["version"], stamp["id"], stamp["meta"]) == (1, "d1", record["meta"])


@given(st.text("ab .\n\t\0😀é", min_size=1, max_size=20), st.data())
def test_any_offsets_give_exactly_those_characters(text, data):
    extents = [(a, b) for b in range(len(text) + 1) for a in range(b) if text[a:b].strip()]
    chosen = data.draw(st.lists(st.sampled_from(extents), max_size=3)) if extents else []
    record = Record(text=text, spans=[{"start": a, "end": b} for a, b in chosen], relations=[])
    (doc,) = make_docs([record], BLANK)
    assert doc.text == text
    assert {span.text for span in get_arguments(doc, None)} == {
        text[a:b].strip() for a, b in chosen
    }


def second_line(**changes):
    record = {key: value for key, value in {**NATIVE, **changes}.items() if value is not None}
    return CLEAN[0] + json.dumps(record)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN[0] + '{"text": "cut', "line 2: Invalid JSON"),
        (CLEAN[0] + "[1]", "line 2: "),
        (second_line(relations=None), r"line 2: 'relations'.*write \[\]"),
        (second_line(spans=[{"start": "x", "end": 3}]), r"line 2: 'spans\[0\].start'"),
        (second_line(tokens=[[0, 3]]), "line 2: 'tokens' leave out"),
        (second_line(sentences=[[0, 10], [4, 19]]), "line 2: 'sentences' must be in order"),
        (second_line(id=10**30), "line 2: 'id'"),
        (second_line(version=3), "line 2: .*Upgrade"),
        (json.dumps([SPERT, {**SPERT, "tokens": 3}]), "record 2: it has no text"),
        (json.dumps([SPERT])[:-1], "record 2: the file ends inside its array"),
        (SEMEVAL + '8\t"<e1>a</e1> b"\nOther', "line 5: .*<e2>"),
        (SEMEVAL + '8\t"<e1>a</e1> <e2>b</e2>"', "line 5: no label.*TEST_FILE_FULL"),
        (SEMEVAL.replace("(e2,e1)", "(e2,e2)"), "line 1: the label"),
        (SEMEVAL.encode("latin-1"), "line 1: not UTF-8.*--encoding"),
        ("name,label\n", "not in a format"),
        (" \n", "is empty"),
    ],
)
def test_a_fault_is_reported_with_its_place(read, content, message):
    with pytest.raises(RelvoteError, match=message) as error:
        read(content)
    assert "corpus.txt" in str(error.value)


def test_a_failed_write_replaces_nothing(tmp_path):
    old = tmp_path / "train.spacy"
    old.write_bytes(b"old")
    (tmp_path / "folder.spacy").mkdir()
    for impossible in (old / "dev.spacy", tmp_path / "folder.spacy"):
        with pytest.raises((OSError, RelvoteError)):
            write_files({old: b"new", impossible: b"new"})
    assert old.read_bytes() == b"old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder.spacy", "train.spacy"]


@pytest.mark.parametrize(
    ("file", "member", "counts"),
    [
        ("semeval/SemEval2010_task8_all_data.zip", "TRAIN_FILE.TXT", (8000, 16000, 6590)),
        ("semeval/SemEval2010_task8_all_data.zip", "TEST_FILE_FULL.TXT", (2717, 5434, 2263)),
        ("conll04/conll04_train.json", None, (922, 3377, 1283)),
    ],
)
def test_real_corpora_arrive_whole(corpora, file, member, counts):
    docs = list(make_docs(read_records(corpora / file, member=member), BLANK))
    n_spans, n_relations = sum(len(d.ents) for d in docs), sum(len(d._.relations) for d in docs)
    assert (len(docs), n_spans, n_relations) == counts
