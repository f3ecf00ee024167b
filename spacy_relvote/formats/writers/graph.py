"""GraphML with a node for each entity, and an edge for each relation or fact."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, Span
lazy import networkx

from ...annotation.arguments import extent_and_type
from ...annotation.relations import get_relations
from ...facts.grouping import group_mentions
from ...facts.names import clean_name, name_key
from .output import fit_for_xml
from .tables import FACTS, RELATIONS, decode


class _End(NamedTuple):
    name: str
    type: str
    kb_id: str | None
    # The place of a pronoun that stands for no known entity. It is no node of any other mention.
    place: str | None = None


def encode_facts(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    edges = []
    for edge in map(FACTS.to_dict, FACTS.rows(docs)):
        head, tail = (
            [edge.pop(f"{end}_{k}") for k in _End._fields[:3]] for end in ("head", "tail")
        )
        edges.append((head, tail, edge))
    return srsly.msgpack_dumps(edges)


def encode_relations(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    edges = []
    for doc in docs:
        relations = get_relations(doc)
        owners = {
            extent_and_type(span): _End(entity.name, entity.label, entity.kb_id)
            for entity in (group_mentions(doc, spans_key=spans_key) if relations else ())
            for span in entity.mentions
        }
        for relation, row in zip(relations, RELATIONS.rows([doc]), strict=True):
            edge = RELATIONS.to_dict(row)
            del edge["head_type"], edge["tail_type"]
            spans = relation.head, relation.tail
            head, tail = (owners.get(extent_and_type(s)) or _alone(s, edge["id"]) for s in spans)
            edges.append(([*head], [*tail], edge))
    return srsly.msgpack_dumps(edges)


def write(chunks: Iterable[bytes], path: Path) -> None:
    edges = [(_End(*head), _End(*tail), edge) for head, tail, edge in decode(chunks)]
    graph, numbers = networkx.MultiDiGraph(), dict[_End, int]()
    for number, ends in enumerate(_merge(end for *pair, _ in edges for end in pair)):
        numbers |= dict.fromkeys(ends, number)
        name = max((end.name for end in ends), key=len)
        kb_id = next((end.kb_id for end in ends if end.kb_id), None)
        graph.add_node(number, **_fit({"label": name, "type": ends[0].type, "kb_id": kb_id}))
    for number, (head, tail, edge) in enumerate(edges):
        # In GraphML, "id" is the edge's own.
        edge["document"] = edge.pop("id")
        graph.add_edge(numbers[head], numbers[tail], key=number, **_fit(edge))
    writer = networkx.GraphMLWriter(graph)
    # Neo4j takes a node's labels, parted by colons, and an edge's type from these attributes.
    for element, (_, kind) in zip(writer.xml.iter("node"), graph.nodes(data="type"), strict=True):
        element.set("labels", ":" + kind.replace(":", "_"))
    for element, (*_, label) in zip(
        writer.xml.iter("edge"), graph.edges(data="label"), strict=True
    ):
        element.set("label", label)
    with path.open("wb") as file:
        writer.dump(file)


def _merge(ends: Iterable[_End]) -> Iterable[list[_End]]:
    """By id, or else by name and type. A name without an id takes the only id that it has had."""
    names = {
        end: (name_key(end.name, end.type), end.type, end.place) for end in dict.fromkeys(ends)
    }
    ids, groups = defaultdict[object, set[str]](set), defaultdict[object, list[_End]](list)
    for end, name in names.items():
        ids[name].update(filter(None, [end.kb_id]))
    for end, name in names.items():
        groups[end.kb_id or (min(ids[name]) if len(ids[name]) == 1 else name)].append(end)
    return groups.values()


def _alone(span: Span, document: str) -> _End:
    return _End(clean_name(span.text), span.label_, None, f"{document} {span.start_char}")


def _fit(attributes: dict[str, Any]) -> dict[str, Any]:
    known = {name: value for name, value in attributes.items() if value is not None}
    return {name: fit_for_xml(v) if isinstance(v, str) else v for name, v in known.items()}
