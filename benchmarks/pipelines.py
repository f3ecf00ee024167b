"""A spaCy pipeline, ours or a peer's, run from parsed Docs or from raw text."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_relvote import Relation
from spacy_relvote.annotation.arguments import get_arguments, set_arguments
from spacy_relvote.io.provenance import load_pipeline
from spacy_relvote.pipeline.names import NAME_TAGGER

from .systems import OURS, Spec, System


class Text(NamedTuple):
    """Raw text, with the start character, end character and type of each gold entity."""

    text: str
    entities: list[tuple[int, int, str]]

    @classmethod
    def of(cls, doc: Doc) -> Text:
        spans = get_arguments(doc, None)
        return cls(doc.text, [(span.start_char, span.end_char, span.label_) for span in spans])


class Pipeline(System):
    """A peer's relation component is taken to be its last."""

    def __init__(self, spec: Spec) -> None:
        self.nlp = nlp = load_pipeline(spec.source)
        self.vocab = nlp.vocab
        last, self.spans_key, needs_parse = nlp.pipe_names[-1], None, False
        if spec.kind == OURS:
            from spacy_relvote.pipeline.components import get_relation_pipe

            voter = get_relation_pipe(nlp)
            last, self.spans_key = voter.name, voter.generator.spans_key
            needs_parse = "DEP" in voter.learned.schema.annotations
        self.components = relation_components(nlp, last)
        self.base = [name for name in nlp.pipe_names if name not in self.components]
        # The name tagger is an `ner`, but what it finds are not the arguments.
        metas = [nlp.get_pipe_meta(name) for name in self.base if name != NAME_TAGGER]
        assigned = {attribute for meta in metas for attribute in meta.assigns}
        self.has_recogniser = ("doc.ents" if self.spans_key is None else "doc.spans") in assigned
        self.reads_text = not needs_parse or "token.dep" in assigned

    def relate(self, docs: list[Doc]) -> None:
        deque(self.nlp.pipe(docs, disable=self.base), maxlen=0)

    def relate_one(self, doc: Doc) -> None:
        self.nlp(doc, disable=self.base)

    def read(self, texts: list[Text]) -> None:
        deque(self.nlp.pipe(map(self._start, texts)), maxlen=0)

    def read_one(self, text: Text) -> None:
        self.nlp(self._start(text))

    def extract(self, texts: list[str]) -> Iterator[Doc]:
        """Docs with `doc._.relations`, into which rel_component's scores are turned."""
        for doc in self.nlp.pipe(texts):
            if Doc.has_extension("rel"):
                entities = {span.start: span for span in doc.ents}
                doc._.relations = [
                    Relation(entities[head], entities[tail], label)
                    for (head, tail), scores in doc._.rel.items()
                    for label, score in scores.items()
                    if score >= 0.5
                ]
            yield doc

    def fresh(self, doc: Doc) -> Doc:
        return self._offer_arguments(doc.copy())

    def describe(self) -> dict[str, Any]:
        folder = Path(self.nlp.path)
        return {
            "components": self.components,
            "base_components": self.base,
            "reads_text": self.reads_text,
            "has_recogniser": self.has_recogniser,
            "batch_size": self.nlp.batch_size,
            "disk_bytes": _size(folder),
            "relation_disk_bytes": sum(_size(folder / name) for name in self.components),
        }

    def _start(self, text: Text) -> str | Doc:
        if self.has_recogniser:
            return text.text
        doc = self.nlp.make_doc(text.text)
        spans = [doc.char_span(*each, alignment_mode="expand") for each in text.entities]
        set_arguments(doc, spans)
        return self._offer_arguments(doc)

    def _offer_arguments(self, doc: Doc) -> Doc:
        if self.spans_key is not None:
            doc.spans.setdefault(self.spans_key, get_arguments(doc, None))
        return doc


def relation_components(nlp: Language, last: str) -> list[str]:
    """The component `last`, after any `transformer` and any encoder that it listens to."""
    upstream = nlp.pipeline[: nlp.pipe_names.index(last)]
    encoders = [
        name
        for name, component in upstream
        if last in getattr(component, "listening_components", ())
        or nlp.get_pipe_meta(name).factory == "transformer"
    ]
    return [*encoders, last]


def _size(path: Path) -> int:
    return sum(each.stat().st_size for each in (path, *path.rglob("*")) if each.is_file())
