"""Reading parsed `.spacy` corpora as examples for `spacy train`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch, resolve_dot_names
from spacy.vocab import Vocab

from ..annotation.arguments import (
    OVERLAPPING_KEY,
    find_spans_key,
    get_arguments,
    has_arguments,
    move_span,
    set_arguments,
    spans_nest,
)
from ..annotation.relations import copy_without_relations, count_relations, is_annotated
from ..errors import RelvoteError, check_choice, check_range
from ..evaluation.matching import NOT_ANNOTATED
from ..io.corpus_files import corpus_files, read_docs
from ..io.provenance import describe, fingerprint, get_stamp, has_vectors, load_pipeline
from ..pairs.generator import CandidateGenerator
from ..pipeline.components import (
    add_sentences,
    entity_components,
    get_relation_pipe,
    load_parser,
    remove_unused,
)
from ..pipeline.factories import SPANCAT_KEY, USE_SPANS
from .passages import cut_passages
from .retokenization import from_strings, retokenize

# The key in a predicted Doc's user data that tells the batcher its number of candidate pairs.
N_PAIRS = "relvote_pairs"
# A recogniser learns from Docs without pairs too: so many tokens fill a batch as one pair does.
_TOKENS_PER_PAIR = 8


@dataclass
class _Kept:
    state: object
    examples: list[Example]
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
) -> Callable[[Language], Iterator[Example]]:
    """Read a `.spacy` file or a folder of them; `limit` is a number of Docs, or 0 for all.

    The predicted Docs have the corpus's parse and none of its relations. Their `entities` are
    the `gold` ones, or `predicted` by the pipeline's recogniser or else by that of `base`.
    Unless `passage_tokens` is 0, long Docs are cut into passages of about that length.
    """
    check_range("limit", limit, 0)
    check_range("passage_tokens", passage_tokens, 0)
    check_choice("entities", entities, ("gold", "predicted"))
    return _Corpus(path and Path(path), limit, entities, base, passage_tokens)


def read_annotated(vocab: Vocab, path: Path, limit: int = 0) -> Iterator[Doc]:
    """The Docs of a corpus, which must have relations."""
    has_relation = False
    for place, doc in islice(read_docs(vocab, path), limit or None):
        if not is_annotated(doc):
            raise RelvoteError(f"{place} has no relation annotation. {NOT_ANNOTATED}")
        has_relation = has_relation or count_relations(doc) > 0
        yield doc
    if not has_relation:
        raise RelvoteError(f"{path} holds no relations. Convert data that has some.")


def read_gold(vocab: Vocab, path: Path, limit: int = 0) -> Iterator[Doc]:
    """The same, if they were made with the vocabulary's vectors."""
    checked = cache(partial(has_vectors, vocab))
    for doc in read_annotated(vocab, path, limit):
        if (stamp := get_stamp(doc)) and not checked(stamp["vectors"]):
            raise RelvoteError(
                f"{path} was converted with {describe(stamp['base'], stamp['vectors'])}, and the "
                f"pipeline has {describe(None, fingerprint(vocab))}. Use one --base for both."
            )
        yield doc


def read_examples(nlp: Language, *, path: Path) -> Iterator[Example]:
    """A corpus as examples whose arguments are given."""
    spans_key = get_relation_pipe(nlp).generator.spans_key
    return (with_gold_entities(doc, spans_key) for doc in read_gold(nlp.vocab, path))


def with_gold_entities(reference: Doc, spans_key: str | None) -> Example:
    """The predicted Doc lacks only the relations, and has its arguments where the pipe looks."""
    doc = copy_without_relations(reference)
    if not has_arguments(doc, None):
        doc.set_ents([])
    if spans_key is not None and spans_key not in doc.spans:
        doc.spans[spans_key] = get_arguments(doc, None)
    return Example(doc, reference)


