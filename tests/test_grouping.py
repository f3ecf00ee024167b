"""Which mentions are one entity, by ids, clusters and names."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from benchmarks.names import score_names
from spacy_relvote import Entity, group_mentions
from spacy_relvote.annotation.facts import set_clusters
from spacy_relvote.facts.names import name_key

from .marked import blank, marked, pattern

PEOPLE = {
    "{Laura Chen|P} spoke. {Chen|P}, {Ms Chen|P}, {Dr. Chen|P} or {Laura|P}": "aaaaa",
    "{CHEN|P} RESIGNS. {Laura M. Chen|P} left, and {L. Chen|P} and {Laura Chen's|P} aide": "aaaa",
    "{Chen, Laura|PER} wrote it. {Laura Chen|PER} agreed.": "aa",
    "{William Gates|Peop} left. {Bill Gates|Peop} said so.": "aa",
    "{Xi Jinping|person-politician} spoke. {Mr Xi|person-politician} left.": "aa",
    "{Ursula von der Leyen|P} spoke. {Von der Leyen|P} left.": "aa",
    "{José Müller|P} spoke. {Muller|P} left.": "aa",
    "{Anna Berg|P} (1901-1980), better known as {Nan|P}, sang.": "aa",
    "{Mr Chen|P} met {Ms Chen|P}. {Chen|P} left.": "abc",
    "Mr. {Chen|P} met Ms {Chen|P}, and Mr {Chen|P} left.": "aba",
    "{Laura Chen|P} met {David Chen|P}. {Chen|P} left.": "abc",
    "{Laura Chen|P} married {David Chen|P}. {Chen|P} left.": "abc",
    "{Laura Chen|P} met {David Chen|P}. {Mr Chen|P} and {Ms Chen|P} left.": "abba",
    "{Laura Chen|P} met {Mr Chen|P}.": "ab",
    "{Wei Chen|P} came. {Mr Chen|P} and {Ms Chen|P} left.": "abc",
    "{Laura Chen|P} spoke. {Chen|P} met {David Chen|P}. {Chen|P} left.": "aabc",
    "{Laura Chen|P} spoke. {Chen|P} has a son, {David Chen|P}. {Chen|P} left.": "aaba",
    "{Ola Dahl|P} (born 1950) studied under {Per Dahl|P}. {Dahl|P} paints.": "aba",
    "{John Smith|P} and {Jane Smith|P} thanked {J. Smith|P}.": "abc",
    "{John Smith Jr.|P} thanked {John Smith Sr.|P} and {John Smith|P}.": "abc",
    "{John Smith|P} Jr. thanked {John Smith|P}.": "ab",
    "{George H. W. Bush|P} thanked {George W. Bush|P}.": "ab",
    "{Mrs John Smith|P} thanked {John Smith|P}.": "ab",
    "{Ada Dahl|P} visited the {Dahl|P} family.": "ab",
}
ORGANIZATIONS = {
    "The {World Health Organization|O} ({WHO|O}) met. The {W.H.O.|O} agreed.": "aaa",
    "The {WHO|O} met. It is {the World Health Organisation|O}.": "aa",
    "{Acme Widgets, Inc.|O} sold {ACME WIDGETS|O} and {Acme Widgets Incorporated|O}": "aaa",
    "{Marks & Spencer plc|O} rose. {Marks and Spencer|O}, or {M&S|O}, sells food.": "aaa",
    "{Ford Motor Company|O} rose. {Ford|O} makes cars.": "aa",
    '{Norsk Widgets AS|O} ("{Widgets|O}") rose.': "aa",
    "The {Socialist Unity Party|O} ({SED|O}) met.": "aa",
    "The {Ohio Supreme Court|O} met. The {Supreme Court|O} ruled.": "aa",
    "The {U.S. Department of Justice|O} sued. {United States Department of Justice|O}": "aa",
    "{Siemens Energy|O} rose. {Siemens|O} fell, and so did {Siemens AG|O}.": "abb",
    "{Sony Music|O} rose. {Sony|O} fell.": "ab",
    "{Acme Holdings|O} owns {Acme|O}.": "ab",
    "{Rio Tinto plc|O} and {Rio Tinto Ltd|O} trade as two. {Rio Tinto|O} rose.": "abc",
    "{Henry Ford|P} founded {Ford|O}. {Ford|P} died.": "aba",
    "The {University of Oslo|O} is big. {Oslo|G} is too, and {Oslo|O} lost.": "abc",
    "{Boston Dynamics|O} left {Boston|G}.": "ab",
    "{Air Berlin Cargo|O} and {Asian Bank Council|O} met. {ABC|O} left.": "abc",
    "{Air Berlin Cargo|O} ({ABC|O}) and {Asian Bank Council|O} met. {ABC|O} left.": "aaba",
    "{Air Berlin Cargo|O} ({ABC|O}) and {Asian Bank Council|O} ({ABC|O}) met {ABC|O}.": "aabbc",
    "{Ann Price|P} ({AP|O}) and {Instagram|O} ({Meta|O})": "abcd",
}
OTHERS = {
    "The {US|G}, the {U.S.A.|LOC} and the {United States of America|G}": "aaa",
    "{New York|G}, {New York City|G} and {York|G}": "abc",
    "{Aspirin|Chemical} and {aspirin|Chemical}, but not {aspirin|Brand}": "aab",
    "{tumor necrosis factor|Gene} ({TNF|Gene}) rose, and {TNF|Gene} fell": "aaa",
    "{doxorubicin|Chemical} ({Dox|Chemical}) and {aspirin|Chemical} ({Bayer|Chemical})": "aabc",
    "{acute renal failure|Disease}, {renal failure|Disease} and {ARF|Disease}": "abc",
    "{CO|Chemical}, {Co|Chemical}, {Na+|Chemical} and {Na|Chemical}": "abcd",
    "{May 2019|DATE} and {2019|DATE}": "ab",
}
IDS = {
    "{Big Blue|O|Q1} is {IBM|O|Q1}": "aa",
    "{Paris|G|Q1} is not {Paris|G|Q2}, and {Paris|G} may be either": "abc",
    "{Laura Chen|P|Q1} left. {Chen|P} and {Laura Chen|P|NIL} came.": "aaa",
    "{Laura Chen|P|Q1} met {Chen|P|Q2}.": "ab",
    "{Laura Chen|P} met {Chen|P|Q1} and {L. Chen|P|Q2}.": "aba",
    "{Acme|O|NIL}, {Nokia|O|NIL}, {pain|Disease|-1} and {fever|Disease|-1}": "abcd",
}


@pytest.mark.parametrize(("markup", "expected"), (PEOPLE | ORGANIZATIONS | OTHERS | IDS).items())
def test_names_and_ids(markup, expected):
    assert pattern(marked(markup)) == expected


def test_other_languages():
    german = "{Angela Merkel|PER} sprach. Frau {Merkel|PER} und Herr {Merkel|PER}. {Sie|PER} ging."
    assert pattern(marked(german, "de")) == "aab-"
    assert pattern(marked("{北京|G}和{北京大学|O}都在{北京|G}，{他|P}说。", "zh")) == "aba-"  # noqa: RUF001


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("{Chen|P} met {Laura\nChen|P}.", "Laura Chen"),
        ("{J.\r\nK.\u00a0Rowling|P} wrote.", "J. K. Rowling"),
        ("{Laura Chen\u2019s|P} aide left.", "Laura Chen"),
        ("{Siemens'|O} staff left.", "Siemens"),
        ("She works for {Moody's|O}.", "Moody's"),
        ("She left {Vienna[12]|G} then.", "Vienna"),
        ("She left {Vienna.[12|G}] then.", "Vienna"),
        ("She left {Vien\u00adna\u00b2|G} then.", "Vienna"),
        (unicodedata.normalize("NFD", "{Zürich|G} is small."), "Zürich"),
        ("{WHO|O} is {the World Health Organization|O}.", "World Health Organization"),
        ("{ACME|O} is {Acme|O}.", "Acme"),
        ("{US|G} and {United States|G}", "United States"),
        ("It has {benzo[a]pyrene|Chemical}.", "benzo[a]pyrene"),
        ("See {[12]|Citation}.", "[12]"),
    ],
)
def test_the_name_is_the_fullest_and_is_clean(markup, name):
    assert [entity.name for entity in group_mentions(marked(markup))] == [name]


def test_titles_outside_the_spans_tell_names_apart():
    entities = group_mentions(marked("Mr {Chen|P} met Ms {Chen|P} and Mr {Berg|P}."))
    assert [entity.name for entity in entities] == ["Mr Chen", "Ms Chen", "Berg"]


def test_the_key_of_a_full_name():
    assert name_key("Ms Laura\nCHEN's", "PER") == name_key("Laura Chen", "PERSON")
    assert name_key("The Acme Corp.", "ORG") == name_key("Acme Corporation", "ORG")
    people = "Mr Chen", "Ms Chen", "Chen", "Laura Chen", "Laura Chen Jr."
    assert len({name_key(name, "PERSON") for name in people}) == len(people)


@pytest.mark.parametrize(
    ("key", "texts", "expected"),
    [
        ("coref_clusters_1", ["Bank of Oslo", "It"], "abca"),
        ("coref_clusters_1", ["The old Bank of Oslo, a lender", "It"], "abca"),
        ("coref_head_clusters_1", ["Bank", "It"], "abca"),
        ("coref_head_clusters_1", ["Oslo", "It"], "abc-"),
        ("coref_head_clusters_1", ["Chen", "It"], "abcb"),
        ("coref_clusters_1", ["Laura Chen's", "It"], "abcb"),
        ("coref_clusters_1", ["Laura Chen's firm", "It"], "abc-"),
        ("coref_clusters_1", ["the head of Acme", "It"], "abc-"),
        ("coref_clusters_1", ["a lender", "It"], "abc-"),
        ("chains_1", ["Bank of Oslo", "It"], "abc-"),
    ],
)
def test_clusters_of_spans_and_of_heads(key, texts, expected):
    doc = marked(
        "The old {Bank of Oslo|O}, a lender, paid {Laura Chen|P}'s firm and the head of {Acme|O}. "
        "{It|O} closed."
    )
    starts = {text: doc.text.index(text) for text in texts}
    doc.spans[key] = [doc.char_span(start, start + len(text)) for text, start in starts.items()]
    assert pattern(doc, pronouns=False) == expected


def test_clusters_overrule_names_but_not_ids():
    doc = marked("{Anna Berg|P}, {Boris Berg|P}, {Berg|P}, {Berg|P}, {Acme|O|Q1} and {Bolt|O|Q2}")
    anna, boris, first, second, *firms = doc.ents
    doc.spans.update({"c_1": [anna, second], "c_2": [boris, first], "c_3": firms})
    assert pattern(doc, clusters="c_") == "abbacd"
    assert pattern(doc, clusters="") == "abccde"


def test_two_clusters_with_one_full_name_are_one():
    doc = marked("{Anna Berg|P} said {she|P} left. {Anna Berg|P} said {she|P} came.")
    doc.spans.update({"coref_clusters_1": doc.ents[:2], "coref_clusters_2": doc.ents[2:]})
    assert pattern(doc) == "aaaa"


def test_a_corpus_s_entities_stay_as_given():
    doc = marked("{Berg|P}, {Berg|P}, {liver and lung cancer|Disease}, {Acme Inc|O}, {Acme|O}")
    first, second, both, firm, short = doc.ents
    entities = [
        Entity("Anna", "PERSON", None, (first,)),
        Entity("Boris", "PERSON", None, (second,)),
        Entity("liver cancer", "Disease", "D1", (both,)),
        Entity("lung cancer", "Disease", "D2", (both,)),
    ]
    set_clusters(doc, [*entities, Entity("ACME", "ORG", "Q1", (firm,))])
    assert group_mentions(doc) == [*entities, Entity("ACME", "ORG", "Q1", (firm, short))]


def test_nested_spans():
    doc = marked("The Bank of Oslo hired Laura Chen in Oslo. Chen left.")
    extents = (1, 4, "ORG"), (3, 4, "GPE"), (5, 7, "PERSON"), (8, 9, "GPE"), (10, 11, "PERSON")
    doc.spans["sc"] = [Span(doc, *each) for each in extents]
    found = [(each.name, len(each.mentions)) for each in group_mentions(doc, spans_key="sc")]
    assert found == [("Bank of Oslo", 1), ("Oslo", 2), ("Laura Chen", 2)]


WORDS = (
    "Chen Laura Mr Ms Jr. Acme Inc. the The WHO ( ) , . 's ' \" as or he it who firm é - & [1] ¹"
)
MENTIONS = st.tuples(
    st.lists(st.sampled_from([*WORDS.split(), "\n", "\u200b", "\u0301"]), min_size=1, max_size=4),
    st.sampled_from(["PERSON", "ORG", "GPE", "Drug", "", None]),
    st.sampled_from(["", "", "", "Q1", "Q2"]),
)


@given(st.lists(MENTIONS, max_size=12))
def test_any_mentions_are_parted_without_mixing_ids(mentions):
    doc = Doc(blank("en").vocab, [word for words, *_ in mentions for word in words])
    spans, start = [], 0
    for words, label, kb_id in mentions:
        if label is not None:
            spans.append(Span(doc, start, start + len(words), label, kb_id=kb_id))
        start += len(words)
    doc.spans["sc"], doc.spans["coref_clusters_1"] = spans, spans[::3]
    entities = group_mentions(doc, spans_key="sc")
    found = [span for entity in entities for span in entity.mentions]
    assert len(found) == len({*found}) and {*found} <= {*spans}
    ids = [entity.kb_id for entity in entities if entity.kb_id]
    assert len(ids) == len({*ids})
    for entity in entities:
        assert {span.kb_id_ for span in entity.mentions} <= {"", entity.kb_id}
        assert [*entity.mentions] == sorted(entity.mentions) and "\n" not in entity.name


def test_docred(corpora):
    precision, _, f1 = score_names(corpora.parent / "open/docred-test/test.json.xz", "dev")
    assert precision >= 0.95 and f1 >= 0.86
