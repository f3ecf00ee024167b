"""What each tool's files hold, however they were saved."""

import json
import tarfile
import unicodedata
from functools import partial

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_relvote import RelvoteError, set_head, set_unjudged
from spacy_relvote.cli.convert import ReadOptions, read_entries
from spacy_relvote.formats.docs import make_docs
from spacy_relvote.formats.record import Record

from . import exports
from .exports import ANN, EXPECTED, FILES, TEXT, annotation, array, arrow, doccano, lines, task
from .samples import clause

BLANK = spacy.blank("en")


class Conversion:
    def __init__(self, *paths, **options):
        entries, reader, _ = read_entries(ReadOptions(paths, **options))
        self.records = [Record.model_validate_json(each.line) for each in entries]
        self.ledger = reader.ledger
        self.relations = [each for record in self.records for each in exports.relations(record)]
        self.reasons = " | ".join(" ".join(key) for key in self.ledger.entries)
        totals = self.ledger.totals()
        assert totals["documents"]["kept"] == len(self.records)
        assert totals["spans"]["kept"] == sum(len(record.spans) for record in self.records)
        assert totals["relations"]["kept"] + totals["facts"]["kept"] == len(self.relations)


@pytest.fixture
def read(tmp_path):
    def read(files, **options):
        files = files if isinstance(files, dict) else {"a.json": files}
        return Conversion(exports.write(tmp_path, files), **options)

    return read


SAVES = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "nfd": partial(unicodedata.normalize, "NFD"),
    "all": lambda text: "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("format", FILES)
def test_a_format_is_recognised_and_reads_the_same_however_it_was_saved(read, format):
    clean = read(FILES[format])
    assert (clean.relations, dict(clean.ledger.formats)) == (EXPECTED, {format: 1})
    assert not clean.ledger.entries
    for name, save in SAVES.items():
        (saved,) = read({file: save(text) for file, text in FILES[format].items()}).records
        assert (saved.text, saved.spans) == (clean.records[0].text, clean.records[0].spans), name
    spaced = {file: "\n" + text.replace("\n", "\n\n") for file, text in FILES[format].items()}
    assert read(spaced).relations == EXPECTED


@pytest.mark.parametrize("format", FILES)
def test_another_encoding_takes_a_byte_order_mark_or_the_option(read, format):
    def saved(encoding):
        return {name: text.encode(encoding) for name, text in FILES[format].items()}

    with pytest.raises(RelvoteError, match=r"a\.\w+, \w+ \d+: not UTF-8.*--encoding"):
        read(saved("cp1252"))
    assert read(saved("cp1252"), encoding="cp1252").relations == EXPECTED
    assert read(saved("utf-16")).relations == EXPECTED


def test_offsets_that_count_decomposed_accents_give_the_composed_text(read):
    text = unicodedata.normalize("NFD", TEXT)
    (record,) = read(lines(doccano(text, (6, 14), (22, 26)))).records
    assert (record.text, exports.relations(record)) == (TEXT, EXPECTED)


def test_dygie_flat_nested_and_repeated(read):
    record = {
        "sentence": ["Oslo", "Bank", "-LRB-", "OB", "-RRB-"],
        "ner": [[0, 1, "ORG", "extra"], [0, 0, "GPE"]],
        "relations": [[0, 1, 0, 0, "in", True, 0.5], [0, 1, 0, 0, "in"], [3, 3, 0, 1, "is"]],
    }
    result = read(lines(record))
    assert result.records[0].text == "Oslo Bank ( OB )"
    assert result.relations == [("Oslo Bank", "in", "Oslo"), ("OB", "is", "Oslo Bank")]
    assert "repeats another" in result.reasons and "has no type" in result.reasons


def test_tacred_object_first_and_no_relation(read):
    turned = {"subj_start": 4, "subj_end": 4, "obj_start": 1, "obj_end": 2, "relation": "org:has"}
    pairs = [exports.TACRED | changes for changes in (turned, {"relation": "no_relation"})]
    result = read(array(*pairs))
    assert result.relations == [("Acme", "org:has", "Zoë Ray")]
    assert len(result.records[1].spans) == 2 and result.ledger.kept["unrelated pairs"] == 1


def test_opennre_with_character_offsets(read):
    record = {"text": TEXT, "h": {"pos": [5, 12]}, "t": {"pos": [20, 24]}, "relation": "works_for"}
    assert read(lines(record, record | {"relation": "NA"})).relations == EXPECTED


