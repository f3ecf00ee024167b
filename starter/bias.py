"""How the scores change when the people in the held-out sentences get other names."""

from pathlib import Path
from random import Random

import srsly

from spacy_relvote.extraction.loading import load_for_extraction

from . import corpus, labelled, score
from .facts import Extent, Passage
from .knowledgenet import is_pronoun

_NAMES = Path(__file__).with_name("names.yml")
_SURNAME_FIRST = {"Chinese"}


def compare_names(texts: Path, model: str = "starter") -> None:
    """Print the scores on sentences with a named person in a fact, for each kind of name."""
    nlp = load_for_extraction(model, facts=False)
    held_out = filter(corpus.is_dev, labelled.read_sentences(texts))
    passages = [p for p in held_out if {fact.head for fact in p.facts} & {*_find_people(p)}]
    versions = {"as written": passages}
    for origin, lists in srsly.read_yaml(_NAMES).items():
        *given, surnames = (each.split(", ") for each in lists)
        for gender, own in zip(("women", "men"), given, strict=True):
            rng, order = Random(0), -1 if origin in _SURNAME_FIRST else 1
            versions[f"{origin} {gender}"] = [
                _rename(each, own, surnames, order, rng) for each in passages
            ]
    print(f"{len(passages)} sentences")
    for name, each in versions.items():
        row = score.summarise(score.count_relations(each, corpus.parse(nlp, each)))["micro"]
        print(f"{name:16}", *(f"{key} {100 * row[key]:5.1f}" for key in "prf"))


def _find_people(passage: Passage) -> list[Extent]:
    people = (extent for extent, kind in (passage.mentions or {}).items() if kind == "PERSON")
    return sorted(extent for extent in people if not is_pronoun(passage.text, extent))


def _rename(
    passage: Passage, given: list[str], surnames: list[str], order: int, rng: Random
) -> Passage:
    """A name of one word becomes a surname."""
    for extent in reversed(_find_people(passage)):
        parts = [rng.choice(given), rng.choice(surnames)]
        is_full = " " in passage.text[slice(*extent)]
        passage = passage.substitute(extent, " ".join(parts[::order]) if is_full else parts[1])
    return passage
