"""INCEpTION's layers as WebAnno TSV and as UIMA XMI, and its project archive."""

import io
import json
import zipfile
from xml.sax.saxutils import quoteattr

import pytest

from spacy_relvote import RelvoteError
from spacy_relvote.formats.readers import xmi as xmi_reader

from . import exports
from .test_exports import Conversion

TEXT = "😀 Edda runs Veltra in Umeå"
# In UTF-16 units.
EXTENTS = [(0, 2), (3, 7), (8, 12), (13, 19), (20, 22), (23, 27)]
TYPES = {1: {"value": "PER"}, 3: {"value": "ORG"}, 5: {"value": "LOC"}}
RUNS, IN = ("Edda", "runs", "Veltra"), ("Veltra", "in", "Umeå")


def tsv(*links, spans=TYPES):
    """The features of the relation from Edda to Veltra, and of that from Veltra to Umeå."""
    links = dict(zip((3, 5), links, strict=False))
    names = [[*{n: None for f in each.values() for n in f}] or ["x"] for each in (spans, links)]
    lines = [
        "#FORMAT=WebAnno TSV 3.3",
        f"#T_SP=custom.Name|{'|'.join(names[0])}",
        f"#T_RL=custom.Link|{'|'.join(names[1])}|BT_custom.Name\n\n",
        f"#Text={TEXT}",
    ]
    for n, (word, (start, end)) in enumerate(zip(TEXT.split(), EXTENTS, strict=True)):
        cells = [
            each[n].get(name, "*").replace("_", "\\_") if n in each else "_"
            for each, own in zip((spans, links), names, strict=True)
            for name in own
        ]
        pointer = f"1-{n - 1}" if n in links else "_"
        lines.append("\t".join([f"1-{n + 1}", f"{start}-{end}", word, *cells, pointer, ""]))
    return "\n".join(lines) + "\n"


def xmi(*links, spans=TYPES, more=""):
    def element(tag, id, token, features):
        (start, end), own = EXTENTS[token], (f"{k}={quoteattr(v)}" for k, v in features.items())
        return f'<c:{tag} xmi:id="{id}" sofa="99" begin="{start}" end="{end}" {" ".join(own)}/>'

    elements = [element("Name", n, n, features) for n, features in spans.items()]
    for n, features in zip((3, 5), links, strict=False):
        ends = {"Governor": str(n - 2), "Dependent": str(n)}
        elements.append(element("Link", 10 + n, n, ends | features))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" '
        'xmlns:cas="http:///uima/cas.ecore" xmlns:c="http:///custom.ecore" xmi:version="2.0">'
        f'<cas:NULL xmi:id="0"/>{"".join(elements)}{more}<cas:Sofa xmi:id="99" sofaNum="1" '
        f'sofaID="_InitialView" mimeType="text" sofaString="{TEXT}"/>'
        '<cas:View sofa="99" members="1 3 5 13 15 21 22 23"/></xmi:XMI>'
    )


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture(params=[tsv, xmi])
def export(request):
    return request.param


@pytest.fixture
def read(tmp_path, export):
    def read(*documents, **options):
        names = (f"{number}.{export.__name__}" for number in range(len(documents)))
        exports.write(tmp_path, dict(zip(names, documents, strict=True)))
        return Conversion(tmp_path, **options)

    return read


@pytest.mark.parametrize(
    "links",
    [
        [{"label": "runs"}, {"label": "in"}],
        [{"how_sure": "very", "rel_type": "runs"}, {"how_sure": "very", "rel_type": "in"}],
        [{"certainty": "high", "verb": "runs"}, {"comment": "check", "verb": "in"}],
        [{"job": "runs", "checked": "true"}, {"place": "in", "checked": "false"}],
    ],
)
def test_the_label_is_found_among_the_features(read, export, links):
    result = read(export(*links))
    assert result.relations == [RUNS, IN] and result.records[0].text == TEXT
    assert [span.label for span in result.records[0].spans] == ["PER", "ORG", "LOC"]
    unused = [v for each in links for v in each.values() if v not in ("runs", "in", "false")]
    assert result.ledger.totals()["other annotations"]["dropped"] == len(unused)


def test_features_that_could_each_be_the_label_take_a_flag_for_the_whole_corpus(read, export):
    documents = export({"mood": "calm"}), export({"mood": "calm", "verb": "runs"})
    with pytest.raises(RelvoteError, match="--fields label=mood or --fields label=verb"):
        read(*documents, skip_bad=True)
    assert read(*documents, fields=["label=Verb"]).relations == [RUNS]
    with pytest.raises(RelvoteError, match="features with values are mood, verb"):
        read(*documents, fields=["label=noun"])


@pytest.mark.parametrize("names", [("evidence_type", "verb"), ("value", "relation_type")])
def test_a_name_that_only_resembles_a_labels_settles_nothing(read, export, names):
    with pytest.raises(RelvoteError, match=f"--fields label={names[1]}"):
        read(export(dict(zip(names, ("seen", "runs"), strict=True))))


def test_links_to_a_knowledge_base_are_labels_and_ids(read, export):
    spans = {1: {"identifier": "http://kb.test/Q1", "value": "PER"}, 3: {"value": "ORG"}}
    result = read(export({"property": "http://kb.test/P2"}, spans=spans))
    assert result.relations == [("Edda", "http://kb.test/P2", "Veltra")]
    found = [(span.label, span.kb_id) for span in result.records[0].spans]
    assert found == [("PER", "http://kb.test/Q1"), ("ORG", None)]


def test_a_negated_relation_is_dropped(read, export):
    result = read(export({"value": "runs", "negated": "true"}, {"value": "in", "negated": "false"}))
    assert result.relations == [IN] and "negated" in result.reasons


