"""Parse the sources with the host pipelines, and put their facts on the entities found there."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from pathlib import Path
from random import Random

import spacy
from spacy.tokens import Doc, Span
from tqdm import tqdm

from spacy_relvote import Relation, set_unjudged
from spacy_relvote.formats.doc_bins import to_doc_bin
from spacy_relvote.io.outputs import write_files

from . import knowledgenet, redocred, written
from .facts import LABELS, SYMMETRIC, Extent, Passage

HOSTS = ("en_core_web_sm", "en_core_web_md", "en_core_web_lg")
_DEV_SHARE = 7
_OFTEN_TOGETHER = {"born_in", "lives_in"}


def is_dev(passage: Passage) -> bool:
    return bool(passage.group) and zlib.crc32(passage.group.encode()) % _DEV_SHARE == 0


def build(knowledgenet_zip: Path, redocred_files: list[Path], output: Path) -> None:
    """KnowledgeNet is parsed by two hosts, whose errors differ, and the rest by one."""
    original = knowledgenet.read(knowledgenet_zip, {"1", "2", "3"})
    checked = [
        *knowledgenet.with_names([*map(knowledgenet.complete, original)], written.Names(Random(0)))
    ]
    others = [*written.read(), *(each for path in redocred_files for each in redocred.read(path))]
    shares = (
        checked + others[::2],
        [each for each in checked[::2] if not is_dev(each)] + others[1::4],
        [each for each in checked[1::2] if not is_dev(each)] + others[3::4],
    )
    parts: dict[bool, list[Doc]] = {False: [], True: []}
    for host, passages in zip(HOSTS, shares, strict=True):
        for passage, doc in zip(passages, parse(spacy.load(host), passages), strict=True):
            if len(doc.ents) > 1:
                doc.tensor = doc.tensor[:0]
                parts[is_dev(passage)].append(annotate(doc, passage))
                if not is_dev(passage) and passage.checked != set(LABELS) and doc._.relations:
                    parts[False].append(_only_related(doc, passage))
    names = {False: "train.spacy", True: "dev.spacy"}
    write_files({output / names[side]: to_doc_bin(docs) for side, docs in parts.items()})


def parse(nlp: spacy.Language, passages: Sequence[Passage]) -> Iterable[Doc]:
    texts = tqdm([each.text for each in passages], nlp.meta["name"], leave=False)
    return nlp.pipe(texts, disable=["lemmatizer"], batch_size=128)


def annotate(doc: Doc, passage: Passage) -> Doc:
    """A fact goes on the entities whose heads it covers. Others that it touches are unjudged."""
    relations, unjudged = {}, []
    for first, second in passage.unjudged:
        unjudged += product(_touching(doc, first), _touching(doc, second))
    for fact in passage.facts:
        heads, tails = (_touching(doc, extent) for extent in (fact.head, fact.tail))
        head, tail = (
            next(_standing_for(doc, extent, types), None)
            for extent, types in zip((fact.head, fact.tail), LABELS[fact.label], strict=True)
        )
        if head is not None and tail is not None and head != tail and head.sent == tail.sent:
            ends = sorted([head, tail]) if fact.label == SYMMETRIC else [head, tail]
            relation = Relation(ends[0], ends[1], fact.label, symmetric=fact.label == SYMMETRIC)
            relations[ends[0].start, fact.label, ends[1].start] = relation
        unjudged += [pair for pair in product(heads, tails) if pair != (head, tail)]
    doc._.relations = relations.values()
    pairs = {(first.start, second.start): (first, second) for first, second in unjudged}
    set_unjudged(doc, pairs=pairs.values(), labels=LABELS.keys() - passage.checked)
    return doc


def _only_related(doc: Doc, passage: Passage) -> Doc:
    """A copy that says of each related pair that it has no other label, and nothing of the rest.

    Without it, labels that no passage was checked for together would never compete.
    """
    copy = doc.copy()
    related = {frozenset((each.head.start, each.tail.start)) for each in copy._.relations}
    others = [(a, b) for a, b in combinations(copy.ents, 2) if {a.start, b.start} not in related]
    set_unjudged(copy, pairs=others, labels=_OFTEN_TOGETHER - passage.checked)
    return copy


def _touching(doc: Doc, extent: Extent) -> list[Span]:
    return [each for each in doc.ents if each.start_char < extent[1] and extent[0] < each.end_char]


def _standing_for(doc: Doc, extent: Extent, types: set[str]) -> Iterator[Span]:
    span = doc.char_span(*extent, alignment_mode="expand")
    for entity in _touching(doc, extent):
        if (
            span is not None
            and entity.label_ in types
            and span.root in entity
            and entity.root in span
        ):
            yield entity
