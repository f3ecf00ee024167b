"""Cutting a long gold Doc into passages, so that training can take it in several steps."""

from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.facts import has_facts
from ..annotation.gold_facts import count_gold_facts
from ..annotation.relations import (
    count_relations,
    get_head,
    get_relations,
    get_unjudged,
    set_head,
    set_relations,
    set_unjudged,
)
from ..annotation.sentences import Sentences, extent_of, free_edges
from ..io.provenance import copy_stamp


def cut_passages(doc: Doc, n_tokens: int) -> list[Doc]:
    """Passages of at least `n_tokens`, cut between sentences that no span or relation joins."""
    # Any two parts of a Doc may hold the entities of a fact, or of what is none.
    if count_gold_facts(doc) or (has_facts(doc) and not count_relations(doc)):
        return [doc]
    if len(doc) < 2 * n_tokens or len(starts := _find_cuts(doc, n_tokens)) < 2:
        return [doc]
    columns: Any = doc._get_array_attrs()
    shared: dict[str, Any] = {"array_head": columns, "array": doc.to_array(columns)}
    passages = [doc[start:end].as_doc(**shared) for start, end in pairwise([*starts, len(doc)])]

    def place(span: Span) -> int:
        return bisect_right(starts, span.start) - 1

    def move(span: Span) -> Span:
        passage, shift = passages[place(span)], starts[place(span)]
        names: dict[str, Any] = {"label": span.label, "kb_id": span.kb_id, "span_id": span.id}
        moved = Span(passage, span.start - shift, span.end - shift, **names)
        if (head := get_head(span)) is not None:
            set_head(moved, passage[head.i - shift])
        return moved

    for span in doc.ents:
        move(span)
    for key, group in doc.spans.items():
        for passage in passages:
            passage.spans[key] = []
        for span in filter(len, group):
            passages[place(span)].spans[key].append(move(span))
    relations: list[list[Any]] = [[] for _ in passages]
    for each in get_relations(doc):
        moved = replace(each, head=move(each.head), tail=move(each.tail))
        relations[place(each.head)].append(moved)
    unjudged = get_unjudged(doc)
    pairs: list[list[tuple[Span, Span]]] = [[] for _ in passages]
    for first, second in unjudged.pairs:
        if place(first) == place(second):
            pairs[place(first)].append((move(first), move(second)))
    for passage, own_relations, own_pairs in zip(passages, relations, pairs, strict=True):
        set_relations(passage, own_relations)
        set_unjudged(passage, pairs=own_pairs, labels=unjudged.labels)
        copy_stamp(doc, passage)
    return passages


def _find_cuts(doc: Doc, n_tokens: int) -> list[int]:
    """The first token of each passage."""
    groups = [[span] for group in (doc.ents, *doc.spans.values()) for span in group]
    groups += [[each.head, each.tail] for each in get_relations(doc)]
    starts = [0]
    for start in free_edges(Sentences(doc).edges, map(extent_of, groups)):
        if starts[-1] + n_tokens <= start <= len(doc) - n_tokens:
            starts.append(start)
    return starts
