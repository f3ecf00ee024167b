"""What the pipe asks of the pipeline that it is in."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from spacy.language import FactoryMeta, Language
from spacy.tokens import Doc
from thinc.api import get_array_module

from ...annotation.arguments import get_arguments
from ...errors import RelvoteError
from ...layers.encoding import RECURRENT, TRANSFORMER, is_listener
from ...pairs.generator import CandidateGenerator
from ...text.blocks import annotate_texts
from ...text.clean_doc import CleanDoc, clean_docs, find_clean_text, set_sentences
from ...text.cleaning import CleanText
from ...text.tokenization import RawText
from ..factories import LOCK_ENTITIES

_PARSE = {"token.dep", "token.is_sent_start"}
_TAGS = {"token.tag", "token.pos", "token.morph", "doc.tensor", "doc._.trf_data"}
# One tag on fewer different words than this says nothing.
_FEWEST_WORDS = 3


class Host:
    """The components that come before a pipe. The pipeline may change after the pipe is made."""

    def __init__(self, nlp: Language, pipe: object) -> None:
        self.nlp, self._pipe = nlp, pipe

    def clean(
        self, docs: Sequence[Doc], generator: CandidateGenerator, annotations: Collection[str]
    ) -> dict[int, CleanDoc]:
        """Clean copies of the Docs that need one, by number.

        The host's parse of a wrapped line, a list or merged tokens is not that of the plain
        sentence, so the host parses the clean text again.
        """
        metas = {name: self.nlp.get_pipe_meta(name) for name in self._earlier()}
        names = _parsing_components(metas, annotations)
        is_merged = bool(names) and any(meta.retokenizes for meta in metas.values())
        if generator.verbatim:
            return {}
        if not is_merged and all(reads_clean_text(self.nlp.get_pipe(name)) for name in names):
            return clean_docs(docs)
        texts, raws = {}, []
        for number, doc in enumerate(docs):
            clean = find_clean_text(doc) or (CleanText.unchanged(doc.text) if is_merged else None)
            if clean and len(spans := get_arguments(doc, generator.spans_key)) > 1:
                texts[number] = clean
                raws.append(RawText(doc.text, spans=[(s.start_char, s.end_char) for s in spans]))
        parsed = annotate_texts(
            self.nlp, raws, names, min_spans=0 if generator.crosses_breaks else 2
        )
        return {n: CleanDoc.of(docs[n], texts[n], d) for n, d in zip(texts, parsed, strict=True)}

    def encode(self, docs: Sequence[Doc], cleaned: Mapping[int, CleanDoc], listener: str) -> None:
        """Give the clean copies the output of any component that the `listener` listens to."""
        for component in self._upstream(listener) if cleaned else ():
            unread = []
            for number, clean in cleaned.items():
                tensor, rows = docs[number].tensor, clean.source_tokens
                if reads_clean_text(component) and tensor.size and np.diff(rows).all():
                    clean.doc.tensor = tensor[get_array_module(tensor).asarray(rows)]
                else:
                    unread.append(clean.doc)
            deque(component.pipe(unread), maxlen=0)

    def feed(self, docs: Sequence[Doc], listener: str) -> None:
        """Run an encoder that is not in training, as when `spacy debug model` updates one pipe."""
        for component in self._upstream(listener):
            if all(each._batch_id is None for each in component.listener_map[listener]):
                deque(component.pipe(doc for doc in docs if not doc.tensor.size), maxlen=0)

    def check_tags(self, doc: Doc) -> None:
        """A tagger or parser whose `tok2vec` did not run reads zeros, and fails in silence."""
        tags = doc.to_array("TAG")
        if (
            doc.tensor.size
            or (tags != tags[0]).any()
            or len({*doc.to_array("ORTH")}) < _FEWEST_WORDS
        ):
            return
        for name in self._earlier():
            model = getattr(self.nlp.get_pipe(name), "model", None)
            is_tagger = "token.tag" in self.nlp.get_pipe_meta(name).assigns
            if is_tagger and model and is_listener(model) and not self._tags_alike(name, doc):
                raise RelvoteError(
                    f"The component '{name}' gave every word one tag, since the 'tok2vec' that it "
                    "listens to has not run. relation_voter needs both: do not disable either."
                )

    def _tags_alike(self, tagger: str, doc: Doc) -> bool:
        """Whether the tagger gives most words their one tag when it can see, as in a headline."""
        if not (encoders := self._upstream(tagger)):
            return False
        words = [token.text for token in doc if not token.is_space]
        copy = Doc(doc.vocab, words=words)
        for component in (*encoders, self.nlp.get_pipe(tagger)):
            copy = component(copy)
        return bool(np.mean(copy.to_array("TAG") == doc[0].tag) >= 0.5)

    def _upstream(self, listener: str) -> list[Any]:
        components = (component for _, component in self.nlp.components)
        return [each for each in components if listener in getattr(each, "listener_map", ())]

    def _earlier(self) -> list[str]:
        before = takewhile(lambda entry: entry[1] is not self._pipe, self.nlp.components)
        return [name for name, _ in before if name not in self.nlp.disabled]


def _parsing_components(
    metas: Mapping[str, FactoryMeta], annotations: Collection[str]
) -> list[str]:
    """Those that tag and parse, and any before the parser that do not say what they set."""
    names = [*metas]
    last = max((n for n, name in enumerate(names) if _PARSE & {*metas[name].assigns}), default=-1)
    wanted = _PARSE | _TAGS | ({"token.lemma"} if "LEMMA" in annotations else set())
    assigned = {each for meta in metas.values() for each in meta.assigns}
    if last < 0 or ("DEP" in annotations and "token.dep" not in assigned):
        return []
    return [
        name
        for number, (name, meta) in enumerate(metas.items())
        if wanted & {*meta.assigns}
        or meta.factory == "attribute_ruler"
        or (number < last and not meta.assigns and not meta.retokenizes and name != LOCK_ENTITIES)
    ]


def reads_clean_text(component: Any) -> bool:
    """Whether the component is one of ours, whose results do not depend on typography."""
    model = getattr(component, "model", None)
    return component is set_sentences or getattr(model, "name", "") in (RECURRENT, TRANSFORMER)
