"""What `fact_merger` costs, in CPU time on one thread.

python -m benchmarks.facts share training/model-best texts.jsonl
python -m benchmarks.facts growth
"""

import gc
import time
from collections.abc import Callable
from itertools import batched, pairwise
from pathlib import Path
from string import ascii_lowercase

import spacy
import srsly
import torch
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from typer import Typer

from spacy_relvote import Relation

_BATCH_WORDS = 10_000
_SIZES = 2_500, 10_000, 40_000

app = Typer(add_completion=False)


@app.command()
def share(model: str, texts: Path) -> None:
    """Each batch of the JSONL file's texts goes through the pipeline once, and then the merger."""
    torch.set_num_threads(1)
    nlp = spacy.load(model, exclude=["fact_merger"])
    merger = nlp.create_pipe("fact_merger")
    lines = [row["text"] for row in srsly.read_jsonl(texts)]
    n_words = sum(len(line.split()) for line in lines)
    first, *batches = batched(lines, max(1, len(lines) * _BATCH_WORDS // n_words), strict=False)
    for doc in nlp.pipe(first):
        merger(doc)
    gc.freeze()
    before = merging = n_facts = 0
    for batch in batches:
        start = time.process_time()
        docs = [*nlp.pipe(batch)]
        middle = time.process_time()
        for doc in docs:
            merger(doc)
        before, merging = before + middle - start, merging + time.process_time() - middle
        n_facts += sum(len(doc._.facts) for doc in docs)
    n_words -= sum(len(line.split()) for line in first)
    print(f"{n_words:,} words, {n_facts:,} facts, {n_words / before:,.0f} words a second")
    print(f"fact_merger adds {merging / before:.1%}")


@app.command()
def growth() -> None:
    """Microseconds a mention, in Docs of ever more mentions. They stay level if it is linear."""
    nlp = spacy.blank("en")
    merger = nlp.add_pipe("fact_merger")
    gc.freeze()
    print(f"{'Mentions':28}", *(f"{size:7,}" for size in _SIZES))
    for name, shape in SHAPES.items():
        times = []
        for size in _SIZES:
            doc = build_doc(nlp.vocab, shape, size)
            start = time.process_time()
            facts = merger(doc)._.facts
            times.append((time.process_time() - start) / size * 1e6)
        print(f"{name:28}", *(f"{each:7.0f}" for each in times), f"{len(facts):7,} facts")


def build_doc(vocab: Vocab, shape: Callable[[int], tuple[str, str]], size: int) -> Doc:
    """Each mention is related to the next."""
    words, extents = list[str](), []
    for text, label in map(shape, range(size)):
        extents.append((len(words), len(words) + len(text.split()), label))
        words += [*text.split(), "left", "."]
    doc = Doc(vocab, words, sent_starts=[word == "." for word in [".", *words[:-1]]])
    doc.ents = spans = [Span(doc, *extent) for extent in extents]
    doc._.relations = [Relation(head, tail, "met") for head, tail in pairwise(spans)]
    return doc


def _word(number: int) -> str:
    return "".join(ascii_lowercase[number // 26**place % 26] for place in range(4)).title()


SHAPES: dict[str, Callable[[int], tuple[str, str]]] = {
    "All different": lambda n: (f"{_word(n)} {_word(n)}son", "PERSON"),
    "All the same": lambda n: ("Laura Chen", "PERSON"),
    "One surname": lambda n: (f"{_word(n)} Chen" if n % 4 else "Chen", "PERSON"),
    "Surnames shared by 40": lambda n: (f"{_word(n)} {_word(n // 40)}son", "PERSON"),
    "Firms with one word": lambda n: (f"Acme {_word(n)} Group" if n % 4 else "Acme", "ORG"),
    "One acronym": lambda n: (f"A{_word(n).lower()} Big Club" if n % 4 else "ABC", "ORG"),
    "Half are pronouns": lambda n: ("He" if n % 2 else f"{_word(n)} Chen", "PERSON"),
    "Half are descriptions": lambda n: ("The firm" if n % 2 else _word(n % 100), "ORG"),
}

if __name__ == "__main__":
    app()
