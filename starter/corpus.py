"""The labelled passages as Docs: with their own mentions, or with those that a host finds."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path
from random import Random
from typing import Annotated

import spacy
from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from tqdm import tqdm
from typer import Option

from spacy_relvote import Relation, set_unjudged
from spacy_relvote.formats.doc_bins import to_doc_bin
from spacy_relvote.io.outputs import write_files

from . import knowledgenet, labelled
from .facts import LABELS, SYMMETRIC, Extent, Fact, Passage, overlap
from .variants import collect_names, make_variants

HOSTS = ("en_core_web_sm", "en_core_web_md", "en_core_web_lg")
_DEV_SHARE = 10
# What spaCy's recognisers take a name for, where the relation is still right.
_CONFUSIONS = {
    "PERSON": ("ORG", "GPE"),
    "ORG": ("PERSON", "GPE", "FAC", "PRODUCT", "WORK_OF_ART"),
    "GPE": ("ORG", "PERSON"),
    "NORP": ("LANGUAGE",),
    "PRODUCT": ("ORG", "WORK_OF_ART"),
}
HOST_TYPES = {
    label: tuple((*types, *_CONFUSIONS.get(types[0], ())) for types in ends)
    for label, ends in LABELS.items()
}
# No host marks titles. A user's ruler may, so one in this many passages has them.
_WITH_TITLES = 4


def is_dev(passage: Passage) -> bool:
    return zlib.crc32(passage.group.encode()) % _DEV_SHARE == 0


def build_for_pipeline(
    texts: Path,
    output: Path,
    knowledgenet_zip: Annotated[Path | None, Option("--knowledgenet")] = None,
    tagger: Annotated[Path | None, Option(help="A pipeline that marks its mentions.")] = None,
) -> None:
    """The corpus of the starter pipeline."""
    passages = _read_sentences(texts)
    if knowledgenet_zip and tagger:
        checked = knowledgenet.read_training(knowledgenet_zip)
        docs = parse(spacy.load(tagger, exclude=["relation_voter"]), checked)
        passages += map(_with_mentions, checked, docs, strict=True)
    nlp = spacy.blank("en")
    docs = (nlp.make_doc(each.text) for each in passages)
    _write(output, passages, map(annotate_own, docs, passages, strict=True))


def build_for_hosts(texts: Path, knowledgenet_zip: Path, output: Path) -> None:
    """The corpus of the pipe behind a host. The hosts take turns, since their errors differ."""
    sentences, rng = _read_sentences(texts), Random(0)
    passages = [*sentences, *knowledgenet.read_training(knowledgenet_zip)]
    names = collect_names(sentences)
    passages = [_name_first_pronoun(each, names, rng) for each in passages]
    for number, passage in enumerate(passages):
        if number // len(HOSTS) % _WITH_TITLES:
            passage.mentions = None
    shares = [passages[number :: len(HOSTS)] for number in range(len(HOSTS))]
    docs = (
        _annotate_found(doc, passage)
        for host, share in zip(HOSTS, shares, strict=True)
        for passage, doc in zip(share, parse(spacy.load(host), share), strict=True)
    )
    _write(output, [*each for each in shares], docs, least_mentions=2)


def parse(nlp: spacy.Language, passages: Sequence[Passage]) -> Iterable[Doc]:
    texts = tqdm([each.text for each in passages], nlp.meta["name"], leave=False)
    return nlp.pipe(texts, disable=["lemmatizer"], batch_size=128)


def annotate(doc: Doc, passage: Passage, types: dict[str, tuple]) -> Doc:
    """A fact goes on the entities that stand for its arguments. Others there are unjudged."""
    relations, unjudged = {}, set()
    for fact in passage.facts:
        heads, tails = _standing_for(doc, fact, types)
        for ends in product(heads, tails):
            if ends[0] != ends[1]:
                head, tail = sorted(ends) if fact.label in SYMMETRIC else ends
                relation = Relation(head, tail, fact.label, symmetric=fact.label in SYMMETRIC)
                relations[head.start, fact.label, tail.start] = relation
        for near, far in permutations((fact.head, fact.tail)):
            others = [*_touching(doc, near), *_may_refer_to(doc, near)]
            unjudged |= {frozenset(each) for each in product(others, _touching(doc, far))}
    doc._.relations = relations.values()
    unjudged -= {frozenset((each.head, each.tail)) for each in relations.values()}
    pairs = sorted(tuple(sorted(pair)) for pair in unjudged if len(pair) == 2)
    set_unjudged(doc, pairs=pairs, labels=LABELS.keys() - passage.checked)
    return doc


def _write(
    output: Path, passages: Sequence[Passage], docs: Iterable[Doc], least_mentions: int = 0
) -> None:
    parts: dict[str, list[Doc]] = {"train": [], "dev": []}
    for passage, doc in zip(passages, docs, strict=True):
        if len(doc.ents) >= least_mentions:
            parts["dev" if is_dev(passage) else "train"].append(doc)
    write_files({output / f"{name}.spacy": to_doc_bin(docs) for name, docs in parts.items()})


def annotate_own(doc: Doc, passage: Passage) -> Doc:
    doc.ents = filter_spans(_make_spans(doc, passage.mentions or {}))
    for token in doc:
        token.is_sent_start = not token.i
    return annotate(doc, passage, LABELS)


def _annotate_found(doc: Doc, passage: Passage) -> Doc:
    titles = {extent: name for extent, name in (passage.mentions or {}).items() if name == "TITLE"}
    free = [span for span in _make_spans(doc, titles) if not any(t.ent_type for t in span)]
    doc.ents, doc.tensor = [*doc.ents, *filter_spans(free)], doc.tensor[:0].copy()
    annotate(doc, passage, HOST_TYPES)
    doc._.relations = [each for each in doc._.relations if each.head.sent == each.tail.sent]
    return doc


def _make_spans(doc: Doc, mentions: dict[Extent, str]) -> Iterator[Span]:
    for extent, name in mentions.items():
        if span := doc.char_span(*extent, name, alignment_mode="expand"):
            yield span


def _with_mentions(passage: Passage, doc: Doc) -> Passage:
    """The tagger's mentions, and the named arguments that it missed or took for another type."""
    mentions = {(each.start_char, each.end_char): each.label_ for each in doc.ents}
    for fact in passage.facts:
        ends = fact.head, fact.tail
        found = _standing_for(doc, fact, LABELS)
        for extent, spans, types in zip(ends, found, LABELS[fact.label], strict=True):
            is_name = not passage.text[slice(*extent)].islower()
            if not spans and is_name and not knowledgenet.is_pronoun(passage.text, extent):
                touched = [each for each in mentions if overlap(each, extent)]
                # A word inside a longer name, such as a university's town, is no mention.
                if all(extent[0] <= start and end <= extent[1] for start, end in touched):
                    mentions = {k: v for k, v in mentions.items() if k not in touched}
                    mentions[extent] = types[0]
    return replace(passage, mentions=mentions)


