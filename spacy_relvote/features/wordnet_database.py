"""Extracting from a WordNet database the little that the token feature needs."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays.keys import Array
from ..errors import RelvoteError

N_SUPERSENSES = 45
# WordNet's parts of speech, with the suffix of their files.
_FILES = {"n": "noun", "v": "verb", "a": "adj"}


def extract(path: Path) -> dict[str, Array]:
    """Every inflected form of one word, and each synset's supersense and first hypernym.

    `words` is UTF-8 with a line a form; `parts` and `synsets` have each form's part of speech and
    first sense. Synsets and supersenses count from 1, and 0 is none.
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
        (form, ord(part), number(senses[0]))
        for part in _FILES
        for form in sorted(set(_forms(reader, path, part)))
        if "_" not in form and (senses := reader.synsets(form, part))
    ]
    words, parts, synsets = zip(*entries, strict=True)
    return {
        "words": np.frombuffer("\n".join(words).encode(), np.uint8),
        "parts": np.array(parts, np.uint8),
        "synsets": np.array(synsets, np.int32),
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
    irregular = (path / f"{_FILES[part]}.exc").read_text()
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
        raise RelvoteError("Reading a WordNet database needs NLTK: pip install nltk.") from error

    class Reader(WordNetCorpusReader):
        """Does without two files that Debian leaves out: supersenses go by number."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{n} {n} 0\n" for n in range(N_SUPERSENSES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            return None

    # NLTK reads only the folders on its data path.
    nltk.data.path.append(str(path.resolve()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Reader(str(path.resolve()), None)
