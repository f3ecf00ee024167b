"""WordNet as a token feature: the supersense and the hypernyms of a word's first sense."""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.symbols import ADJ, NOUN, PROPN, VERB

from ..arrays.keys import Array, combine, distinct, find
from ..pairs.candidates import Candidates
from .token_features import TokenFeature, build_attribute
from .wordnet_database import N_SUPERSENSES, extract

# What `extract` gives for WordNet 3.0, as scripts/extract_wordnet.py saves it.
BUNDLED = Path(__file__).with_name("wordnet.npz")

_LOWER = build_attribute("LOWER")
_PART_OF_POS = np.zeros(max(POS_IDS.values()) + 1, np.uint64)
_PART_OF_POS[[NOUN, PROPN, VERB, ADJ]] = [*b"nnva"]
_N_ANCESTORS = 12


def build_wordnet(path: str | None = None) -> TokenFeature:
    """`path` is a folder with a database (`data.noun`, ...) to use in place of the package's copy.

    Only training reads either.
    """
    return TokenFeature(_read, partial(_load, path), name="WordNet", is_clean=True)


def _read(batch: Candidates, data: Mapping[str, Array]) -> Array:
    """(tokens, 1 + ancestors): the supersense, the synset, its hypernym, and so on."""
    forms = combine(_LOWER.read(batch, {}), _PART_OF_POS[batch.tokens.pos])
    firsts, numbers = distinct(forms)
    places = find(forms[firsts], data["forms"])
    chain = [np.where(places < 0, 0, data["synsets"][places])]
    while len(chain) < _N_ANCESTORS:
        chain.append(data["hypernyms"][chain[-1]])
    ancestors = np.array(chain)
    supersenses = data["supersenses"][ancestors[:1]]
    keys = np.concatenate([supersenses, (ancestors + N_SUPERSENSES) * (ancestors > 0)])
    return keys.T.astype(np.uint64)[numbers]


@cache
def _load(path: str | None) -> dict[str, Array]:
    """The extract, with its forms as sorted keys."""
    data = dict(np.load(BUNDLED)) if path is None else extract(Path(path))
    words = [get_string_id(word) for word in data.pop("words").tobytes().decode().split("\n")]
    forms = combine(np.array(words, np.uint64), data.pop("parts"))
    order = np.argsort(forms)
    return {**data, "forms": forms[order], "synsets": data["synsets"][order]}