@dataclass(frozen=True)
class _Corpus:
    path: Path | None
    limit: int
    entities: str
    base: str | None
    passage_tokens: int

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.path is None:
            raise RelvoteError("A corpus has no path. Pass both --paths.train and --paths.dev.")
        voter, corpora = get_relation_pipe(nlp), _KEPT.setdefault(nlp, {})
        files = [(f, f.stat().st_mtime_ns) for f in corpus_files(self.path) if f.exists()]
        state = files, voter.configured_generator.spans_key
        if self not in corpora or corpora[self].state != state:
            corpora[self] = _Kept(
                state, self._read(nlp, self.path, voter.configured_generator.spans_key)
            )
        kept = corpora[self]
        # Which pairs are candidates is settled when the pipe is initialised.
        if voter.labels and kept.counted_by != voter.generator:
            _count_pairs(kept.examples, voter.generator, by_tokens=bool(entity_components(nlp)))
            kept.counted_by = voter.generator
        return iter(kept.examples)

    def _read(self, nlp: Language, path: Path, spans_key: str | None) -> list[Example]:
        golds = list(read_gold(nlp.vocab, path, self.limit))
        if self.passage_tokens:
            golds = [each for doc in golds for each in cut_passages(doc, self.passage_tokens)]
        has_recogniser = bool(entity_components(nlp))
        if self.entities == "gold" and not has_recogniser:
            return [with_gold_entities(doc, spans_key) for doc in golds]
        # From here on, the saved pipeline starts from strings, with the base's tokens.
        source = spans_key if spans_key is not None else find_spans_key(golds)
        name = self.base or nlp.config.interpolate()["paths"].get("base")
        parser = (
            load_parser(name, lemmas=golds[0].has_annotation("LEMMA"), vocab=nlp.vocab)
            if name
            else None
        )
        golds = retokenize(golds, parser, source) if parser else golds
        if not has_recogniser:
            return self._with_base_entities(nlp.vocab, golds)
        docs = golds if self.entities == "gold" or parser is None else from_strings(golds, parser)
        return self._for_recogniser(nlp, docs, golds, source, spans_key)

    def _for_recogniser(
        self,
        nlp: Language,
        docs: Sequence[Doc],
        golds: Sequence[Doc],
        source: str | None,
        spans_key: str | None,
    ) -> list[Example]:
        """A recogniser learns nothing about a token whose entity is given, so none is."""
        examples = []
        for parsed, gold in zip(docs, golds, strict=True):
            place = source if source in gold.spans else None
            spans = get_arguments(gold, place) if has_arguments(gold, place) else []
            set_arguments(gold, spans)
            if USE_SPANS in nlp.component_names:
                gold.spans[SPANCAT_KEY] = list(spans)
            doc = _without_arguments(parsed)
            if self.entities == "gold":
                doc.spans[spans_key or OVERLAPPING_KEY] = [move_span(span, doc) for span in spans]
            examples.append(Example(doc, gold))
        if USE_SPANS not in nlp.component_names and spans_nest(golds):
            warnings.warn(
                f"The spans of {self.path} nest, and 'ner' finds only the outer ones. For a "
                "'spancat', run 'spacy relvote init-config --with-ner' with --train.",
                stacklevel=2,
            )
        return examples

    def _with_base_entities(self, vocab: Vocab, golds: Sequence[Doc]) -> list[Example]:
        base = load_pipeline(self.base, vocab=vocab) if self.base else None
        if base is None or not entity_components(base):
            raise RelvoteError(
                f"The entities of {self.path} are to be predicted, but neither the pipeline nor "
                "the reader's 'base' has a recogniser. Use 'init-config --with-ner'."
            )
        remove_unused(base, lemmas=golds[0].has_annotation("LEMMA"))
        add_sentences(base)
        return [*map(Example, from_strings(golds, base), golds, strict=True)]


def _without_arguments(gold: Doc) -> Doc:
    doc = copy_without_relations(gold)
    doc.set_ents([], default="missing")
    for key in (OVERLAPPING_KEY, SPANCAT_KEY):
        doc.spans.pop(key, None)
    return doc


def _count_pairs(
    examples: Sequence[Example], generator: CandidateGenerator, *, by_tokens: bool
) -> None:
    for batch in minibatch(examples, 256):
        docs = [
            each.predicted if has_arguments(each.predicted, generator.spans_key) else each.reference
            for each in batch
        ]
        candidates, _ = generator(docs, ["DEP"], None)
        for example, count in zip(batch, np.diff(candidates.doc_bounds()).tolist(), strict=True):
            least = len(example) // _TOKENS_PER_PAIR if by_tokens else 0
            example.predicted.user_data[N_PAIRS] = max(count, least)


def read_configured(nlp: Language, corpus: str) -> Iterator[Example]:
    """The "train" or "dev" corpus of the pipeline's config."""
    config = nlp.config.interpolate()
    (reader,) = resolve_dot_names(config, [config["training"][f"{corpus}_corpus"]])
    return iter(reader(nlp))


def check_parsed_by(docs: Iterable[Doc], base: str, corpus: str) -> None:
    """Require that `convert`, if it made the corpus, used the base named."""
    for doc in docs:
        if (parser := get_stamp(doc).get("base", base)) != base:
            raise RelvoteError(
                f"{corpus} was converted with {parser}, and the pipeline's base is {base}. "
                "Use one --base for both."
            )