def test_docred_keeps_its_clusters_and_the_facts_across_sentences(read):
    def mentions(*places):
        return [{"sent_id": n, "pos": [i, i + 1], "type": "X"} for n, i in places]

    document = {
        "sents": [["Ada", "said", "she", "runs", "Acme"], ["Ada", "likes", "it"], ["Oslo"]],
        "vertexSet": [mentions((0, 0), (0, 2), (1, 0)), mentions((0, 4), (1, 2)), mentions((2, 0))],
        "labels": [
            {"h": 0, "t": 1, "r": "runs", "evidence": [0]},
            {"h": 0, "t": 1, "r": "works_for", "evidence": [0]},
            {"h": 1, "t": 2, "r": "in", "evidence": [0, 2]},
        ],
    }
    result = read(array(document))
    (record,) = result.records
    assert [each.mentions for each in record.entities] == [[0, 1, 2], [3, 4], [5]]
    facts = [(each.head, each.label, each.tail) for each in record.facts]
    assert facts == [(0, "runs", 1), (0, "works_for", 1), (1, "in", 2)]
    assert "a fact's sentences" in result.reasons


def test_brat_events_equivalences_fragments_and_notes(read):
    text = "Let the red\ndye and salt cool fast"
    ann = (
        "T1\tAction 0 3;25 29\tLet cool\n"
        "E1\tAction:T1 Acts-on:T2 Acts-on2:T3 \n"
        "T2\tReagent 8 15\tred\ndye\n"
        "T3\tReagent 20 24\tsalt\n"
        "T4\tModifier 30 34\tfast\n"
        "T5\tReagent 12 15;16 19\tdye and\n"
        "R1\tMod-Link Arg1:E1 Arg2:T4\t\n"
        "R2\tMod-Link Arg1:E9 Arg2:T4\n"
        "*\tAlias T2 T3 T5\n"
        "#1\tAnnotatorNotes T2\tsee\tbelow\nand more\nA1\tNegated E1\nN1\tReference T3 W:1\tsalt\n"
    )
    result = read({"a.txt": text, "a.ann": ann})
    action = text[:29]
    assert result.relations == [
        *((action, "Acts-on", "red\ndye"), (action, "Acts-on", "salt")),
        (action, "Mod-Link", "fast"),
        *(("red\ndye", "Alias", "salt"), ("red\ndye", "Alias", "dye and")),
        ("salt", "Alias", "dye and"),
    ]
    assert [each.symmetric for each in result.records[0].relations] == [False] * 3 + [True] * 3
    assert result.ledger.totals()["spans"]["repaired"] == 1
    assert "does not have" in result.reasons


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_brat_offsets_that_count_crlf_and_a_byte_order_mark(read, line_end, mark):
    ann = ANN.replace("5 12", "7 14").replace("20 24", "22 26")
    (record,) = read({"a.ann": ann, "a.txt": mark + TEXT.replace("\n", line_end)}).records
    assert (record.text, exports.relations(record)) == (TEXT, EXPECTED)


def test_brat_with_another_text_or_none_says_so(read, tmp_path):
    with pytest.raises(RelvoteError, match=r"a\.txt and a\.ann in one folder"):
        read({"a.ann": ANN})
    with pytest.raises(RelvoteError, match="not what the file quotes"):
        read({"a.ann": ANN, "a.txt": "Quite another text, which is long enough."})
    with pytest.raises(RelvoteError, match=r"a\.ann, line 2: expected a type and offsets"):
        read({"a.ann": ANN.replace("20 24", "20"), "a.txt": TEXT})


def test_prodigy_answers_versions_and_last_tokens(read):
    by_token = {**exports.PRODIGY, "relations": [{"head": 3, "child": 4, "label": "did"}]}
    reviewed = {**exports.PRODIGY, "versions": [exports.PRODIGY] * 2}
    refused = [{**exports.PRODIGY, "answer": answer} for answer in ("reject", "ignore")]
    result = read(lines(reviewed, *refused, by_token))
    assert result.relations == [*EXPECTED, ("Zoë Ray", "did", "joined")]
    assert [span.label for span in result.records[1].spans] == ["PERSON", "ORG", "ENTITY"]
    assert result.ledger.totals()["relations"] == {
        "read": 4,
        "kept": 2,
        "repaired": 0,
        "dropped": 2,
    }


