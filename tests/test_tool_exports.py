"""Exports of doccano, Label Studio, Prodigy, UBIAI and flair that can be read in several ways."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relvote import RelvoteError

from . import exports
from .exports import EXPECTED, TEXT, annotation, array, arrow, doccano, lines, region, task
from .test_exports import Conversion


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.json", **options):
        return Conversion(exports.write(tmp_path, {name: content}), **options)

    return read


def types(result):
    return [span.label for span in result.records[0].spans]


@pytest.mark.parametrize("comments", [{"Comments": []}, {}])
def test_doccano_members_untouched_copies_are_no_negatives(tmp_path, comments):
    def example(id, text, is_annotated=False):
        parts = {key: doccano()[key] * is_annotated for key in ("entities", "relations")}
        return {"id": id, "text": text, **parts, **comments}

    texts = [TEXT, TEXT + " Twice.", "Nobody is here."]
    files = {
        f"{member}.jsonl": lines(*(example(n, text, n == own) for n, text in enumerate(texts)))
        for member, own in (("admin", None), ("kim", 0), ("lou", 1))
    }
    exports.write(tmp_path, files)
    for paths in ([tmp_path], [tmp_path / name for name in files]):
        result = Conversion(*paths)
        assert sorted(record.id for record in result.records) == [0, 1, 2]
        assert result.relations == EXPECTED * 2
        assert result.ledger.totals()["documents"]["dropped"] == 6


@pytest.mark.parametrize(
    "extra", [{"spans": [{"start": 0, "end": 4}]}, {"tokens": ["Café"]}, {"_input_hash": 7}]
)
def test_doccano_with_metadata_named_like_another_formats_fields(read, extra):
    result = read(lines(doccano() | extra))
    assert (result.relations, [*result.ledger.formats]) == (EXPECTED, ["doccano"])


@settings(max_examples=30)
@given(data=st.data())
def test_doccano_gives_back_nested_spans_after_emoji(tmp_path_factory, data):
    words = data.draw(
        st.lists(st.sampled_from(["😀", "Zoë", "a😀b", "Oslo"]), min_size=2, max_size=6)
    )
    edges, labels = st.integers(0, len(words) - 1), st.sampled_from(["a b", "位于", "😀"])
    extents = st.tuples(edges, edges).map(lambda ends: (min(ends), max(ends) + 1))
    spans = data.draw(st.lists(st.tuples(extents, labels), min_size=2, max_size=4, unique=True))
    pairs = st.permutations(range(len(spans))).map(lambda order: tuple(order[:2]))
    links = data.draw(st.lists(st.tuples(pairs, labels), min_size=1, max_size=4, unique=True))

    def units(n_words):
        return len("".join(f"{word} " for word in words[:n_words]).encode("utf-16-le")) // 2

    entities = [
        {"id": id, "label": label, "start_offset": units(start), "end_offset": units(end) - 1}
        for id, ((start, end), label) in enumerate(spans)
    ]
    relations = [{"from_id": a, "to_id": b, "type": label} for (a, b), label in links]
    example = {"text": " ".join(words), "entities": entities, "relations": relations}
    result = Conversion(exports.write(tmp_path_factory.mktemp("a"), {"a.jsonl": lines(example)}))
    names = [" ".join(words[start:end]) for (start, end), _ in spans]
    assert result.relations == [(names[a], label, names[b]) for (a, b), label in links]
    assert types(result) == [label for _, label in spans]


def test_an_unusable_annotation_spoils_only_itself(read):
    example = doccano()
    example["relations"][0]["to_id"] = 71.0
    example["entities"].append({"id": 5, "start_offset": None, "label": "X"})
    example["relations"] += [{"from_id": "0", "to_id": 5.0, "type": "a"}, {"type": "b"}]
    spans = [*exports.PRODIGY["spans"], {"label": "X"}]
    broken = annotation(
        arrow(), {"type": "labels", "value": {"labels": ["X"]}}, {"type": "relation"}
    )
    for content in (lines(example), lines(exports.PRODIGY | {"spans": spans}), array(task(broken))):
        result = read(content)
        assert result.relations == EXPECTED and result.ledger.totals()["spans"]["dropped"] == 1


def test_ubiai_does_not_choose_between_entities_that_start_together(read):
    tokens = [
        {"start": start, "end": end, "token_start": first, "entityLabel": "X"}
        for start, end, first in ((0, 4, 0), (5, 12, 2), (20, 24, 5), (20, 25, 5))
    ]
    relations = [{"head": 2, "child": child, "relationLabel": "at"} for child in (0, 5)]
    result = read(array({"document": TEXT, "tokens": tokens, "relations": relations}))
    assert result.relations == [("Zoë Ray", "at", "Café")] and "several spans" in result.reasons


@pytest.mark.parametrize(
    "address", ["/data/upload/2/notes of a meeting.txt", "s3://b/k" + "e" * 30]
)
def test_label_studio_with_an_address_for_a_text(read, address):
    with pytest.raises(RelvoteError, match=r"record 1: .* address, .* and not the text"):
        read(array(task(annotation(arrow()), data={"text": address})))


def results(kind, *values):
    regions = [
        {"id": id, "type": kind, "from_name": "ner", "to_name": "text", "value": value}
        for id, value in zip("pf", values, strict=True)
    ]
    return {"result": [*regions, arrow()]}


def test_label_studio_taxonomy_and_results_that_are_no_spans(read):
    paths = [["Agent", "PERSON"]], [["Agent", "Group", "ORG"]]
    values = exports.PERSON | {"taxonomy": paths[0]}, exports.FIRM | {"taxonomy": paths[1]}
    made = results("taxonomy", *values)
    made["result"][:0] = [
        {
            "id": "p",
            "type": "choices",
            "from_name": "sure",
            "value": values[0] | {"choices": ["y"]},
        },
        {"id": "q", "type": "taxonomy", "from_name": "topic", "value": {"taxonomy": [["Work"]]}},
    ]
    result = read(array(task(made, data={"text": TEXT})))
    assert (result.relations, types(result)) == (EXPECTED, ["PERSON", "ORG"])
    assert "attribute sure" in result.reasons and "attribute topic" in result.reasons


@pytest.mark.parametrize("has_global_offsets", [True, False])
def test_label_studio_hypertext(read, has_global_offsets):
    html = "<h1>R&amp;D 😀</h1><p>New:<br><b>Zoë</b> Ray joined Acme.</p><script>x()</script>"
    values = [
        {"start": start, "startOffset": a, "end": end, "endOffset": b, "hypertextlabels": ["X"]}
        | ({"globalOffsets": {"start": first, "end": last}} if has_global_offsets else {})
        for start, a, end, b, first, last in (
            ("/p[1]/b[1]/text()[1]", 0, "/p[1]/text()[2]", 4, 10, 17),
            ("/p[1]/text()[2]", 12, "/p[1]/text()[2]", 16, 25, 29),
        )
    ]
    empty = task({"result": []}, data={"page": "<p>Nobody</p>"})
    result = read(array(empty, task(results("hypertextlabels", *values), data={"page": html})))
    assert [each.text for each in result.records] == [
        "Nobody",
        "R&D 😀\nNew:\nZoë Ray joined Acme.",
    ]
    assert result.relations == EXPECTED


def test_label_studio_paragraphs(read):
    values = [
        {"start": n, "end": n, "startOffset": 3, "endOffset": end, "paragraphlabels": ["X"]}
        for n, end in (("0", 10), ("1", 7))
    ]
    turns = [{"author": "A", "text": "Is Zoë Ray in?"}, {"author": "B", "text": "At Acme."}]
    assert (
        read(array(task(results("paragraphlabels", *values), data={"t": turns}))).relations
        == EXPECTED
    )


def test_label_studio_finds_the_text_by_evidence_or_asks(read):
    empty = task({"result": []}, data={"title": "A long title", "review": "Nobody"})
    assert read(array(empty, task(annotation(arrow())))).records[0].text == "Nobody"
    unquoted = results("labels", exports.PERSON, exports.FIRM)
    with pytest.raises(RelvoteError, match="--fields text=title or --fields text=review"):
        read(array(task(unquoted)))
    assert read(array(task(unquoted)), fields=["text=Review"]).relations == EXPECTED


def test_label_studio_with_regions_in_two_texts_and_an_empty_second_annotation(read):
    in_title = region("t", 2, 7, "X", text="A title") | {"to_name": "heading"}
    result = read(array(task(annotation(arrow(), in_title, arrow("p", "t")), {"result": []})))
    assert [record.text[:7] for record in result.records] == [TEXT[:7], "A title"]
    assert result.relations == EXPECTED
    assert "two of the task's texts" in result.reasons and "empty copy" in result.reasons


def conllu(relations, tags="B-PER I-PER O B-ORG O", header="id form ner"):
    words = ["Zoë", "Ray", "joined", "Acme", "."]
    rows = "".join(f"{n + 1}\t{words[n]}\t{tag}\n" for n, tag in enumerate(tags.split()))
    comments = f"# text = Zoë Ray joined Acme.\n# sentence_id = s1\n# relations = {relations}\n"
    return f"# global.columns = {header}\n{comments}{rows}\n"


@pytest.mark.parametrize("tags", ["B-PER I-PER O B-ORG O", "B-PER E-PER O S-ORG O"])
def test_conllu_plus_counts_from_one_and_includes_the_end(read, tags):
    result = read(
        conllu("1;2;4;4;works_for|4;4;3;3;did|1;2;x|4;4;1;2;no_relation", tags), "a.conllu"
    )
    assert result.relations == [*EXPECTED, ("Acme", "did", "joined")]
    assert (result.records[0].id, result.records[0].text) == ("s1", "Zoë Ray joined Acme.")
    assert types(result) == ["PER", "ORG", "ENTITY"] and "four numbers" in result.reasons


@pytest.mark.parametrize(
    "relation", ["0;2;3;4;works_for", "1;3;4;5;works_for", "4;4;1;2;works_for(e2,e1)"]
)
def test_conllu_plus_follows_its_tags_and_semevals_directions(read, relation):
    assert read(conllu(relation), "a.conllu").relations == EXPECTED


def test_conllu_plus_with_other_columns_or_a_broken_sentence(read):
    content = conllu("1;2;4;4;works_for", header="ID FORM MINE")
    with pytest.raises(RelvoteError, match="--fields type=NAME"):
        read(content, "a.conllu")
    assert types(read(content, "a.conllu", fields=["type=mine"])) == ["PER", "ORG"]
    content = conllu("1;2;4;4;works_for") * 2
    with pytest.raises(RelvoteError, match=r"line 1: each token needs a row.*--skip-bad"):
        read(broken := content.replace("\tO", "", 1), "a.conllu")
    assert read(broken, "a.conllu", skip_bad=True).relations == EXPECTED
