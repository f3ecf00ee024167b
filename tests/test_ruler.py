"""`relation_ruler`."""

import pickle
import re
from itertools import permutations

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_relvote import Relation, RelvoteError

NAMES = {"ORG": ["Acme", "Borealis", "Cobalt Labs"], "PERSON": ["Ada", "Chen"], "GPE": ["Oslo"]}
BOUGHT = {"label": "acquired", "head": "ORG", "tail": "ORG", "pattern": "{head} bought {tail}"}
SUBJECT_OBJECT = [
    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "buy"}},
    {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "head", "RIGHT_ATTRS": {"DEP": "nsubj"}},
    {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "tail", "RIGHT_ATTRS": {"DEP": "dobj"}},
]


def with_rules(*patterns, nlp=None):
    nlp = nlp or spacy.blank("en")
    names = [{"label": label, "pattern": name} for label, each in NAMES.items() for name in each]
    nlp.add_pipe("entity_ruler").add_patterns(names)
    nlp.add_pipe("relation_ruler").add_patterns(patterns)
    return nlp


def triples(doc):
    return [(each.head.text, each.label, each.tail.text) for each in doc._.relations]


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        ("{head} bought {tail}", "Acme BOUGHT Cobalt Labs.", [("Acme", "Cobalt Labs")]),
        ("{head} bought {tail}", "Acme never bought Borealis.", []),
        ("{head} bought {tail}", "Acme\nbought\xa0Borealis[2].", [("Acme", "Borealis[2]")]),
        ("{tail} was sold to {head}", "Acme was sold to Borealis.", [("Borealis", "Acme")]),
        ("{tail}'s chief {head}", "Acme\u2019s chief Ada left.", [("Ada", "Acme")]),
        ("{tail}-based {head}", "Oslo-based Acme grew.", [("Acme", "Oslo")]),
        ("{head} {tail}", "Acme Ada, Chen.", [("Acme", "Ada")]),
        ("{head}: {tail}", "Acme: Ada\nBorealis: Chen", [("Acme", "Ada"), ("Borealis", "Chen")]),
        ("merger of {head} and {tail}", "A merger of Acme and Borealis.", [("Acme", "Borealis")]),
        ("merger of {head} and {tail}", "Staff of Acme and Borealis.", []),
        (
            "{head} and {tail} merged",
            "Ada and Chen saw Acme and Borealis merged.",
            [("Acme", "Borealis")],
        ),
        (["{head}", {"OP": "*"}, "{tail}"], "Ada left. Then Chen met Acme.", [("Chen", "Acme")]),
        (["{head}", {"OP": "*"}, "{tail}"], "- Ada\n- Chen\n- Acme", []),
        (["{head}", {"ENT_TYPE": "GPE"}, "{tail}"], "Acme  Oslo Ada left.", [("Acme", "Ada")]),
    ],
)
def test_patterns_match_the_clean_words_of_a_sentence(pattern, text, found):
    nlp = with_rules({"label": "r", "pattern": pattern})
    nlp.get_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Borealis[2]"}])
    assert triples(nlp(text)) == [(head, "r", tail) for head, tail in found]


@given(
    st.lists(st.sampled_from("abX"), max_size=12),
    st.lists(
        st.lists(
            st.tuples(st.sampled_from("ab"), st.sampled_from(["", "?", "*", "+"])), max_size=2
        ),
        min_size=3,
        max_size=3,
    ),
)
def test_token_patterns_agree_with_regular_expressions(nlp_for_rules, letters, parts):
    ruler = nlp_for_rules.get_pipe("relation_ruler")
    before, between, after = (
        [{"TEXT": letter} | ({"OP": op} if op else {}) for letter, op in part] for part in parts
    )
    ruler.clear()
    ruler.add_patterns([{"label": "r", "pattern": [*before, "{head}", *between, "{tail}", *after]}])
    doc = Doc(nlp_for_rules.vocab, words=letters)
    doc.ents = [Span(doc, i, i + 1, "X") for i, letter in enumerate(letters) if letter == "X"]
    text, (left, middle, right) = "".join(letters), ("".join(map("".join, p)) for p in parts)
    expected = {
        (i, j)
        for i, j in permutations([span.start for span in doc.ents], 2)
        if i < j
        and re.search(f"{left}$", text[:i])
        and re.fullmatch(middle, text[i + 1 : j])
        and re.match(right, text[j + 1 :])
    }
    assert {(each.head.start, each.tail.start) for each in ruler(doc)._.relations} == expected


@pytest.fixture(scope="module")
def nlp_for_rules():
    return with_rules()


def test_types_symmetry_and_ids():
    met = {"label": "met", "head": ["PERSON", "ORG"], "symmetric": True}
    nlp = with_rules(
        BOUGHT,
        {**met, "pattern": "{head} met {tail}", "id": "first"},
        {**met, "pattern": "{tail} met {head}", "id": "second"},
    )
    assert triples(nlp("Ada bought Acme.")) == []
    (found,) = nlp("Chen met Ada.")._.relations
    assert (found.symmetric, found.id, found.source) == (True, "first", "relation_ruler")