def test_label_studio_directions_and_labels(read):
    arrows = [
        arrow("f", "p", direction="left", labels=["works_for", "owns"]),
        arrow(direction="bi", labels=["near"]),
        arrow(direction="bi", labels=["owns"]),
        arrow(labels=[]),
    ]
    (record,) = read(array(task(annotation(*arrows)))).records
    found = [(each.head, each.label, each.symmetric) for each in record.relations]
    assert found == [(0, "works_for", 0), (0, "owns", 0), (0, "near", 1), (1, "owns", 0)]
    assert record.unjudged.pairs == [(0, 1)]


def test_label_studio_keeps_only_gold(read):
    wrong = annotation(arrow(labels=["wrong"]))
    tasks = [
        task(annotation(arrow()), wrong | {"was_cancelled": True}, drafts=[wrong]),
        task(predictions=[wrong]),
        task(wrong, annotation(arrow(), ground_truth=True)),
    ]
    result = read(array(*tasks))
    assert result.relations == EXPECTED * 2
    assert result.ledger.totals()["documents"]["dropped"] == 3


def test_where_no_relation_has_a_label_all_get_one(read):
    result = read(array(task(annotation(arrow(labels=None)))))
    assert result.relations == [("Zoë Ray", "related", "Acme")]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (array({"text": TEXT, "annotation_id": 1, "label": [exports.PERSON]}), "JSON-MIN"),
        (array(task(annotation())), "export as JSON"),
        (lines({"text": TEXT, "label": [[5, 12, "PERSON"]]}), r"JSONL\(relation\)"),
        (lines(doccano() | {"relations": []}), r"JSONL\(relation\)"),
        (lines(exports.PRODIGY | {"relations": []}), "rel.manual"),
    ],
)
def test_an_export_without_relations_names_the_option(read, content, option):
    with pytest.raises(RelvoteError, match=f"no relations.*{option}"):
        read(content)


@pytest.mark.parametrize(
    ("opening", "shift"), [("😀😀 ", 5), ("😀😀 ", 3), ("a\r\nb\r\n", 4), ("a\r\nb\r\n", 6)]
)
def test_doccano_offsets_after_emoji_and_crlf(read, opening, shift):
    record = doccano(opening + TEXT, (5 + shift, 12 + shift), (20 + shift, 24 + shift))
    assert read(lines(record)).relations == EXPECTED


def test_doccano_settles_a_doubtful_document_by_the_rest_of_its_file(read):
    doubtful = doccano("😀张三在华为工作", (2, 4), (5, 7))
    assert read(lines(doubtful)).relations == [("张三", "works_for", "华为")]
    in_characters = doccano("😀 " + TEXT, (7, 14), (22, 26))
    assert read(lines(doubtful, in_characters)).relations[0] == ("三在", "works_for", "为工")


def test_doccano_spans_with_spaces_or_inside_a_word(read):
    result = read(lines(doccano(TEXT, (4, 13), (20, 23))))
    (doc,) = make_docs(result.records, BLANK)
    assert [span.text for span in doc.ents] == ["Zoë Ray", "Acm"]
    assert "trimmed" in result.reasons


def test_webanno_stacked_values_emoji_and_parts_of_tokens(read):
    rows = (
        "#Text=😀 a|b 😀Oslo-Bank\n"
        "1-1\t0-2\t😀\t_\t_\t_\t_\t_\n"
        "1-2\t3-6\ta\\|b\t*[1]|*[2]\tX\\|Y[1]|Z[2]\t_\t_\t_\n"
        "1-3\t7-18\t😀Oslo-Bank\t_\t_\t_\t_\t_\n"
        "1-3.1\t9-13\tOslo\t*\tGPE\ttrue|false|true\tin|near|*\t1-2[1_0]|1-2[2_0]|1-2[2_0]\n"
    )
    (record,) = read({"a.tsv": exports.WEBANNO_HEADER + rows}).records
    assert exports.relations(record) == [("a|b", "in", "Oslo"), ("a|b", "near", "Oslo")]
    assert [record.spans[each.head].label for each in record.relations] == ["X|Y", "Z"]
    assert record.unjudged.pairs == [(1, 2)]


