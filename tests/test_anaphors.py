"""Pronouns and descriptions join a named entity, or none."""

import pytest

from spacy_relvote import group_mentions

from .marked import marked, pattern

RESOLVED = {
    "{Laura Chen|P} works for {Acme|O}. {She|P} lives in {Oslo|G}.": "abac",
    "{Wei Chen|P} said that {she|PRON} had left, and took {her|PRON} dog.": "aaa",
    "{Laura Chen|P} met {Tom Berg|P}. {She|P} paints.": "aba",
    "{Tom Berg|P} thanked Ms {Chen|P}. {She|P} paints.": "abb",
    "{Acme|O} was founded in {Oslo|G}. {It|O} is based in {Bergen|G}.": "abac",
    "{Acme Corp|O} makes anvils. {The company|O} moved {its|O} office.": "aaa",
    "{Laura Chen|P} works for the {WHO|O}. {Chen|P} joined {the agency|O} in May.": "abab",
    "{Laura Chen|P}, {who|P} paints, joined {Acme|O}, {a small firm|O} in {Oslo|G}.": "aabbc",
    "{Acme|O} is a company. It paid {Bolt|O}. Years went by. {The company|O} grew.": "aba",
    "{Acme|O} is {a company|O} in {Oslo|G}.": "aab",
    "{Tom Berg|P} and {his wife|P}, {Laura Chen|P}, paint.": "abb",
}
LEFT_OUT = {
    "{She|P} works for {Acme|O}.": "-a",
    "{Tom Berg|P} paints. {She|P} works for {Acme|O}.": "a-b",
    "{Laura Chen|P} met {Maria Berg|P}. {She|P} paints.": "ab-",
    "{Laura Chen|P} and {Maria Berg|P} met. {They|P} paint. {She|P} sings.": "ab--",
    "{Laura Chen|P} paints. Her sister is a nurse. {She|P} lives in {Oslo|G}.": "a-b",
    "{Tom Berg|P} thanked {him|P}.": "a-",
    "{Acme|O} and {Bolt|O} are rivals. {The company|O} is in {Oslo|G}.": "ab-c",
    "{Acme|O} sued {Bolt|O}. {The company|O} is based in {Oslo|G}.": "ab-c",
    "{Acme|O} grew. {The parent company|O} and {a firm|O} did not.": "a--",
    "Zork is a company. It joined {Bolt|O}. {The company|O} grew.": "a-",
    "The {University of Oslo|O} grew. It sued {the company|O}.": "a-",
    "{Laura Chen|P} left {Acme|O}. {Ms Chen's firm|O} and {her lawyer|P} objected.": "ab--",
    "{Laura Chen|P} said: {I|P} told {us|G} that {we|O} won.": "a---",
    "After meeting {Tom Berg|P}, {a minister|P} said no.": "a-",
    "{The drug|Chemical}, {this method|Method} and {approach|Generic}": "---",
}
NAMES = {
    "The {WHO|O} and the {US|G} buy {IT|O}.": "abc",
    "They met Mr {He|P} and {The Who|O}.": "ab",
    "{aspirin|Chemical}, {the hippocampus|Organ} and {company|e1}": "abc",
    "{eBay|O}, {adidas|O} and {the Labour party|O}": "abc",
    "{laura chen|P} joined {the world bank|O}": "ab",
    "It opened {this year|DATE}.": "a",
}


@pytest.mark.parametrize(("markup", "expected"), (RESOLVED | LEFT_OUT | NAMES).items())
def test_anaphors(markup, expected):
    assert pattern(marked(markup)) == expected


def test_without_resolution_they_are_left_out():
    assert pattern(marked(next(iter(RESOLVED))), pronouns=False) == "ab-c"


def test_a_pronoun_gives_an_entity_neither_its_name_nor_its_type():
    (entity,) = group_mentions(marked("{Wu|P} said {she|PRON} had sold {her|PRON} car."))
    assert (entity.name, entity.label, len(entity.mentions)) == ("Wu", "PERSON", 3)


def test_an_id_overrules_the_resolver():
    assert pattern(marked("{Tom Berg|P|Q1} met {Ola Dahl|P|Q2}. {He|P|Q2} paints.")) == "abb"
