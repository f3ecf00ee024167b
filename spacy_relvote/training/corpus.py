"""Reading parsed `.spacy` corpora as examples for `spacy train`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch, resolve_dot_names
from spacy.vocab import Vocab

from ..annotation.arguments import has_arguments
from ..annotation.gold_facts import count_gold_facts
from ..annotation.relations import count_relations, is_annotated
from ..annotation.sampling import Sample, take_sample
from ..arrays.batching import batch_by_size
from ..errors import RelvoteError, check_choice, check_range
from ..evaluation.matching import NOT_ANNOTATED
from ..io.corpus_files import corpus_files, read_docs, read_shuffled
from ..io.provenance import describe, fingerprint, get_stamp, has_vectors
from ..pairs.generator import CandidateGenerator
from ..pipeline.components import entity_components, get_relation_pipe
from .examples import ExampleMaker, with_gold_entities
from .passages import cut_passages

# The key in a predicted Doc's user data that tells the batcher its number of candidate pairs.
N_PAIRS = "relvote_pairs"
# A recogniser learns from Docs without pairs too: so many tokens fill a batch as one pair does.
_TOKENS_PER_PAIR = 8
_STREAMED_TOKENS = 20_000


@dataclass
class _Kept:
    state: object
    sample: Sample[Example]
    counted_by: CandidateGenerator | None = None


# `spacy train` makes several readers and calls each several times, which would cost as much as
# training a small committee. A pipeline keeps each corpus as its files were when last read.
_KEPT: WeakKeyDictionary[Language, dict[_Corpus, _Kept]] = WeakKeyDictionary()


def build_corpus(
    path: Path | None,
    limit: int = 0,
    entities: str = "gold",
    base: str | None = None,
    passage_tokens: int = 0,
    parse: bool = True,
) -> Callable[[Language], Iterator[Example]]:
    """Read a `.spacy` file or a folder of them; `limit` is a number of Docs, or 0 for all.

    The predicted Docs have the corpus's parse and none of its relations. Their `entities` are
    the `gold` ones, or `predicted` by the pipeline's recogniser or else by that of `base`.
    Unless `passage_tokens` is 0, long Docs are cut into passages of about that length. Without
    `parse` they have no tags or parse, and the tokens and sentences of the pipeline in training.
    """
    check_range("limit", limit, 0)
    check_range("passage_tokens", passage_tokens, 0)
    check_choice("entities", entities, ("gold", "predicted"))
    return _Corpus(path and Path(path), limit, entities, base, passage_tokens, parse)


def read_annotated(vocab: Vocab, path: Path, limit: int = 0) -> Iterator[Doc]:
    """The Docs of a corpus, which must have relations."""
    has_relation = False
    for place, doc in islice(read_docs(vocab, path), limit or None):
        if not is_annotated(doc):
            raise RelvoteError(f"{place} has no relation annotation. {NOT_ANNOTATED}")
        has_relation = has_relation or count_relations(doc) + count_gold_facts(doc) > 0
        yield doc
    if not has_relation:
        raise RelvoteError(f"{path} holds no relations. Convert data that has some.")


def read_gold(
    vocab: Vocab, path: Path, limit: int = 0, *, check_vectors: bool = True
) -> Iterator[Doc]:
    """The same, if they were made with the vocabulary's vectors."""
    checked = cache(partial(has_vectors, vocab))
    for doc in read_annotated(vocab, path, limit):
        if (stamp := get_stamp(doc)) and check_vectors and not checked(stamp["vectors"]):
            raise RelvoteError(
                f"{path} was converted with {describe(stamp['base'], stamp['vectors'])}, and the "
                f"pipeline has {describe(None, fingerprint(vocab))}. Use one --base for both."
            )
        yield doc


def read_examples(nlp: Language, *, path: Path) -> Iterator[Example]:
    """A corpus as examples whose arguments are given."""
    spans_key = get_relation_pipe(nlp).generator.spans_key
    return (with_gold_entities(doc, spans_key) for doc in read_gold(nlp.vocab, path))


