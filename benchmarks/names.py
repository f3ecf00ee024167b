"""How well names are grouped: pairwise scores on DocRED's people and organisations.

    python -m benchmarks.names test.json --half dev

The documents at even places in the file are dev, and those at odd places are test. The input is
each document's tokens, sentences and mentions of all types.
"""

import argparse
import json
import lzma
from collections.abc import Iterable
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_relvote import group_mentions

type Pair = tuple[Span, Span]

_TYPES = {"PER", "ORG"}
_KEY = "mentions"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a DocRED file, plain or .xz")
    parser.add_argument("--half", choices=["dev", "test"], default="dev")
    arguments = parser.parse_args()
    precision, recall, f1 = score_names(arguments.file, arguments.half)
    print(f"precision {precision:.1%}  recall {recall:.1%}  F1 {f1:.1%}")


def score_names(path: Path, half: str) -> tuple[float, float, float]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as file:
        records = json.load(file)[half == "test" :: 2]
    vocab = spacy.blank("en").vocab
    n_right = n_found = n_gold = 0
    for record in records:
        gold, found = find_pairs(vocab, record)
        n_right += len(gold & found)
        n_found += len(found)
        n_gold += len(gold)
    return n_right / n_found, n_right / n_gold, 2 * n_right / (n_found + n_gold)


def find_pairs(vocab: Vocab, record: dict[str, Any]) -> tuple[set[Pair], set[Pair]]:
    """The pairs of mentions that are one entity: in the corpus, and as we group them."""
    sentences = record["sents"]
    starts = [0, *accumulate(map(len, sentences))]
    words = [word for sentence in sentences for word in sentence]
    doc = Doc(vocab, words, sent_starts=[i in starts for i in range(len(words))])
    gold = [
        [Span(doc, *(starts[m["sent_id"]] + i for i in m["pos"]), m["type"]) for m in entity]
        for entity in record["vertexSet"]
    ]
    doc.spans[_KEY] = [span for entity in gold for span in entity]
    return _pairs(gold), _pairs(each.mentions for each in group_mentions(doc, spans_key=_KEY))


def _pairs(entities: Iterable[Iterable[Span]]) -> set[Pair]:
    kept = (sorted({span for span in spans if span.label_ in _TYPES}) for spans in entities)
    return {pair for spans in kept for pair in combinations(spans, 2)}


if __name__ == "__main__":
    main()