def test_layers_without_features_are_named_for_themselves_and_syntax_is_not_read(tmp_path):
    token = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Name|\n#T_RL=custom.Runs|BT_custom.Name\n"
        f"#T_RL=custom.Does|BT_{token}\n"
        f"#T_RL=de.tudarmstadt.ukp.dkpro.core.api.syntax.type.Dependency|value|BT_{token}\n\n"
        "#Text=Edda runs Veltra\n1-1\t0-4\tEdda\t*\t_\t_\tnsubj\t1-2\n"
        "1-2\t5-9\truns\t_\t_\t1-1\t_\t_\n1-3\t10-16\tVeltra\t*\t1-1\t_\tobj\t1-2\n"
    )
    result = Conversion(exports.write(tmp_path, {"a.tsv": content}))
    assert result.relations == [("Edda", "Runs", "Veltra"), ("Edda", "Does", "runs")]
    assert "dependencies are not read" in result.reasons


@pytest.mark.parametrize("token", ["D:\\new", "D:\\\\new"])
def test_a_backslash_in_a_token_may_be_escaped_or_not(tmp_path, token):
    content = tsv({"value": "runs"}).replace("23-27\tUmeå", f"23-29\t{token}")
    result = Conversion(exports.write(tmp_path, {"a.tsv": content.replace("Umeå", "D:\\\\new")}))
    assert result.relations == [RUNS] and result.records[0].text.endswith(" in D:\\new")


def test_xmi_with_several_values_several_layers_and_a_dangling_end(tmp_path):
    more = (
        '<c:Link xmi:id="21" sofa="99" Governor="1" Dependent="5"><type>sees</type>'
        '<type>likes</type></c:Link><c:Link xmi:id="22" sofa="99" Governor="1" Dependent="77"/>'
        '<c:Mood xmi:id="23" sofa="99" begin="0" end="27" value="calm"/>'
    )
    result = Conversion(exports.write(tmp_path, {"a.xmi": xmi(more=more)}))
    assert result.relations == [("Edda", "sees", "Umeå"), ("Edda", "likes", "Umeå")]
    assert "does not have" in result.reasons and "layer Mood" in result.reasons
    other = xmi({"value": "runs"}).replace("Governor", "arg1").replace("Dependent", "arg2")
    path = exports.write(tmp_path, {"a.xmi": other})
    assert Conversion(path, fields=["head=arg1,tail=arg2"]).relations == [RUNS]


@pytest.mark.parametrize(
    ("doctype", "message"),
    [
        ('<!DOCTYPE x [<!ENTITY e "Edda">]>', "declares the XML entity 'e'"),
        ('<!DOCTYPE x [<!ENTITY e SYSTEM "name.txt">]>', "declares the XML entity 'e'"),
        ('<!DOCTYPE x SYSTEM "name.txt">', "names a DTD"),
        ("", "not well-formed"),
    ],
)
def test_xmi_resolves_no_entity(tmp_path, doctype, message):
    content = xmi({"value": "runs"}).replace("\n", doctype).replace("Edda", "&e;")
    with pytest.raises(RelvoteError, match=rf"a\.xmi: .*{message}"):
        Conversion(exports.write(tmp_path, {"a.xmi": content, "name.txt": "Edda"}))


def test_xmi_without_the_extra_names_it(tmp_path, monkeypatch):
    monkeypatch.setattr(xmi_reader, "find_spec", lambda name: None)
    with pytest.raises(RelvoteError, match=r"spacy-relvote\[uima\]"):
        Conversion(exports.write(tmp_path, {"a.xmi": xmi({"value": "runs"})}))


@pytest.mark.parametrize("is_unpacked", [False, True])
def test_a_project_gives_the_best_copy_of_each_document(tmp_path, export, is_unpacked):
    copies = {
        "curation/a.txt/CURATION_USER": ("curated", "CURATION_FINISHED"),
        "annotation/a.txt/kim": ("overruled", "FINISHED"),
        "annotation/a.txt/INITIAL_CAS": ("imported", None),
        "curation/b.txt/CURATION_USER": ("half_curated", "CURATION_IN_PROGRESS"),
        "annotation/b.txt/kim": ("finished", "FINISHED"),
        "annotation/b.txt/lou": ("half_done", "IN_PROGRESS"),
        "annotation/c.txt/kim": ("abandoned", "IGNORE"),
        "annotation/c.txt/lou": ("begun", "IN_PROGRESS"),
        "annotation/d.txt/INITIAL_CAS": ("imported", None),
    }
    files = {
        "source/a.txt": tsv({"value": "source"}),
        "source/e.jsonl": exports.lines(exports.NATIVE),
    }
    states = {"source_documents": [], "annotation_documents": []}
    for name, (label, state) in copies.items():
        folder, document, user = name.split("/")
        content = export({"value": label})
        if export is xmi:
            files[f"{name}.zip"] = zipped({f"{user}.xmi": content, "TypeSystem.xml": "<a/>"})
        else:
            files[f"{name}.tsv"] = content
        kind = "source_documents" if folder == "curation" else "annotation_documents"
        states[kind].append({"name": document, "user": user, "state": state})
    files["exportedproject.json"] = json.dumps(states)
    path = exports.write(tmp_path, files if is_unpacked else {"project.zip": zipped(files)})
    result = Conversion(tmp_path if is_unpacked else path)
    found = sorted((record.id, record.relations[0].label) for record in result.records)
    assert found == [("a.txt", "curated"), ("b.txt", "finished"), ("c.txt", "begun")]
    assert result.ledger.totals()["documents"]["dropped"] == 6
    assert "not marked as finished" in "".join(result.ledger.warnings)