def test_overlapping_spans_of_a_group():
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("relation_ruler", config={"spans_key": "sc"})
    ruler.add_patterns([{"label": "r", "pattern": "{head} hired {tail}"}])
    doc = nlp.make_doc("Bank of Oslo hired Ada")
    doc.spans["sc"] = [Span(doc, *each) for each in [(0, 3, "A"), (2, 3, "B"), (4, 5, "C")]]
    assert triples(ruler(doc)) == [("Bank of Oslo", "r", "Ada"), ("Oslo", "r", "Ada")]


def test_dependency_patterns_behind_a_parser_in_two_processes():
    host = spacy.load("en_core_web_sm", exclude=["ner"])
    nlp = with_rules({**BOUGHT, "pattern": SUBJECT_OBJECT}, nlp=host)
    text = "Acme, which Ada leads, finally bought Cobalt Labs from Borealis."
    texts = [text, text.replace(" bought ", "\nbought\n")]
    for doc in (*map(nlp, texts), *nlp.pipe(texts, n_process=2, batch_size=1)):
        assert triples(doc) == [("Acme", "acquired", "Cobalt Labs")]
    with pytest.raises(RelvoteError, match="Put a parser before"):
        nlp(text, disable=["parser"])


def test_a_long_sentence_is_read_in_windows():
    nlp = with_rules({**BOUGHT, "pattern": ["{head}", {"LOWER": "x", "OP": "+"}, "{tail}"]})
    assert len(nlp(("Acme" + " x" * 90 + " ") * 12)._.relations) == 11


def test_beside_the_voter_each_keeps_its_own(raw_text_model):
    nlp = spacy.load(raw_text_model)
    joined = {"label": "works_for", "pattern": "{head} joined {tail}"}
    nlp.add_pipe("relation_ruler", before="relation_voter").add_patterns([BOUGHT, joined])
    doc = nlp(nlp("Ada joined Acme. Acme bought Borealis. Chen joined the old Cobalt."))
    sources = [*zip(triples(doc), (each.source for each in doc._.relations), strict=True)]
    assert len(sources) == len(dict(sources)) and {*sources} >= {
        (("Ada", "works_for", "Acme"), "relation_ruler"),
        (("Acme", "acquired", "Borealis"), "relation_ruler"),
        (("Chen", "works_for", "Cobalt"), "relation_voter"),
    }


def test_it_is_saved_pickled_initialised_and_scored(tmp_path):
    nlp = with_rules(BOUGHT, {"label": "other", "pattern": "{head} sued {tail}"})
    nlp.get_pipe("relation_ruler").remove("other")
    nlp.to_disk(tmp_path)
    text = "Acme bought Borealis."
    (other := with_rules()).get_pipe("relation_ruler").from_bytes(nlp.pipeline[-1][1].to_bytes())
    for copy in (
        spacy.load(tmp_path),
        other,
        pickle.loads(pickle.dumps(nlp)),
    ):
        ruler = copy.get_pipe("relation_ruler")
        assert (ruler.patterns, ruler.labels) == ([BOUGHT], ("acquired",))
        assert triples(copy(text)) == [("Acme", "acquired", "Borealis")]
    gold = nlp(text)
    gold._.relations = [Relation(*gold.ents, label) for label in ("acquired", "likes")]
    scores = nlp.evaluate([Example(nlp.make_doc(text), gold)])
    assert (scores["rel_micro_p"], scores["rel_micro_r"]) == (1, 0.5)
    nlp.config["initialize"]["components"] = {"relation_ruler": {"patterns": []}}
    nlp.initialize()
    assert nlp.pipe_labels["relation_ruler"] == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pattern": "{head} bought it"}, "once each"),
        ({"pattern": "{head} bought {Tail}"}, "the only slots"),
        ({"pattern": ["{head}", "bought", "{tail}"]}, "no token pattern"),
        ({"pattern": ["{head}", {"LOWR": "bought"}, "{tail}"]}, "LOWR"),
        ({"pattern": ["{head}", {"TEXT": {"REGEX": "("}}, "{tail}"]}, "unterminated"),
        ({"pattern": SUBJECT_OBJECT[:2]}, "'head' and 'tail'"),
        ({"pattern": [*SUBJECT_OBJECT[:2], {**SUBJECT_OBJECT[2], "REL_OP": "?"}]}, "operator"),
        ({"label": ""}, "'label'"),
        ({"head": 3}, "entity type"),
        ({"haed": "ORG"}, "'haed'"),
    ],
)
def test_a_bad_pattern_is_named_and_none_is_added(change, message):
    nlp = with_rules()
    ruler = nlp.get_pipe("relation_ruler")
    with pytest.raises(RelvoteError, match=f"Pattern 2.*: .*{message}"):
        ruler.add_patterns([BOUGHT, BOUGHT | change])
    ruler.add_patterns([{"label": "sued", "pattern": "{head} sued {tail}"}])
    assert len(ruler) == 1 and not nlp("Acme bought Borealis.")._.relations
