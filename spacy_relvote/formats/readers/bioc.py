"""BioC, as XML or JSON. A relation's nodes name two annotations, or its infons name two ids."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any
from xml.etree.ElementTree import Element

from pydantic import BaseModel

from ...errors import RelvoteError
from ..draft import Draft, DraftRelation, Mention, try_reading
from ..fields import name_key
from ..record import Index, error_context
from ..rows import read_objects
from ..sources import Source
from .attributes import NEGATED, describe_unused, negates
from .concepts import add_facts, add_mention, settle_ids, split_ids
from .passages import Passages
from .roles import precedes
from .xml_tree import parse_xml

HINT = "In BioC, a <relation> has two <node> elements, or two infons with the ids of entities."
# The usual infons for each role of `--fields`.
_INFONS = {
    "label": ("relation", "type", "relationtype", "label"),
    "type": ("type", "entitytype", "label", "category"),
    "id": ("identifier", "mesh", "ncbigene", "conceptid", "normalizedid", "cui", "kbid", "id"),
}
ROLES = tuple(_INFONS)
_REMARKS = {"novel", "novelty", "score", "annotator", "updatedat", "note", "confidence"}
_XML = re.compile(r"<collection[\s>]")
_JSON = re.compile(r"""["']passages["']\s*:\s*\[""")


class _Item(BaseModel, coerce_numbers_to_str=True):
    id: str | None = None
    infons: dict[str, Any] = {}
    text: str | None = None


class _Location(BaseModel):
    offset: int
    length: Index


class _Annotation(_Item):
    locations: list[_Location] = []


class _Node(BaseModel, coerce_numbers_to_str=True):
    refid: str
    role: str | None = None


class _Relation(_Item):
    nodes: list[_Node] = []


class _Part(_Item):
    """A document, a passage or a sentence."""

    offset: Index = 0
    passages: list[_Part] = []
    sentences: list[_Part] = []
    annotations: list[_Annotation] = []
    relations: list[_Relation] = []

    def walk(self) -> Iterator[_Part]:
        yield self
        for part in (*self.passages, *self.sentences):
            yield from part.walk()


def recognises(source: Source) -> bool:
    start = source.read_start().lstrip()
    if start.startswith("<"):
        return bool(_XML.search(start)) and "<passage" in start
    return start.startswith(("{", "[")) and bool(_JSON.search(start)) and "infons" in start


class Corpus:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    def read(self, source: Source) -> Iterator[tuple[str, Draft]]:
        for place, draft in _read_file(source):
            if draft.facts is None and self._has_facts:
                draft.facts = []
            settle_ids(draft)
            yield place, draft

    @cached_property
    def _has_facts(self) -> bool:
        for source in self._sources:
            with suppress(RelvoteError):
                if any(draft.facts for _, draft in _read_file(source)):
                    return True
        return False


def _read_file(source: Source) -> Iterator[tuple[str, Draft]]:
    read = partial(_read_document, given=source.settings.fields)
    if source.read_start().lstrip().startswith("<"):
        content = source.read_raw_text().lstrip()
        with error_context(source.name):
            root = parse_xml(content, advice="export it again", may_name_dtd=True)
        for number, element in enumerate(root.iter("document"), start=1):
            place = f"{source.name}, document {number}"
            yield from try_reading(place, partial(read, _to_json(element)))
        return
    for row in read_objects(source):
        documents = row.values.get("documents", row.values.get("PubTator3"))
        if row.fault is not None:
            yield row.place, Draft("", fault=f"{row.place}: {row.fault}.")
        elif not isinstance(documents, list):
            yield from try_reading(row.place, partial(read, row.values))
        else:
            for number, each in enumerate(documents, start=1):
                yield from try_reading(f"{row.place}, document {number}", partial(read, each))


def _to_json(element: Element, depth: int = 4) -> dict[str, Any]:
    """`depth` is enough for a location in an annotation in a sentence in a passage."""
    item: dict[str, Any] = {**element.attrib, "infons": {}}
    for child in element if depth else ():
        if child.tag == "infon":
            item["infons"][child.get("key", "")] = child.text or ""
        elif child.tag in ("id", "offset", "text"):
            item[child.tag] = child.text or ""
        elif child.tag in ("passage", "sentence", "annotation", "location", "relation", "node"):
            item[f"{child.tag}s"] = item.get(f"{child.tag}s") or []
            item[f"{child.tag}s"].append(_to_json(child, depth - 1))
    return item


def _read_document(item: Any, given: Mapping[str, str]) -> Iterator[Draft]:
    document = _Part.model_validate(item)
    if not document.passages:
        raise RelvoteError("it has no passages")
    parts = [*document.walk()]
    passages = Passages(
        (each.offset, each.text or "")
        for passage in document.passages
        for each in ([passage] if passage.text else passage.sentences)
    )
    draft = Draft(passages.text, fields={"id": document.id}, may_be_unordered=True)
    # Each passage may number its annotations from the start.
    keys: list[dict[str | None, str]] = [{} for _ in parts]
    taken = set[str]()
    for part, own in zip(parts, keys, strict=True):
        for each in part.annotations:
            key = each.id if each.id and each.id not in taken else f"number {len(taken) + 1}"
            taken.add(own.setdefault(each.id, key) and key)
            _add_annotation(draft, key, each, passages, given)
    everywhere = {id: key for own in reversed(keys) for id, key in own.items()}
    for part, own in zip(parts, keys, strict=True):
        for relation in part.relations:
            ends = [
                (n.role or "", own.get(n.refid) or everywhere.get(n.refid)) for n in relation.nodes
            ]
            _add_relation(draft, relation, ends, given)
    yield draft


def _pop_infon(infons: dict[str, Any], role: str, given: Mapping[str, str]) -> str:
    names = {name_key(name): name for name in infons}
    for key in [name_key(given[role])] if role in given else _INFONS[role]:
        if key in names:
            return str(infons.pop(names[key]) or "")
    return ""


def _add_annotation(
    draft: Draft, key: str, annotation: _Annotation, passages: Passages, given: Mapping[str, str]
) -> None:
    infons, locations = dict(annotation.infons), annotation.locations
    quote = annotation.text if len(locations) == 1 else None
    parts = [passages.locate(each.offset, each.offset + each.length, quote) for each in locations]
    mention = Mention(key, parts or [(0, 0)], _pop_infon(infons, "type", given), quote or None)
    mention.is_exact = not quote
    ids = split_ids(_pop_infon(infons, "id", given))
    if infons.pop("CompositeRole", None) == "IndividualMention":
        mention.loss, ids = "it is part of a mention with several ids, which stands for it", []
    add_mention(draft, mention, ids)
    draft.other_losses += [(f"span {key}", describe_unused(name)) for name in infons]


def _add_relation(
    draft: Draft, relation: _Relation, nodes: list[tuple[str, Any]], given: Mapping[str, str]
) -> None:
    infons = dict(relation.infons)
    label = _pop_infon(infons, "label", given)
    loss = NEGATED if any(negates(name, str(value)) for name, value in infons.items()) else None
    ends = [
        (name, _id_in(value)) for name, value in infons.items() if name_key(name) not in _REMARKS
    ]
    if len(ends) > 2:
        ends = [each for each in ends if draft.entities.keys() & split_ids(each[1])]
    is_fact = len(nodes) != 2 and len(ends) == 2
    ends = ends if is_fact else nodes
    if len(ends) != 2:
        loss = "it does not have two arguments"
        draft.links.append(DraftRelation(relation.id, relation.id, label, loss=loss))
        return
    (_, head), (_, tail) = ends[::-1] if precedes(ends[1][0], ends[0][0]) else ends
    if is_fact:
        add_facts(draft, DraftRelation(head, tail, label, loss=loss))
    else:
        draft.links.append(DraftRelation(head, tail, label, loss=loss))
    unused = [name for name in infons if not is_fact or name not in dict(ends)]
    draft.other_losses += [(f"relation {relation.id}", describe_unused(name)) for name in unused]


def _id_in(value: Any) -> str:
    """PubTator 3 gives an argument as an object, or in XML as `Chemical|MESH:D1`."""
    if isinstance(value, dict):
        return str(value.get("identifier"))
    return re.sub(r"^[A-Z][A-Za-z]+\|", "", str(value))
