"""A Doc's facts as a graph in SVG, above a list of their evidence.

Entities and the labels of facts stand in alternate columns, and each label has a row of its own.
Lines run only in the gaps between columns, so nothing covers any text.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import accumulate, pairwise

from spacy.tokens import Doc

from ..annotation.facts import Entity, Fact
from ..annotation.relations import Relation
from ..annotation.sentences import Sentences
from .style import TEXT, colour_of

_ROW, _GAP, _CHARACTER, _LONGEST_NAME = 44, 44, 7.8, 36
_CONTEXT_TOKENS, _MOST_QUOTES = 40, 5


@dataclass
class _Box:
    text: str
    column: int
    row: float = 0.0
    children: list[_Box] = field(default_factory=list)

    @property
    def width(self) -> float:
        wide = sum(unicodedata.east_asian_width(char) in "WF" for char in self.text)
        return _CHARACTER * (len(self.text) + wide) + 20


def draw_facts(doc: Doc, facts: Sequence[Fact]) -> str:
    sentences = Sentences(doc)
    items = "".join(_list_evidence(fact, sentences) for fact in facts)
    content = f"{_draw_graph(facts, sentences)}<ol>{items}</ol>" if facts else "No facts."
    return f'<div class="relvote" style="{TEXT}">{content}</div>'


def _draw_graph(facts: Sequence[Fact], sentences: Sentences) -> str:
    entities, labels, n_rows = _lay_out(facts)
    widths = defaultdict[int, float](float)
    for box in (*entities.values(), *labels.values()):
        widths[box.column] = max(widths[box.column], box.width)
    lefts = [*accumulate((widths[column] + _GAP for column in range(len(widths))), initial=2)]

    def middle(box: _Box) -> tuple[float, float]:
        return lefts[box.column] + widths[box.column] / 2, _ROW * (box.row + 0.5)

    def join(label: _Box, entity: _Box, *, has_arrow: bool) -> str:
        side = 1 if entity.column > label.column else -1
        (x, y), (x_end, y_end) = middle(label), middle(entity)
        x_out, x_end = x + side * widths[label.column] / 2, x_end - side * widths[entity.column] / 2
        start, bend = x + side * label.width / 2, x_out + side * _GAP / 2
        path = f"M{start},{y}H{x_out + side * 10}C{bend},{y} {bend},{y_end} {x_end},{y_end}"
        # Lines meet at an entity, so the arrow is beside the label.
        arrow = f'<path d="M{start},{y - 5}v10l{side * 10},-5z" fill="#555"/>' * has_arrow
        return f'<path d="{path}" fill="none" stroke="#555" stroke-width="1.3"/>{arrow}'

    parts = []
    for number, fact in enumerate(facts):
        label, (x, y) = labels[number], middle(labels[number])
        quotes = (
            "".join(text for text, _ in _quote(r, sentences)) for r in fact.evidence[:_MOST_QUOTES]
        )
        parts.append(
            f'<g class="fact"><title>{escape("\n".join([_state(fact), *quotes]))}</title>'
            + join(label, entities[fact.head], has_arrow=fact.symmetric)
            + join(label, entities[fact.tail], has_arrow=True)
            + f'<text x="{x}" y="{y + 4}">{escape(label.text)}</text></g>'
        )
    for entity, box in entities.items():
        (x, y), width = middle(box), widths[box.column]
        names = dict.fromkeys([entity.name, *(span.text for span in entity.mentions), entity.kb_id])
        parts.append(
            f'<g class="entity"><title>{escape("\n".join(filter(None, names)))}</title>'
            f'<rect x="{x - width / 2}" y="{y - 18}" width="{width}" height="36" rx="6" '
            f'fill="{colour_of(entity.label)}"/><text x="{x}" y="{y}">{escape(box.text)}</text>'
            f'<text x="{x}" y="{y + 13}" font-size="9">{escape(entity.label)}</text></g>'
        )
    size = f'width="{lefts[-1] - _GAP + 2:.0f}" height="{_ROW * n_rows}"'
    style = 'font-size="13" text-anchor="middle" style="max-width:none"'
    return f'<div style="overflow-x:auto"><svg {size} {style}>{"".join(parts)}</svg></div>'


def _lay_out(facts: Sequence[Fact]) -> tuple[dict[Entity, _Box], dict[int, _Box], int]:
    """A tree for each connected part, breadth first from its best-connected entity."""
    numbers = defaultdict[Entity, list[int]](list)
    for number, fact in enumerate(facts):
        numbers[fact.head].append(number)
        numbers[fact.tail].append(number)
    entities, labels, n_rows = dict[Entity, _Box](), dict[int, _Box](), 0
    for root in sorted(numbers, key=lambda entity: -len(numbers[entity])):
        if root in entities:
            continue
        entities[root], queue = _Box(_shorten(root.name), 0), [root]
        for entity in queue:
            for number in (n for n in numbers[entity] if n not in labels):
                fact, column = facts[number], entities[entity].column
                label = labels[number] = _Box(f"{number + 1}. {_shorten(fact.label)}", column + 1)
                entities[entity].children.append(label)
                if (other := fact.tail if fact.head == entity else fact.head) not in entities:
                    entities[other] = _Box(_shorten(other.name), column + 2)
                    label.children.append(entities[other])
                    queue.append(other)
        n_rows = _assign_rows(entities[root], n_rows)
    return entities, labels, n_rows


def _assign_rows(root: _Box, row: int) -> int:
    """A leaf takes the next row, and a parent the middle of its children. Returns the next row."""
    stack, parents = [root], []
    while stack:
        if (box := stack.pop()).children:
            parents.append(box)
            stack += reversed(box.children)
        else:
            box.row, row = row, row + 1
    for box in reversed(parents):
        box.row = (box.children[0].row + box.children[-1].row) / 2
    return row


def _shorten(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _state(fact: Fact) -> str:
    arrow = "↔" if fact.symmetric else "→"
    return f"{fact.head.name} {arrow} {fact.label} {arrow} {fact.tail.name} ({fact.score:.2f})"


def _list_evidence(fact: Fact, sentences: Sentences) -> str:
    lines = [f"<b>{escape(_state(fact))}</b>"]
    for relation in fact.evidence[:_MOST_QUOTES]:
        runs = (
            f'<mark style="background:{colour_of(kind)}">{escape(text)}</mark>'
            if kind
            else escape(text)
            for text, kind in _quote(relation, sentences)
        )
        lines.append(f'<div dir="auto">{"".join(runs)}</div>')
    if (n_more := len(fact.evidence) - _MOST_QUOTES) > 0:
        lines.append(f"<div>and {n_more} more</div>")
    return f'<li style="margin:.4em 0">{"".join(lines)}</li>'


def _quote(relation: Relation, sentences: Sentences) -> Iterator[tuple[str, str]]:
    """The runs of text around a relation, each with the type of the argument that it is in."""
    ends = relation.head, relation.tail
    around = sentences.around(ends, _CONTEXT_TOKENS)
    text, origin = around.text, around.start_char
    cuts = {edge for span in (around, *ends) for edge in (span.start_char, span.end_char)}
    for start, end in pairwise(sorted(cuts)):
        kinds = (span.label_ for span in ends if span.start_char <= start < span.end_char)
        yield text[start - origin : end - origin], next(kinds, "")
