"""Entities and labelled arcs as HTML.

A passage is a CSS grid with two columns for each run of text, so an arc can start under the middle
of a word without any measuring, script or font. Styles are inline, which notebooks keep.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotation.arguments import extent_and_type, get_arguments, has_arguments
from ..annotation.facts import get_facts, has_facts
from ..annotation.relations import Relation, get_relations
from ..annotation.sentences import Sentences, extent_of, free_edges
from ..facts.merging import merge_facts
from .fact_graph import draw_facts
from .outputs import write_files
from .style import TEXT, colour_of

# A run of more characters wraps, so that the arcs around it stay in view.
_WIDEST_RUN = 60
_PASSAGE = f"display:grid;justify-content:start;overflow-x:auto;{TEXT}"


class Arc(NamedTuple):
    relation: Relation
    caption: str
    colour: str = "#333"
    line: str = "solid"


class Html(str):
    """Markup that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return str(self)


def render(
    docs: Doc | Iterable[Doc],
    path: str | Path | None = None,
    *,
    spans_key: str | None = None,
    facts: bool = False,
) -> Html:
    """Draw the entities and relations, or the `facts`. With `path`, write a page there too."""
    passages = []
    for doc in [docs] if isinstance(docs, Doc) else docs:
        if facts:
            found = get_facts(doc) if has_facts(doc) else merge_facts(doc, spans_key=spans_key)
            passages.append(draw_facts(doc, found))
            continue
        arcs = [Arc(each, caption(each)) for each in get_relations(doc)]
        spans = get_arguments(doc, spans_key) if spans_key or has_arguments(doc, None) else ()
        passages += [draw_passage(*each) for each in _find_passages(doc, spans, arcs)]
    markup = Html("\n".join(passages))
    if path is not None:
        head = '<!DOCTYPE html>\n<meta charset="utf-8">\n<title>Relations</title>\n'
        write_files({Path(path): (head + markup).encode()})
    return markup


def caption(relation: Relation) -> str:
    return f"{relation.label} {relation.score:.2f}" if relation.votes else relation.label


def draw_passage(passage: Span, spans: Iterable[Span], arcs: Sequence[Arc]) -> str:
    """The passage's text with its `spans` labelled below it and its `arcs` above."""
    ends = (span for arc in arcs for span in (arc.relation.head, arc.relation.tail))
    marked = {extent_and_type(span): span for span in (*spans, *ends)}
    cuts = sorted({passage.start, passage.end, *(edge for key in marked for edge in key[:2])})
    runs = {key: range(bisect_left(cuts, key[0]), bisect_left(cuts, key[1])) for key in marked}
    covering: list[list[Span]] = [[] for _ in cuts]
    for key in sorted(marked, key=lambda key: len(runs[key])):
        for run in runs[key]:
            covering[run].append(marked[key])

    def anchor(span: Span) -> int:
        """The grid line in the middle of the run that is most the span's own."""
        return 2 * min(runs[extent_and_type(span)], key=lambda run: len(covering[run])) + 2

    lines = [(anchor(arc.relation.head), anchor(arc.relation.tail)) for arc in arcs]
    heights = _stack([range(min(each), max(max(each), min(each) + 1)) for each in lines])
    text_row = max(heights, default=-1) + 2
    cells = [
        _draw_arc(arc, *each, top=text_row - 1 - height, bottom=text_row)
        for arc, each, height in zip(arcs, lines, heights, strict=True)
    ]
    depths = _stack([*runs.values()])
    # The last row takes up the height of text that wraps, so that the entities' boxes do not.
    last_row = text_row + max(depths, default=-1) + 2
    for run, (start, end) in enumerate(pairwise(cuts)):
        words, rows = passage.doc[start:end].text, range(text_row, text_row + 1)
        style = "margin:0 1px;padding:.1em .25em;border-radius:.3em;text-align:center;"
        if covering[run]:
            style += f"background:{colour_of(covering[run][0].label_)};max-width:{_WIDEST_RUN}ch"
        else:
            rows = range(text_row, last_row + 1)
            style += f"max-width:{min(max(len(words) // 3, 24), _WIDEST_RUN)}ch"
        cells.append(_cell(rows, range(run, run + 1), style, escape(words)))
    for (key, span), depth in zip(marked.items(), depths, strict=True):
        style = f"margin:2px 1px 0;border-top:3px solid {colour_of(span.label_)};font-size:10px;"
        style += "font-weight:600;text-align:center;white-space:nowrap;padding:0 .3em"
        row = text_row + 1 + depth
        cells.append(_cell(range(row, row + 1), runs[key], style, escape(span.label_)))
    direction = passage.vocab.writing_system.get("direction", "ltr")
    sizes = "22px " * (text_row - 1) + "max-content " * (last_row - text_row) + "1fr"
    style = f"{_PASSAGE};grid-auto-columns:max-content;grid-template-rows:{sizes}"
    return f'<div class="relvote" dir="{direction}" style="{style}">{"".join(cells)}</div>'


