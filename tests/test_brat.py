"""What brat's roles, attributes, fragments and configuration mean."""

import pytest

from spacy_relvote import RelvoteError

from . import exports
from .test_exports import Conversion

TEXT = "Veltra hired Edda Holm. Piet Aalto left Sorbex."
SPANS = "T1\tORG 0 6\tVeltra\nT2\tPER 13 22\tEdda Holm\n"
SPANS += "T3\tPER 24 34\tPiet Aalto\nT4\tORG 40 46\tSorbex\n"


@pytest.fixture
def read(tmp_path):
    def read(*annotations, conf=None, text=TEXT, spans=SPANS, **options):
        files = {} if conf is None else {"annotation.conf": conf}
        for number, lines in enumerate(annotations):
            files |= {f"part/{number}.txt": text, f"part/{number}.ann": spans + lines}
        exports.write(tmp_path, files)
        return Conversion(tmp_path, **options)

    return read


def test_roles_give_the_direction_in_every_file(read):
    lines = "R1\tjob Firm:T1 Worker:T2\n", "R1\tjob Worker:T3 Firm:T4\n"
    result = read(*lines)
    assert result.relations == [("Veltra", "job", "Edda Holm"), ("Sorbex", "job", "Piet Aalto")]
    assert "from Firm to Worker" in "".join(result.ledger.warnings)
    result = read(*lines, conf="[relations]\n# job Firm:ORG, Worker:PER\njob  Worker:PER, Firm:ORG")
    assert result.relations == [("Edda Holm", "job", "Veltra"), ("Piet Aalto", "job", "Sorbex")]
    assert not result.ledger.warnings and not result.ledger.entries


@pytest.mark.parametrize("roles", ["Arg2 Arg1", "arg1 arg0", "Object Subject", "to from"])
def test_usual_roles_need_no_other_evidence(read, roles):
    tail, head = roles.split()
    assert read(f"R1\tjob {tail}:T1 {head}:T2").relations == [("Edda Holm", "job", "Veltra")]


@pytest.mark.parametrize(
    ("roles", "conf", "labels"),
    [
        ("Theme Theme2 Site2", None, "Theme Theme Site"),
        ("ARG0 ARG2 Theme3", None, "ARG0 ARG2 Theme"),
        ("Party1 Party2 Place", None, "Party1 Party2 Place"),
        ("Gas CO2 Gas2", "[events]\nDeal\tGas+:PER, CO2?:PER", "Gas CO2 Gas"),
    ],
)
def test_an_event_role_loses_only_the_number_that_brat_adds(read, roles, conf, labels):
    arguments = " ".join(f"{role}:T{n}" for n, role in enumerate(roles.split(), start=2))
    result = read(f"E1\tDeal:T1 {arguments}", conf=conf)
    assert [label for _, label, _ in result.relations] == labels.split()


def test_the_config_above_a_file_says_which_labels_are_symmetric(read, tmp_path):
    conf = "\ufeff[relations]\r\nknows\tA:P, B:P, <REL-TYPE>:symmetric\r\npays Arg1:A, Arg2:B"
    folder = read("R1\tknows Arg1:T3 Arg2:T2\nR2\tpays Arg1:T1 Arg2:T2", conf=conf)
    for result in (folder, Conversion(tmp_path / "part" / "0.ann")):
        assert [each.symmetric for each in result.records[0].relations] == [True, False]
    assert not folder.ledger.entries


def test_a_negated_relation_is_dropped_and_every_attribute_is_in_the_ledger(read):
    result = read(
        "A1\tNegation R1\nR1\thired Arg1:T1 Arg2:T2\nR2\tleft Arg1:T3 Arg2:T4\nA2\tNegated R2 no\n"
        "R3\tpays Arg1:T4 Arg2:T3\nM3\tPolarity R3 Negative\nE1\tDeal:T1 Theme:T2\n"
        "A4\tNegation E1\n#1\tAnnotatorNotes T1\tcheck\n"
        "N1\tReference T1 Wiki:7\tVeltra\nN2\tReference T1 ROR:8\tV\n"
    )
    assert [label for _, label, _ in result.relations] == ["left", "Theme"]
    assert result.records[0].spans[0].kb_id == "Wiki:7" and not result.records[0].unjudged
    (places,) = [p for key, p in result.ledger.entries.items() if "Negation" in key[2]]
    assert [place[-8:] for place in places] == ["A1 on R1", "A4 on E1"]
    assert result.ledger.totals()["other annotations"]["dropped"] == 6


def test_fragments_do_not_take_the_place_of_another_mention(read):
    text = "Veltra runs north, east and west docks"
    spans = (
        "T1\tORG 0 6\tVeltra\nT2\tFAC 12 17;33 38\tnorth docks\nT3\tFAC 19 23;33 38\teast docks\n"
        "T4\tFAC 12 38\tnorth, east and west docks\nT5\tFAC 12 17;33 38\tnorth docks\n"
    )
    lines = "".join(f"R{n}\truns Arg1:T1 Arg2:T{n}\n" for n in (2, 3, 4))
    result = read(lines, text=text, spans=spans)
    assert [tail for *_, tail in result.relations] == ["north", text[19:], text[12:]]
    assert len(result.records[0].spans) == 4 and "cut to a fragment" in result.reasons


def test_spaces_for_tabs_and_an_id_that_is_used_twice(read):
    spans = SPANS.replace("\t", " ") + "T4 ORG 0 6 Veltra\n"
    result = read("R1 hired Arg1:T1 Arg2:T2\nR2 left Arg1:T3 Arg2:T4", spans=spans)
    assert result.relations == [("Veltra", "hired", "Edda Holm")]
    assert "several spans have the id" in result.reasons


def test_suffixes_in_upper_case(tmp_path):
    exports.write(tmp_path, {"A.ANN": exports.ANN, "A.TXT": exports.TEXT})
    assert Conversion(tmp_path).relations == exports.EXPECTED


def test_a_line_that_cannot_be_read_is_in_the_ledger(read):
    result = read("a stray remark\nR1\thired Arg1:T1 Arg2:T2\nR2\tleft Arg1:T3\n")
    assert result.relations == [("Veltra", "hired", "Edda Holm")]
    (places,) = result.ledger.entries.values()
    assert "line 5: expected an id" in places[0] and "line 7: expected a label" in places[1]


def test_an_untouched_copy_and_a_broken_file(read):
    annotations = SPANS + "R1\thired Arg1:T1 Arg2:T2", "", "T1\tORG\n"
    with pytest.raises(RelvoteError, match=r"2\.ann, line 1.*--skip-bad"):
        read(*annotations, spans="")
    result = read(*annotations, spans="", skip_bad=True)
    assert len(result.records) == 1 and "empty copy" in result.reasons
