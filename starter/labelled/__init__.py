"""The model-labelled sentences and articles, which are stored as offsets into public texts."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import srsly

from ..facts import Fact, Passage
from ..texts import SOURCES, fingerprint, read_articles, read_passages

FOLDER = Path(__file__).parent
_PERSONAL = re.compile(r"\b([Hh]e|[Hh]im|[Hh]is|[Ss]he|[Hh]er)\b(?!-)")


class Article(NamedTuple):
    """A fact is all the names of its head, its label, and all the names of its tail."""

    text: str
    facts: list[tuple[list[str], str, list[str]]]


def read_sentences(texts: Path) -> Iterator[Passage]:
    for source in SOURCES:
        passages = {fingerprint(text): text for text in read_passages(texts, source)}
        rows = [*srsly.read_jsonl(FOLDER / f"{source}.jsonl")]
        if n_missing := sum(row["hash"] not in passages for row in rows):
            warnings.warn(f"{texts} lacks {n_missing} sentences of '{source}'.", stacklevel=2)
        for row in (row for row in rows if row["hash"] in passages):
            text = passages[row["hash"]][slice(*row["extent"])]
            extents = [(start, end) for start, end, _ in row["mentions"]]
            mentions = {(start, end): name for start, end, name in row["mentions"]}
            for found in _PERSONAL.finditer(text):
                if not any(start <= found.start() < end for start, end in extents):
                    mentions[found.span()] = "PERSON"
            facts = [
                Fact(extents[head], label, extents[tail]) for head, label, tail in row["facts"]
            ]
            yield Passage(text, row["hash"], facts, mentions=mentions)


def read_news(texts: Path, part: str) -> Iterator[Article]:
    """`part` is dev or test."""
    articles = read_articles(texts)
    for row in srsly.read_jsonl(FOLDER / f"articles-{part}.jsonl"):
        text = articles[row["hash"]]
        names = [[text[start:end] for start, end in each] for each in row["entities"]]
        yield Article(text, [(names[a], label, names[b]) for a, label, b in row["facts"]])
