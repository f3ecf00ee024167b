"""The word lists of `words.json`. Its words are in lower case, and `a=b` maps one to another."""

import json
from pathlib import Path

_LISTS = {
    name: " ".join(lines).split()
    for name, lines in json.loads(Path(__file__).with_name("words.json").read_bytes()).items()
}

MALE, FEMALE = "male", "female"


def word_set(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in _LISTS.get(name, ()))


def word_map(name: str) -> dict[str, str]:
    return dict(pair.replace("_", " ").split("=") for pair in _LISTS[name])


def word_classes(ending: str, *classes: str) -> dict[str, str]:
    """For each word of the lists `<class>_<ending>`, its class."""
    return {word: each for each in classes for word in _LISTS[f"{each}_{ending}"]}
