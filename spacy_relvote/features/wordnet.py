"""WordNet as a token feature: the supersense and the hypernyms of a word's first sense."""

import io
import warnings
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from spacy.symbols import ADJ, NOUN, PROPN, VERB

from ..candidates import Candidates
from ..errors import RelvoteError
from ..ragged import Array, combine, find
from .token_features import TokenFeature, build_attribute

# WordNet's parts of speech, with the suffix of their files.
_FILES = {"n": "noun", "v": "verb", "a": "adj"}
_PART_OF_POS = {NOUN: "n", PROPN: "n", VERB: "v", ADJ: "a"}
_N_SUPERSENSES = 45
_N_ANCESTORS = 12


def build_wordnet(path: str = "/usr/share/wordnet") -> TokenFeature:
    """`path` is a folder with WordNet's database (`data.noun`, ...). Only training reads it."""
    return TokenFeature(_read, partial(_load, Path(path)))


def _read(batch: Candidates, data: Mapping[str, Array]) -> Array:
    """(tokens, 1 + ancestors): the supersense, the synset, its hypernym, and so on."""
    parts = np.zeros_like(batch.tokens.pos)
    for pos, part in _PART_OF_POS.items():
        parts[batch.tokens.pos == pos] = ord(part)
    places = find(combine(build_attribute("LOWER").read(batch, {}), parts), data["forms"])
    chain = [np.where(places < 0, 0, data["synsets"][places])]
    while len(chain) < _N_ANCESTORS:
        chain.append(data["hypernyms"][chain[-1]])
    ancestors = np.stack(chain, axis=1)
    supersenses = data["supersenses"][ancestors[:, :1]]
    return np.hstack([supersenses, (ancestors + _N_SUPERSENSES) * (ancestors > 0)])


@cache
def _load(path: Path) -> dict[str, Array]:
    """The synset of every inflected form, and each synset's supersense and first hypernym.

    Synsets and supersenses count from 1, and 0 is none.
    """
    reader = _open(path)
    numbers: dict[Any, int] = {}
    supersenses, hypernyms = [0], [0]

    def number(synset: Any) -> int:
        if synset not in numbers:
            numbers[synset] = place = len(supersenses)
            supersenses.append(int(synset.lexname()) + 1)
            hypernyms.append(0)
            if above := synset.hypernyms() or synset.instance_hypernyms():
                hypernyms[place] = number(min(above, key=lambda each: each.offset()))
        return numbers[synset]

    entries = [
        (get_string_id(form), ord(part), number(senses[0]))
        for part in _FILES
        for form in sorted(set(_forms(reader, path, part)))
        if "_" not in form and (senses := reader.synsets(form, part))
    ]
    words, parts, synsets = np.array(entries, np.uint64).T
    forms = combine(words, parts)
    order = np.argsort(forms)
    return {
        "forms": forms[order],
        "synsets": synsets[order].astype(np.int32),
        "supersenses": np.array(supersenses, np.uint8),
        "hypernyms": np.array(hypernyms, np.int32),
    }


def _forms(reader: Any, path: Path, part: str) -> Iterator[str]:
    """Every string that WordNet's morphology reduces to one of its lemmas."""
    for lemma in reader.all_lemma_names(part):
        yield lemma
        for inflected, plain in reader.MORPHOLOGICAL_SUBSTITUTIONS[part]:
            if lemma.endswith(plain):
                yield lemma.removesuffix(plain) + inflected
    irregular = (path / f"{_FILES[part]}.exc").read_text(encoding="utf-8")
    yield from (line.split()[0] for line in irregular.splitlines())


def _open(path: Path) -> Any:
    if not (path / "data.noun").is_file():
        raise RelvoteError(
            f"There is no WordNet database (data.noun) in {path}. Install Debian's wordnet-base, "
            "or unpack WordNet 3 and give its 'dict' folder as the feature's 'path'."
        )
    try:
        import nltk.data
        from nltk.corpus.reader import WordNetCorpusReader
    except ImportError as error:
        raise RelvoteError("Training with WordNet needs NLTK: pip install nltk.") from error

    class Reader(WordNetCorpusReader):
        """Does without two files that Debian leaves out: supersenses go by number."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{n} {n} 0\n" for n in range(_N_SUPERSENSES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            return None

    # NLTK reads only the folders on its data path.
    nltk.data.path.append(str(path.resolve()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Reader(str(path.resolve()), None)
