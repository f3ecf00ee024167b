"""Running a pipeline on the clean blocks of a text, and putting the results on the text itself."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import get_array_module

from ..annotation.arguments import OVERLAPPING_KEY, get_arguments
from ..arrays.keys import Array
from .clean_doc import keep_clean_text
from .cleaning import CleanText, Extent, clean_text
from .tokenization import RawText, token_extents, tokenize, trim

_COLUMNS: list[Any] = ["NORM", "TAG", "POS", "MORPH", "LEMMA", "DEP", "HEAD", "SENT_START"]
_WORD = re.compile(r"\S+")
_LINE_END = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")
# Where a transformer leaves its activations.
ACTIVATIONS = ("._.", "trf_data", None, None)


def annotate_texts(
    nlp: Language,
    raws: Sequence[RawText],
    names: Collection[str],
    *,
    min_spans: int = 0,
    read_clean: bool = False,
) -> list[Doc]:
    """A Doc on each text, annotated by the components in `names`.

    They read each paragraph or list item alone and clean, so its surroundings and typography
    cannot change the result. They skip a block that has under `min_spans` of the given spans.
    If they `read_clean` text by themselves, a text is cut only where that changes its tokens.
    """
    cleaned = [clean_text(raw.text, nlp.vocab.lang) for raw in raws]
    whole = {}
    for number, (raw, clean) in enumerate(zip(raws, cleaned, strict=True)):
        if read_clean and clean and not any(raw[1:]) and clean.text.split() == raw.text.split():
            whole[raw.text], cleaned[number] = clean, None
    parts = [[*_cut(raw, each)] if each else [raw] for raw, each in zip(raws, cleaned, strict=True)]
    blocks = [*chain.from_iterable(parts)]
    docs = [tokenize(nlp, block) for block in blocks]
    for block, doc in zip(blocks, docs, strict=True):
        if block.text in whole:
            keep_clean_text(doc, whole[block.text])
    wanted = [number for number, block in enumerate(blocks) if len(block.spans) >= min_spans]
    others = {*nlp.pipe_names} - {*names}
    found = nlp.pipe([docs[n] for n in wanted], disable=others, batch_size=nlp.batch_size)
    for number, doc in zip(wanted, found, strict=True):
        docs[number] = doc
    stream = iter(docs)
    return [
        _restore(nlp, raw, clean, [*islice(stream, len(own))]) if clean else next(stream)
        for raw, clean, own in zip(raws, cleaned, parts, strict=True)
    ]


def _cut(raw: RawText, clean: CleanText) -> Iterator[RawText]:
    starts = [block.start for block in clean.blocks]
    given: list[list[list[Extent]]] = [[[], [], []] for _ in starts]
    for kind, extents in enumerate(raw[1:]):
        for start, end in clean.from_source(extents or ()).tolist():
            for number in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
                first, last, _ = clean.blocks[number]
                inside = max(start, first), min(end, last)
                if clean.text[slice(*inside)].strip():
                    start_in, end_in = trim(clean.text, inside)
                    given[number][kind].append((start_in - first, end_in - first))
    for (start, end, _), (tokens, sentences, spans) in zip(clean.blocks, given, strict=True):
        yield RawText(clean.text[start:end], tokens, sentences, spans)


def _restore(nlp: Language, raw: RawText, clean: CleanText, blocks: Sequence[Doc]) -> Doc:
    """One Doc on the source text. What cleaning removed becomes tokens of its own."""
    shifts = [block.start for block in clean.blocks]
    extents = np.concatenate([*map(np.add, map(token_extents, blocks), shifts, strict=True)])
    words = clean.to_source(extents)
    edges = np.concatenate([[0], words.ravel(), [len(raw.text)]]).reshape(-1, 2).tolist()
    gaps = (gap for gap in edges if raw.text[gap[0] : gap[1]].strip())
    removed = [match.span() for gap in gaps for match in _WORD.finditer(raw.text, *gap)]
    doc = tokenize(nlp, RawText(raw.text, [*words.tolist(), *removed], None, raw.spans))
    bounds = token_extents(doc)
    _copy_columns(blocks, doc, np.searchsorted(bounds[:, 0], words[:, 0]))

    def move(span: Span, shift: int) -> Span:
        start, end = clean.starts[shift + span.start_char], clean.ends[shift + span.end_char - 1]
        moved = doc.char_span(start, end, span.label, span.kb_id, span_id=span.id)
        assert moved is not None, "the Doc has the edges of every block's tokens"
        return moved

    def gather(groups: Iterable[Iterable[Span]]) -> list[Span]:
        return [
            move(s, n) for group, n in zip(groups, shifts, strict=True) for s in group if len(s)
        ]

    if any(block.has_annotation("ENT_IOB") for block in blocks):
        doc.set_ents(gather(block.ents for block in blocks))
    for key in {key for block in blocks for key in block.spans}:
        doc.spans[key] = gather(
            get_arguments(block, None) if key == OVERLAPPING_KEY else block.spans.get(key, ())
            for block in blocks
        )
    for block, shift in zip(blocks, shifts, strict=True):
        doc.user_data.update(_move_extensions(block, clean, shift))
    keep_clean_text(doc, clean)
    return doc


def _copy_columns(blocks: Sequence[Doc], doc: Doc, places: Array) -> None:
    """`places` has the Doc's token for each token of the blocks."""
    table = np.concatenate([block.to_array(_COLUMNS) for block in blocks])
    heads = places[np.arange(len(table)) + table[:, -2].astype(np.int64)]
    # Any other token goes with the word before it or, at the start of a line, with the next.
    owners = np.maximum(np.searchsorted(places, np.arange(len(doc)), side="right") - 1, 0)
    others = np.flatnonzero(np.bincount(places, minlength=len(doc)) == 0)
    for i in others.tolist():
        if not doc[i].is_space and owners[i] + 1 < len(places):
            owners[i] += bool(_LINE_END.search(doc[places[owners[i]] + 1 : i].text))
    full: Any = table[owners]
    full[:, -2] = heads[owners] - np.arange(len(doc))
    full[:, -1] = np.where(np.diff((table[:, -1] == 1).cumsum()[owners], prepend=0), 1, -1)
    for i in others.tolist():
        token = doc[i]
        tags = ("_SP", "SPACE") if token.is_space else ("XX", "X")
        own = [*map(doc.vocab.strings.add, (*tags, "", token.text, "dep"))]
        full[i, 1:-2] = np.array(own, np.uint64) * (full[i, 1:-2] != 0)
        full[i, 0], full[i, -2:-1] = token.norm, np.array([places[owners[i]] - i])
    doc.from_array(_COLUMNS, full)
    if all(block.tensor.size for block in blocks):
        xp = get_array_module(blocks[0].tensor)
        doc.tensor = xp.concatenate([block.tensor for block in blocks])[xp.asarray(owners)]


def _move_extensions(block: Doc, clean: CleanText, shift: int) -> Iterator[tuple[Any, Any]]:
    data: dict[Any, Any] = block.user_data
    for key, value in data.items():
        if isinstance(key, tuple) and key[0] == "._." and key[2] is not None:
            end = None if key[3] is None else int(clean.ends[shift + key[3] - 1])
            yield (*key[:2], int(clean.starts[shift + key[2]]), end, *key[4:]), value
        elif key != ACTIVATIONS:
            yield key, value