def _read_sentences(texts: Path) -> list[Passage]:
    sentences = [*labelled.read_sentences(texts)]
    return [*sentences, *make_variants([each for each in sentences if not is_dev(each)])]


def _name_first_pronoun(passage: Passage, names: dict[str, list[str]], rng: Random) -> Passage:
    """Hosts mark no pronouns. With a name in place of one, its facts can still be learned."""
    ends = {end for fact in passage.facts for end in (fact.head, fact.tail)}
    start, end = min((e for e in ends if knowledgenet.is_pronoun(passage.text, e)), default=(0, 0))
    word = passage.text[start:end].lower()
    if word not in ("he", "she", "it", "his", "its"):
        return passage
    name = rng.choice(names["ORG" if word.startswith("it") else "PERSON"])
    return passage.substitute((start, end), name, "'s" * word.endswith("s"))


def _touching(doc: Doc, extent: Extent) -> list[Span]:
    return [each for each in doc.ents if overlap((each.start_char, each.end_char), extent)]


def _may_refer_to(doc: Doc, extent: Extent) -> list[Span]:
    """The later pronouns and descriptions of the same type. Labels are on the name alone."""
    types = {each.label for each in _touching(doc, extent)}
    later = (each for each in doc.ents if each.start_char >= extent[1] and each.label in types)
    return [each for each in later if each.text.islower() and each.label_ in ("PERSON", "ORG")]


def _standing_for(doc: Doc, fact: Fact, types: dict[str, tuple]) -> Iterator[list[Span]]:
    """For the head and then the tail: each place in it, or the entity that covers most of it."""
    for extent, own in zip((fact.head, fact.tail), types[fact.label], strict=True):
        shares = {
            span: overlap((span.start_char, span.end_char), extent)
            for span in _touching(doc, extent)
            if span.label_ in own
        }
        spans = [span for span, share in shares.items() if 2 * share >= len(span.text)]
        yield spans if own[0] == "GPE" else sorted(spans, key=shares.__getitem__)[-1:]