def test_docbin_ours_and_the_tutorials(read):
    ours, theirs = clause(BLANK.vocab), clause(BLANK.vocab, "Boris")
    set_head(ours.ents[0], ours[0])
    set_unjudged(ours, labels=["owns"])
    scores = {(0, 4): {"Binds": 1.0, "Regulates": 0.0}, (4, 0): {"Binds": 0.0}, (0, 0): {}}
    theirs.user_data = {("._.", "rel", None, None): scores}
    result = read({"a.spacy": DocBin(docs=[ours, theirs], store_user_data=True).to_bytes()})
    assert result.relations == [("Ada", "works_for", "Acme"), ("Boris", "Binds", "Acme")]
    first = result.records[0]
    assert (first.spans[0].head, first.unjudged.labels, len(first.tokens)) == ((0, 3), ["owns"], 6)
    with pytest.raises(RelvoteError, match="store_user_data=True"):
        read({"a.spacy": DocBin(docs=[ours]).to_bytes()})


@pytest.mark.parametrize("format", FILES)
@settings(max_examples=60)
@given(data=st.data())
def test_a_mutated_file_gives_docs_or_a_clear_error(tmp_path_factory, format, data):
    folder, files = tmp_path_factory.mktemp(format), dict(FILES[format])
    name = data.draw(st.sampled_from(sorted(files)))
    pieces = ["", "0", "-1", "9" * 30, "null", "[]", "{}", '"', "\\", "\\ud800", "😀", "\t", "\n"]
    text = files[name]
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        end = start + data.draw(st.sampled_from([0, 1, 1, 2, 9, 1000]))
        text = text[:start] + data.draw(st.sampled_from(pieces)) + text[end:]
    try:
        records = Conversion(exports.write(folder, files | {name: text})).records
    except RelvoteError as error:
        assert str(folder) in str(error)
    else:
        assert [doc.text for doc in make_docs(records, BLANK)] == [each.text for each in records]


@pytest.mark.parametrize(
    "format", sorted(FILES.keys() - {"brat", "conllu", "pubtator", "semeval", "webanno"})
)
def test_a_value_of_any_other_type_gives_docs_or_a_clear_error(read, format):
    def variants(value):
        yield from (value, None, -1, 10**30, "", "\ud800", [], [[]], {})
        if isinstance(value, dict):
            yield from ({**value, key: each} for key in value for each in variants(value[key]))
        elif isinstance(value, list) and value:
            yield from ([*value[:-1], each] for each in variants(value[-1]))

    (content,) = FILES[format].values()
    n_read = 0
    for variant in variants(json.loads(content)):
        try:
            n_read += len(list(make_docs(read(json.dumps(variant), format=format).records, BLANK)))
        except RelvoteError as error:
            assert "a.json" in str(error)
    assert n_read


def count_labelled(path):
    """The relations of a sample, counted without the readers."""
    text = path.read_text()
    if path.suffix == ".ann":
        bodies = [(line[0], len(line.split())) for line in text.split("\n") if line.strip()]
        per_kind = {"R": lambda n: 1, "E": lambda n: n - 2, "*": lambda n: (n - 2) * (n - 3) // 2}
        return sum(per_kind[kind](n) for kind, n in bodies if kind in per_kind)
    if path.suffix == ".tsv":
        return 2 if "Stacked" in path.name else 1
    items = json.loads(text) if text[0] == "[" else map(json.loads, text.strip().split("\n"))
    return sum(
        len(item.get("relations", ()))
        + (item.get("relation", "Other") != "Other")
        + sum(len(r.get("labels", ())) for a in item.get("annotations", ()) for r in a["result"])
        for item in items
    )


def test_every_real_export_arrives(corpora):
    samples = [
        p for p in corpora.parent.glob("exports/*/*/*") if not p.with_suffix(".ann").exists()
    ]
    samples += corpora.parent.glob("exports/*/*/*.ann")
    assert len(samples) >= 20
    for path in samples:
        result = Conversion(path)
        assert path.parts[-3].startswith(*result.ledger.formats)
        assert 0.98 <= len(result.relations) / count_labelled(path) <= 1, path


def test_real_corpora_of_documents_arrive(corpora, tmp_path):
    assert len(Conversion(corpora / "scierc" / "test.json").relations) == 974
    archive = corpora / "wlp" / "wlp-brat.tar.gz"
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, [m for m in tar if m.name.startswith("dev")], filter="data")
    unpacked = Conversion(tmp_path)
    assert len(unpacked.relations) == 4287 + 4872
    assert unpacked.records == Conversion(archive, member="dev").records

    path = corpora / "redocred" / "dev_revised.json"
    documents = json.loads(path.read_text())
    for document, record in zip(documents, Conversion(path).records, strict=True):
        facts = {(each["h"], each["r"], each["t"]) for each in document["labels"]}
        assert {(each.head, each.label, each.tail) for each in record.facts} == facts