@dataclass(frozen=True)
class _Corpus:
    path: Path | None
    limit: int
    entities: str
    base: str | None
    passage_tokens: int
    parse: bool

    def __call__(self, nlp: Language) -> Iterator[Example]:
        sample = self.sample(nlp)
        # Initialising goes over the corpus half a dozen times, and a sample is enough for it.
        if len(sample.items) == sample.n_items or not get_relation_pipe(nlp).labels:
            return iter(sample.items)
        # Taking the sample has checked each Doc. A corpus may be sorted by its source or label.
        read = partial(read_gold, limit=self.limit) if self.limit else read_shuffled
        golds = self._cut(read(nlp.vocab, self._path))
        chunks = map(self._maker(nlp), batch_by_size(golds, len, _STREAMED_TOKENS))
        return chain.from_iterable(_count_pairs(nlp, chunk) for chunk in chunks)

    def sample(self, nlp: Language) -> Sample[Example]:
        voter, corpora = get_relation_pipe(nlp), _KEPT.setdefault(nlp, {})
        files = [(f, f.stat().st_mtime_ns) for f in corpus_files(self._path) if f.exists()]
        state = files, voter.configured_generator.spans_key
        if self not in corpora or corpora[self].state != state:
            docs = self._cut(read_gold(nlp.vocab, self._path, self.limit))
            golds, *counts = take_sample(docs, lambda doc: doc)
            corpora[self] = _Kept(state, Sample(self._maker(nlp)(golds), *counts))
        kept = corpora[self]
        # Which pairs are candidates is settled when the pipe is initialised.
        if voter.labels and kept.counted_by != voter.generator:
            _count_pairs(nlp, kept.sample.items)
            kept.counted_by = voter.generator
        return kept.sample

    @property
    def _path(self) -> Path:
        if self.path is None:
            raise RelvoteError("A corpus has no path. Pass both --paths.train and --paths.dev.")
        return self.path

    def _maker(self, nlp: Language) -> ExampleMaker:
        return ExampleMaker(nlp, entities=self.entities, base=self.base, parse=self.parse)

    def _cut(self, golds: Iterator[Doc]) -> Iterator[Doc]:
        if self.passage_tokens:
            return (each for doc in golds for each in cut_passages(doc, self.passage_tokens))
        return golds


def _count_pairs(nlp: Language, examples: Sequence[Example]) -> Sequence[Example]:
    generator, by_tokens = get_relation_pipe(nlp).generator, bool(entity_components(nlp))
    for batch in minibatch(examples, 256):
        docs = [
            each.predicted if has_arguments(each.predicted, generator.spans_key) else each.reference
            for each in batch
        ]
        candidates, _ = generator(docs, ["DEP"], None)
        for example, count in zip(batch, np.diff(candidates.doc_bounds()).tolist(), strict=True):
            least = len(example) // _TOKENS_PER_PAIR if by_tokens else 0
            example.predicted.user_data[N_PAIRS] = max(count, least)
    return examples


def read_configured(nlp: Language, corpus: str) -> Iterator[Example]:
    """The "train" or "dev" corpus of the pipeline's config."""
    return iter(_get_reader(nlp, corpus)(nlp))


def sample_configured(nlp: Language, corpus: str) -> Sample[Example]:
    """As much of that corpus as fits in memory."""
    reader = _get_reader(nlp, corpus)
    if isinstance(reader, _Corpus):
        return reader.sample(nlp)
    return take_sample(reader(nlp), lambda example: example.reference)


def _get_reader(nlp: Language, corpus: str) -> Callable[[Language], Iterable[Example]]:
    config = nlp.config.interpolate()
    (reader,) = resolve_dot_names(config, [config["training"][f"{corpus}_corpus"]])
    return reader


def check_parsed_by(docs: Iterable[Doc], base: str, corpus: str) -> None:
    """Require that `convert`, if it made the corpus, used the base named."""
    for doc in docs:
        if (parser := get_stamp(doc).get("base", base)) != base:
            raise RelvoteError(
                f"{corpus} was converted with {parser}, and the pipeline's base is {base}. "
                "Use one --base for both."
            )
