"""The sets of Docs that the systems are timed on, all drawn from one parsed corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, DocBin, Span
from spacy.util import minibatch
from spacy.vocab import Vocab

from spacy_relvote import RelvoteError
from spacy_relvote.annotation.arguments import get_arguments, set_arguments
from spacy_relvote.annotation.relations import copy_without_relations
from spacy_relvote.pairs.candidates import Candidates
from spacy_relvote.pairs.generator import CandidateGenerator
from spacy_relvote.pairs.suggester import build_sentence_pairs

SHORT, LONG, SPARSE, DENSE = THROUGHPUT_WORKLOADS = "short", "long", "sparse", "dense"
SENTENCE = "sentence"

_DOCS_JOINED = 20
_LATENCY_DOCS = 100


@dataclass(frozen=True)
class Workload:
    """Serialised Docs with entities and a parse, and the words and candidate pairs of each."""

    data: bytes
    words: list[int]
    pairs: list[int]

    @classmethod
    def pack(cls, docs: Sequence[Doc]) -> Workload:
        data = DocBin(docs=docs, store_user_data=True).to_bytes()
        return cls(data, [len(doc) for doc in docs], _count_pairs(docs))

    def unpack(self, vocab: Vocab) -> list[Doc]:
        return list(DocBin().from_bytes(self.data).get_docs(vocab))

    def size(self, n_docs: int | None = None) -> dict[str, int]:
        """The counts for the first `n_docs` Docs, or for all."""
        words, pairs = self.words[:n_docs], self.pairs[:n_docs]
        return {"docs": len(words), "words": sum(words), "pairs": sum(pairs)}


def make_workloads(corpus: Path, *, names: Sequence[str], max_docs: int) -> dict[str, Workload]:
    """The named workloads and the single sentences, less those that the corpus cannot supply."""
    # This imports torch, which a peer's process should not be charged for.
    from spacy_relvote.io.corpus_files import read_docs

    docs = _spread([doc for _, doc in read_docs(Vocab(), corpus) if len(doc)])
    if not docs:
        raise RelvoteError(f"{corpus} holds no Docs. Make it with 'spacy relvote convert'.")
    docs = [copy_without_relations(doc) for doc in docs[: max_docs or None]]
    n_sentences = np.array([sum(1 for _ in doc.sents) for doc in docs])
    density = np.array([len(get_arguments(doc, None)) for doc in docs]) / n_sentences
    low, high = np.percentile(density, [25, 75])

    def where(mask: np.ndarray) -> list[Doc]:
        return _spread([docs[number] for number in np.flatnonzero(mask)])

    sets = {
        SHORT: docs,
        LONG: _spread([_join(group) for group in minibatch(docs, _DOCS_JOINED)]),
        # SemEval has two entities in every sentence, and so has neither of these.
        SPARSE: where((density <= low) & (low < high)),
        DENSE: where((density >= high) & (low < high)),
        SENTENCE: where(n_sentences == 1)[:_LATENCY_DOCS],
    }
    return {name: Workload.pack(sets[name]) for name in (*names, SENTENCE) if sets[name]}


def find_candidates(docs: Sequence[Doc]) -> Candidates:
    """The unordered pairs that a pipe with the default settings judges."""
    return CandidateGenerator(build_sentence_pairs(), None, {})(docs, ["DEP"], None)[0]


def _count_pairs(docs: Sequence[Doc]) -> list[int]:
    return np.diff(find_candidates(docs).doc_bounds()).tolist()


def _spread(docs: Sequence[Doc]) -> list[Doc]:
    """Order the Docs so that the first few have about the same mix of sizes as all of them.

    A slow system is timed on a prefix. A few crowded sentences hold much of a corpus's pairs, so
    a random prefix would often be far cheaper or dearer than the whole.
    """
    by_cost = np.lexsort(([len(doc) for doc in docs], _count_pairs(docs)))
    # Multiples of the golden ratio cover the unit interval evenly, however many are taken.
    quantiles = (0.5 + np.arange(len(docs)) * (5**0.5 - 1) / 2) % 1
    return [docs[number] for number in by_cost[quantiles.argsort().argsort()]]


def _join(docs: Sequence[Doc]) -> Doc:
    parts = [doc.copy() for doc in docs]
    for part in parts:
        # `from_docs` warns of each key that it cannot shift, such as the corpus's stamp.
        part.user_data = {key: value for key, value in part.user_data.items() if key[0] == "._."}
    joined = Doc.from_docs(parts)
    spans, offset = [], 0
    for part in parts:
        for span in get_arguments(part, None):
            spans.append(Span(joined, offset + span.start, offset + span.end, span.label))
        offset += len(part)
    set_arguments(joined, spans)
    return joined
