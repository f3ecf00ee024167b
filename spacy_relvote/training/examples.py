"""From gold Docs to the examples that a pipeline trains on."""

import warnings
from functools import cached_property

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotation.arguments import (
    OVERLAPPING_KEY,
    find_entities,
    find_spans_key,
    get_arguments,
    has_arguments,
    move_span,
    set_arguments,
    spans_nest,
)
from ..annotation.facts import get_clusters, set_clusters
from ..annotation.relations import copy_without_relations
from ..errors import RelvoteError
from ..io.provenance import load_pipeline
from ..pipeline.components import (
    add_sentences,
    components_that_set,
    entity_components,
    get_relation_pipe,
    load_parser,
    remove_unused,
)
from ..pipeline.factories import SPANCAT_KEY, USE_SPANS
from .retokenization import from_strings, retokenize


def with_gold_entities(reference: Doc, spans_key: str | None) -> Example:
    """The predicted Doc lacks only the relations, and has its arguments where the pipe looks."""
    doc = copy_without_relations(reference)
    if not has_arguments(doc, None):
        doc.set_ents([])
    if spans_key is not None and spans_key not in doc.spans:
        doc.spans[spans_key] = get_arguments(doc, None)
    return Example(doc, reference)


class ExampleMaker:
    """The settings are those of the corpus reader."""

    def __init__(self, nlp: Language, *, entities: str, base: str | None, parse: bool) -> None:
        self._nlp, self._entities, self._base, self._parse = nlp, entities, base, parse
        self._spans_key = get_relation_pipe(nlp).configured_generator.spans_key

    def __call__(self, golds: list[Doc]) -> list[Example]:
        has_recogniser, is_gold = bool(entity_components(self._nlp)), self._entities == "gold"
        if is_gold and not has_recogniser:
            return [with_gold_entities(doc, self._spans_key) for doc in golds]
        # From here on, the saved pipeline starts from strings, and so must training.
        source = self._spans_key if self._spans_key is not None else find_spans_key(golds)
        if not self._parse:
            names = components_that_set(self._nlp, "token.is_sent_start")
            spans = [find_entities(doc, source) or () for doc in golds] if is_gold else None
            docs = from_strings(golds, self._nlp, names, spans)
        elif not has_recogniser:
            base = self._recogniser
            docs = from_strings(golds, base, base.pipe_names)
            return [*map(Example, docs, retokenize(golds, self._parser, source), strict=True)]
        elif self._base_name is None:
            docs = golds
        else:
            parser = self._parser
            golds = retokenize(golds, parser, source)
            docs = golds if is_gold else from_strings(golds, parser, parser.pipe_names)
        examples = [self._for_recogniser(*each, source) for each in zip(docs, golds, strict=True)]
        factories = {*self._nlp.pipe_factories.values()}
        if "ner" in factories and spans_nest(golds):
            warnings.warn(
                "The corpus's spans nest, and 'ner' finds only the outer ones. For a tagger that "
                "finds all, run 'spacy relvote init-config --with-ner'.",
                stacklevel=2,
            )
        return examples

    @cached_property
    def _base_name(self) -> str | None:
        return self._base or self._nlp.config.interpolate()["paths"].get("base")

    @cached_property
    def _parser(self) -> Language:
        return load_parser(str(self._base_name), lemmas=self._lemmas, vocab=self._nlp.vocab)

    @cached_property
    def _recogniser(self) -> Language:
        base = load_pipeline(self._base, vocab=self._nlp.vocab) if self._base else None
        if base is None or not entity_components(base):
            raise RelvoteError(
                "A corpus's entities are to be predicted, but neither the pipeline nor the "
                "reader's 'base' has a recogniser. Use 'init-config --with-ner'."
            )
        remove_unused(base, lemmas=self._lemmas)
        add_sentences(base)
        return base

    @property
    def _lemmas(self) -> bool:
        features = get_relation_pipe(self._nlp).extractor.token_features.values()
        return any(feature.name == "LEMMA" for feature in features)

    def _for_recogniser(self, doc: Doc, gold: Doc, source: str | None) -> Example:
        """A recogniser learns nothing about a token whose entity is given, so none is."""
        spans = find_entities(gold, source) or []
        set_arguments(gold, spans)
        if USE_SPANS in self._nlp.component_names:
            gold.spans[SPANCAT_KEY] = list(spans)
        doc = copy_without_relations(doc) if doc is gold else doc
        doc.set_ents([], default="missing")
        for key in (OVERLAPPING_KEY, SPANCAT_KEY):
            doc.spans.pop(key, None)
        # Raw text will come without ids and clusters.
        if get_clusters(doc):
            set_clusters(doc, [])
        if self._entities == "gold":
            moved = (move_span(span, doc) for span in spans)
            given = [Span(doc, span.start, span.end, span.label) for span in moved]
            doc.spans[self._spans_key or OVERLAPPING_KEY] = given
        return Example(doc, gold)
