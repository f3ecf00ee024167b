"""The ACE 2005 reader, and the choice of documents for a split."""

import hashlib
import json

import pytest
import spacy

from spacy_relvote import RelvoteError, get_head
from spacy_relvote.annotation.arguments import get_arguments
from spacy_relvote.formats.docs import make_docs

from .ace_samples import annotation, entity, relation, write_document
from .commands import fail, run
from .samples import read_records, triples

BLANK = spacy.blank("en")

# The offsets are counted here, and not by the helper that writes the other documents.
SGM = (
    "<DOC>\r\n<DOCID>X.1</DOCID>\r\n<POST\r\nby='a'>Q & A: Zoë\r\n"
    "Ray runs B&AMP;Q and the pro-Oslo R&amp;D lab.</POST></DOC>"
)
APF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file><document DOCID="X.1">
<entity ID="E1" TYPE="PER"><entity_mention ID="E1-1" TYPE="NAM">
  <extent><charseq START="14" END="21">Zoë
Ray</charseq></extent>
  <head><charseq START="14" END="21">Zoë Ray</charseq></head>
</entity_mention></entity>
<entity ID="E2" TYPE="ORG"><entity_mention ID="E2-1" TYPE="NAM">
  <extent><charseq START="28" END="34">B&amp;Q</charseq></extent>
  <head><charseq START="28" END="34">B&AMP;Q</charseq></head>
</entity_mention></entity>
<entity ID="E3" TYPE="GPE"><entity_mention ID="E3-1" TYPE="NAM">
  <extent><charseq START="48" END="50">Osl</charseq></extent>
  <head><charseq START="48" END="50">Osl</charseq></head>
</entity_mention></entity>
<timex2 ID="T1"><timex2_mention ID="T1-1"/></timex2>
<relation ID="R1" TYPE="ORG-AFF" SUBTYPE="Employment">
  <relation_argument REFID="E2" ROLE="Arg-1"/>
  <relation_mention ID="R1-1">
    <relation_mention_argument REFID="T1-1" ROLE="Time-Within"/>
    <relation_mention_argument REFID="E2-1" ROLE="Arg-2"/>
    <relation_mention_argument REFID="E1-1" ROLE="Arg-1"/>
  </relation_mention>
