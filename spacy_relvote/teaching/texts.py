"""The user's texts: read, given entities and a parse, and cut into sentences."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import get_model_meta, get_package_path, is_package
from tqdm import tqdm

from ..errors import RelvoteError
from ..extraction.annotator import make_batches
from ..extraction.items import Item
from ..formats.docs import add_spans, raw_text
from ..formats.record import UNTYPED, Record, error_context
from ..io.provenance import fingerprint, get_stamp, load_pipeline, pipeline_name, set_stamp
from ..pipeline.components import add_sentences, entity_components, remove_unused
from ..text.blocks import annotate_texts
from ..training.passages import cut_passages

# About five million words, which is far more than the questions or a student can use.
MOST_CHARACTERS = 30_000_000
# The labels of these components are not entity types.
_GRAMMAR = ("tagger", "morphologizer", "parser", "senter", "trainable_lemmatizer")


def report(message: str) -> None:
    tqdm.write(message.encode(errors="backslashreplace").decode(), sys.stderr)


def take_texts(items: Iterable[Item]) -> list[Item]:
    """The items that are valid records, up to the limit. The others are reported."""
    taken, n_characters = list[Item](), 0
    for item in items:
        if n_characters > MOST_CHARACTERS:
            report(f"Using the first {len(taken):,} documents only, which are text enough.")
            break
        try:
            n_characters += len(_record(item).text)
            taken.append(item)
        except RelvoteError as error:
            report(f"Skipped {error}")
    if not any(item.fields["text"].strip() for item in taken):
        raise RelvoteError(
            "No text could be read. If it is in another column or key, add --fields text=NAME."
        )
    return taken


def given_types(items: Iterable[Item]) -> set[str]:
    spans = (span for item in items for span in item.fields.get("spans", ()))
    return {span.get("label", UNTYPED).strip() for span in spans}


def base_types(base: str) -> set[str]:
    """The types that a pipeline finds, by its meta, which is read at once."""
    folder = get_package_path(base) if is_package(base) else Path(base)
    meta = get_model_meta(folder) if (folder / "meta.json").is_file() else load_pipeline(base).meta
    labels = meta.get("labels", {})
    return {label for name in labels if name not in _GRAMMAR for label in labels[name]}


def load_base(base: str) -> Language:
    nlp = load_pipeline(base)
    remove_unused(nlp, lemmas=True)
    add_sentences(nlp)
    return nlp


def read_sentences(nlp: Language, items: Sequence[Item]) -> Iterator[Doc]:
    stream = tqdm(items, "Reading", unit=" docs", leave=False)
    return (sentence for doc in read_docs(nlp, stream) for sentence in cut_sentences(doc))


def read_docs(nlp: Language, items: Iterable[Item]) -> Iterator[Doc]:
    """A text without `spans` gets the base's entities."""
    base, vectors = pipeline_name(nlp), fingerprint(nlp.vocab)
    parsers = {*nlp.pipe_names} - {*entity_components(nlp)}
    for batch in make_batches(items):
        for given, names in ((False, nlp.pipe_names), (True, parsers)):
            records, raws = [], []
            for item in (each for each in batch if ("spans" in each.fields) == given):
                try:
                    raws.append(raw_text(record := _record(item), nlp))
                    records.append(record)
                except RelvoteError as error:
                    report(f"Skipped {item.place}: {error}")
            for record, doc in zip(records, annotate_texts(nlp, raws, names), strict=True):
                doc.user_data.clear()
                if given or not doc.has_annotation("ENT_IOB"):
                    add_spans(doc, record)
                set_stamp(doc, base=base, vectors=vectors, id=record.id, meta=record.meta)
                yield doc


def cut_sentences(doc: Doc) -> list[Doc]:
    """Where there are several, each one's id is the Doc's and its own number."""
    doc.tensor = doc.tensor[:0].copy()
    sentences, stamp = cut_passages(doc, 1), get_stamp(doc)
    for number, sentence in enumerate(sentences if len(sentences) > 1 else (), start=1):
        own = {name: stamp[name] for name in ("base", "vectors", "meta")}
        set_stamp(sentence, **own, id=f"{stamp['id']}#{number}")
    return sentences


def _record(item: Item) -> Record:
    with error_context(item.place):
        if item.fault is not None:
            raise ValueError(item.fault)
        return Record.model_validate({"spans": [], "relations": [], **item.fields})
