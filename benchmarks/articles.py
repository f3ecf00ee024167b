"""How a raw-text pipeline's scores depend on the form of its input.

    python -m benchmarks.articles training/model-best corpus/conll04/test.spacy

The corpus has one sentence in each Doc. It is scored from strings, from its own tokens, and joined
into articles.
"""

import argparse
import warnings
from collections.abc import Iterable, Sequence
from itertools import batched
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_relvote.evaluation.entities import score_entities
from spacy_relvote.evaluation.scorer import score_relations
from spacy_relvote.io.corpus_files import read_docs
from spacy_relvote.text.layout import CLOSERS, STOPS

_SENTENCES_JOINED = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()
    nlp = spacy.load(arguments.model)
    golds = [doc for _, doc in read_docs(nlp.vocab, arguments.corpus)]
    _report("Strings", nlp, (doc.text for doc in golds), golds)
    _report("The corpus's tokens", nlp, map(_own_tokens, golds), golds)
    whole = [doc for doc in golds if doc.text.rstrip(f"{CLOSERS} ").endswith(tuple(STOPS))]
    _report("Strings that end in a stop", nlp, (doc.text for doc in whole), whole)
    for name, docs in {"Those as articles": whole, "All as articles": golds}.items():
        articles = _join(docs)
        _report(name, nlp, (doc.text for doc in articles), articles)


def _own_tokens(gold: Doc) -> Doc:
    words, spaces = [token.text for token in gold], [bool(token.whitespace_) for token in gold]
    return Doc(gold.vocab, words, spaces, sent_starts=[token.i == 0 for token in gold])


def _join(docs: Sequence[Doc]) -> list[Doc]:
    with warnings.catch_warnings():
        # spaCy warns that it drops each Doc's stamp.
        warnings.filterwarnings("ignore", r"\[W102\]")
        return [Doc.from_docs([*each]) for each in batched(docs, _SENTENCES_JOINED, strict=False)]


def _report(name: str, nlp: Language, inputs: Iterable[str | Doc], golds: Sequence[Doc]) -> None:
    examples = [*map(Example, nlp.pipe(inputs), golds, strict=True)]
    entities, relations = score_entities(examples), score_relations(examples)
    print(f"{name:28}entities {entities['ents_f']:.1%}  relations {relations['rel_micro_f']:.1%}")


if __name__ == "__main__":
    main()