def _find_passages(
    doc: Doc, spans: Sequence[Span], arcs: Sequence[Arc]
) -> list[tuple[Span, list[Span], list[Arc]]]:
    """The sentences, of which those that a span or a relation joins are one passage."""
    groups = [*([span] for span in spans), *([a.relation.head, a.relation.tail] for a in arcs)]
    starts = free_edges(Sentences(doc).edges, map(extent_of, groups))
    passages: list[tuple[Span, list[Span], list[Arc]]] = [
        (doc[start:end], [], []) for start, end in pairwise(starts)
    ]
    for span in spans:
        passages[bisect_right(starts, span.start) - 1][1].append(span)
    for arc in arcs:
        passages[bisect_right(starts, arc.relation.head.start) - 1][2].append(arc)
    return passages


def _stack(ranges: Sequence[range]) -> list[int]:
    """A level for each range, above all the shorter ones that it overlaps."""
    levels, skyline = [0] * len(ranges), dict[int, int]()
    for number in sorted(range(len(ranges)), key=lambda n: len(ranges[n])):
        levels[number] = max(skyline.get(place, 0) for place in ranges[number])
        skyline.update(dict.fromkeys(ranges[number], levels[number] + 1))
    return levels


def _cell(rows: range, runs: range, style: str, content: str) -> str:
    area = f"{rows.start}/{2 * runs.start + 1}/{rows.stop}/{2 * runs.stop + 1}"
    return f'<div style="grid-area:{area};{style}">{content}</div>'


def _draw_arc(arc: Arc, head: int, tail: int, *, top: int, bottom: int) -> str:
    relation, first = arc.relation, min(head, tail)
    sides = ("start", "end") if relation.symmetric else ("end" if head <= tail else "start",)
    arrows = "".join(
        f'<i style="position:absolute;bottom:-1px;inset-inline-{side}:-5px;border:4px solid '
        f'transparent;border-top:7px solid {arc.colour};border-bottom:0"></i>'
        for side in sides
    )
    votes = "".join(f"\n{voter}: {choice}" for voter, choice in relation.votes.items())
    title = escape(f"{relation.head.text} → {relation.label} → {relation.tail.text}{votes}")
    style = (
        f"grid-area:{top}/{first}/{bottom}/{max(head, tail, first + 1)};position:relative;"
        f"margin:8px 4px 1px;border:1.5px {arc.line} {arc.colour};border-bottom:0;padding:0 10px;"
        f"border-radius:10px 10px 0 0;color:{arc.colour};font-size:12px;text-align:center"
    )
    label = "position:relative;top:-10px;z-index:1;background:#fff;padding:0 3px;white-space:nowrap"
    text = f'<span title="{title}" style="{label}">{escape(arc.caption)}</span>'
    return f'<div style="{style}">{text}{arrows}</div>'