</relation>
<relation ID="R2" TYPE="METONYMY"/>
</document></source_file>
"""


@pytest.fixture
def literal(tmp_path):
    (tmp_path / "X.1.sgm").write_bytes(SGM.encode())
    (tmp_path / "X.1.apf.xml").write_bytes(APF.encode())
    return tmp_path / "X.1.apf.xml"


def read_doc(path):
    (doc,) = make_docs(read_records(path), BLANK)
    return doc


def heads(doc):
    return {span.id_: (span.text, get_head(span).text) for span in get_arguments(doc, None)}


def listing(path, **options):
    return [(record.meta["domain"], record.id) for record in read_records(path, **options)]


def test_offsets_count_everything_but_tags(literal):
    doc = read_doc(literal)
    assert doc.text == "X.1 Q & A: Zoë Ray runs B&Q and the pro-Oslo R&D lab."
    assert [(span.text, span.label_) for span in doc.ents] == [
        ("Zoë Ray", "PER"),
        ("B&Q", "ORG"),
        ("Osl", "GPE"),
    ]
    assert heads(doc)["E1-1"] == ("Zoë Ray", "Ray")
    assert triples(doc) == [("Zoë Ray", "ORG-AFF", "B&Q")]
    assert doc._.relations[0].id == "R1-1"


def test_nested_mentions_keep_their_heads_and_two_labels_are_symmetric(tmp_path):
    doc = read_doc(write_document(tmp_path, "A"))
    assert heads(doc)["a"] == ("The chief of Brill & Sons", "chief")
    assert heads(doc)["b"] == ("Brill & Sons", "Sons")
    assert {(r.head.id_, r.label, r.tail.id_, r.symmetric) for r in doc._.relations} == {
        ("a", "ORG-AFF", "b", False),
        ("a", "PHYS", "c", True),
        ("e", "PER-SOC", "f", True),
    }


def test_mentions_that_share_an_extent_or_a_head_stay_apart(tmp_path):
    text = "ten men and women of Oslo"
    mentions = [
        entity("men", "PER", text, (0, 17), (4, 7)),
        entity("women", "PER", text, (0, 17), (12, 17)),
        entity("long", "PER", text, (0, 25), (12, 17)),
        entity("astray", "GPE", text, (18, 20), (21, 25)),
    ]
    (tmp_path / "A.sgm").write_text(text)
    (tmp_path / "A.apf.xml").write_text(
        annotation("A", *mentions, relation("PER-SOC", "men", "women"))
    )
    doc = read_doc(tmp_path)
    assert heads(doc) == {
        "men": ("ten men", "men"),
        "women": ("ten men and women", "women"),
        "long": (text, "women"),
        "astray": ("of Oslo", "Oslo"),
    }
    assert triples(doc) == [("ten men", "PER-SOC", "ten men and women")]


def test_no_sentence_ends_inside_a_mention_or_a_relation(tmp_path):
    body = (
        'A title\r\n\r\n[a PER Dr. {Ode}] paid\n3.5 million. "Why?" Ask!<P>No stop</P>'
        "[b PER {He}] left. It rained.\n\n[c GPE {Oslo}] was wet. The end"
    )
    doc = read_doc(write_document(tmp_path, "A", body, [("PHYS", "c", "b")]))
    assert [sentence.text for sentence in doc.sents] == [
        "A",
        "A title",
        "Dr. Ode paid 3.5 million.",
        '"Why?"',
        "Ask!",
        "No stop",
        "He left. It rained. Oslo was wet.",
        "The end",
    ]
    assert not any(token.is_space for token in doc)


@pytest.mark.parametrize("case", [str, str.lower])
def test_the_root_gives_each_english_document_once(tmp_path, case):
    for stage in ("fp1", "fp2", "adj", "timex2norm"):
        for folder, name in [("English/bn", "B.1"), ("English/wl", "W.2"), ("Chinese/bn", "C")]:
            path = tmp_path / case(f"data/{folder}/{stage}")
            write_document(path, name, lower_case=case is str.lower)
    english = tmp_path / case("data/English")
    write_document(english / "wl" / "timex2norm", "X")
    (english / "wl" / "adj" / "._W.2.apf.xml").write_bytes(b"\0")
    assert listing(tmp_path) == listing(english, format="ace") == [("bn", "B.1"), ("wl", "W.2")]
    assert listing(english / "bn") == [("bn", "B.1")]
    assert sorted(listing(english / "wl" / "timex2norm")) == [("wl", "W.2"), ("wl", "X")]


def test_folders_that_cannot_be_read(tmp_path):
    with pytest.raises(RelvoteError, match=r"no English \.apf\.xml files"):
        read_records(tmp_path, format="ace")
    path = write_document(tmp_path / "a" / "bn" / "timex2norm", "A")
    with pytest.raises(RelvoteError, match=r"no 'adj' folder.*timex2norm"):
        read_records(tmp_path)
    with pytest.raises(RelvoteError, match="without --member or --checksum"):
        read_records(path, checksum="0" * 32)
    with pytest.raises(RelvoteError, match="neither a folder nor"):
        read_records(path.with_name("A.sgm"), format="ace")
    path.with_name("A.sgm").write_bytes(b"\xff")
    with pytest.raises(RelvoteError, match=r"A\.sgm, line 1: not UTF-8.*--encoding"):
        read_records(path)
    path.with_name("A.sgm").unlink()
    with pytest.raises(RelvoteError, match=r"Put A\.sgm beside it"):
        read_records(path)
    for copy in ("one", "two"):
        write_document(tmp_path / "b" / copy, "A")
    with pytest.raises(RelvoteError, match=r"one.*two.*both the document A"):
        read_records(tmp_path / "b")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('START="28" END="34"', 'START="29" END="35"', "E2-1: the annotation says 'B&Q', but"),
        ('END="50"', 'END="500"', "E3-1: the annotation says 'Osl'"),
        ('START="48" END="50">Osl', 'START="22" END="22">', "E3-1: its offsets cover only"),
        ('END="50"', 'END="x"', "E3-1: START is '48' and END 'x'"),
        ("head>", "top>", "E1-1: it has no <head>"),
        (' TYPE="GPE"', "", "E3-1: <entity> has no TYPE"),
        ('ID="E3-1"', 'ID="E2-1"', "E2-1: an earlier mention has this ID"),
        ('REFID="E1-1"', 'REFID="E9"', "R1-1: its Arg-1 is E9"),
        ("Time-Within", "Arg-2", "R1-1: it has 2 arguments with the ROLE Arg-2"),
        ("</document>", "", "not well-formed XML .*line 27"),
        ("document", "page", "no <document>"),
        ('.dtd"', '.dtd" [<!ENTITY AMP "and">]', "declares the XML entity 'AMP'"),
        ('.dtd"', '.dtd" [<!ENTITY AMP SYSTEM "X.1.sgm">]', "declares the XML entity 'AMP'"),
    ],
)
def test_a_fault_names_its_file_and_mention(literal, old, new, message):
    literal.write_bytes(APF.replace(old, new).encode())
    with pytest.raises(RelvoteError, match=rf"X\.1\.apf\.xml: .*{message}"):
        read_records(literal)


def test_a_bad_document_can_be_skipped_and_times_are_in_the_ledger(literal, tmp_path):
    literal.with_name("A.apf.xml").write_text("<source_file/>")
    command = "relvote", "convert", literal.parent, tmp_path / "out.jsonl"
    assert "--skip-bad" in fail(*command)
    assert "timex2_mention T1-1" in run(*command, "--skip-bad")
    assert [each.id for each in read_records(tmp_path / "out.jsonl")] == ["X.1"]


def test_the_dtd_is_not_loaded(literal):
    literal.with_name("apf.v5.1.1.dtd").write_text('<!ENTITY AMP "and"> not a DTD')
    assert read_doc(literal).ents[1].text == "B&Q"


def test_convert_picks_documents_by_domain_and_id(tmp_path):
    for domain, name in [("bn", "N"), ("nw", "W"), ("bc", "C.1"), ("bc", "C.2")]:
        write_document(tmp_path / "ace" / domain / "adj", name)
    ids, whole, output = tmp_path / "ids", tmp_path / "whole.jsonl", tmp_path / "out.jsonl"
    ids.write_bytes(b"C.2\r\n\r\n W\n")
    checksum = hashlib.md5(ids.read_bytes()).hexdigest()
    run("relvote", "convert", tmp_path / "ace", whole)

    def picked(source, *options):
        run("relvote", "convert", source, output, *options)
        return [json.loads(line)["id"] for line in output.read_bytes().splitlines()]

    for source in (tmp_path / "ace", whole):
        assert picked(source, "--domains", "nw, bn") == ["N", "W"]
        assert picked(source, "--ids", ids, "--ids-checksum", checksum) == ["C.2", "W"]
    command = ["relvote", "convert", whole, output]
    assert "'un'. Use bc, bn, nw" in fail(*command, "--domains", "bn,un")
    assert "such as 'W'" in fail(*command, "--domains", "bc", "--ids", ids)
    assert checksum in fail(*command, "--ids", ids, "--ids-checksum", "0" * 32)
    assert "Name that file" in fail(*command, "--ids-checksum", checksum)
