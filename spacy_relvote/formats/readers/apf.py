"""The entity and relation mentions of an ACE annotation (APF) file."""

from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

from ..draft import Draft
from ..record import EntityRecord, Extent, Record, RelationRecord, SpanRecord
from .jsonl import to_draft
from .sgm import SgmText
from .xml_tree import parse_xml

_SYMMETRIC = {"PHYS", "PER-SOC"}


def read(content: bytes, source: SgmText, *, name: str, domain: str) -> Draft:
    """The record's id is the file's `DOCID`, which keeps its case where `name` has lost it."""
    root = parse_xml(content, advice="use the LDC's file unchanged", may_name_dtd=True)
    document = next(root.iter("document"), None)
    if document is None:
        raise ValueError("there is no <document> element; name an annotation file of ACE 2005")
    spans: list[SpanRecord] = []
    numbers: dict[object, int] = {}
    entities = []
    for entity in document.iterfind("entity"):
        first = len(spans)
        for mention in entity.iterfind("entity_mention"):
            with _naming(mention):
                span = _read_span(entity, mention, source)
                if numbers.setdefault(span.id, len(spans)) != len(spans):
                    raise ValueError("an earlier mention has this ID; give each its own")
                spans.append(span)
        entities += [EntityRecord(mentions=[*range(first, len(spans))])] if spans[first:] else []
    relations = []
    for relation in document.iterfind("relation"):
        for mention in relation.iterfind("relation_mention"):
            with _naming(mention):
                relations.append(_read_relation(relation, mention, numbers))

    pairs = ((spans[each.head], spans[each.tail]) for each in relations)
    related = [(min(a.start, b.start), max(a.end, b.end)) for a, b in pairs]
    sentences = source.sentences([*related, *((span.start, span.end) for span in spans)])
    _separate_heads(spans)
    record = Record(
        id=document.get("DOCID", name),
        text=source.text,
        spans=spans,
        relations=relations,
        entities=entities,
        sentences=sentences,
        meta={"domain": domain},
    )
    draft = to_draft(record, offsets="exact")
    draft.other_losses = [
        (f"{mention.tag} {mention.get('ID')}", "values, times and events are not read")
        for kind in ("value", "timex2", "event")
        for mention in document.iterfind(f"{kind}/{kind}_mention")
    ]
    return draft


@contextmanager
def _naming(mention: Element) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{mention.tag} {mention.get('ID', 'without an ID')}: {error}") from error


def _attribute(element: Element, name: str) -> str:
    if not (value := element.get(name, "").strip()):
        raise ValueError(f"<{element.tag}> has no {name}; add it")
    return value


def _read_span(entity: Element, mention: Element, source: SgmText) -> SpanRecord:
    extent, head = (_locate(mention, part, source) for part in ("extent", "head"))
    return SpanRecord(
        start=min(extent[0], head[0]),
        end=max(extent[1], head[1]),
        # The mention's own TYPE is its level: name, nominal or pronoun.
        label=_attribute(entity, "TYPE"),
        head=head,
        id=_attribute(mention, "ID"),
    )


def _locate(mention: Element, part: str, source: SgmText) -> Extent:
    characters = mention.find(f"{part}/charseq")
    if characters is None:
        raise ValueError(f"it has no <{part}> with a <charseq>; add one")
    first, last = (_attribute(characters, name) for name in ("START", "END"))
    if not (first.isdecimal() and last.isdecimal()):
        raise ValueError(f"START is {first!r} and END {last!r}; write whole numbers from 0")
    return source.locate(int(first), int(last), characters.text or "")


def _read_relation(
    relation: Element, mention: Element, numbers: dict[object, int]
) -> RelationRecord:
    ends = []
    for role in ("Arg-1", "Arg-2"):
        arguments = mention.findall(f"relation_mention_argument[@ROLE='{role}']")
        if len(arguments) != 1:
            raise ValueError(f"it has {len(arguments)} arguments with the ROLE {role}; give it one")
        if (target := _attribute(arguments[0], "REFID")) not in numbers:
            raise ValueError(f"its {role} is {target}; give the ID of an entity_mention")
        ends.append(numbers[target])
    label = _attribute(relation, "TYPE")
    return RelationRecord(
        head=ends[0], tail=ends[1], label=label, symmetric=label in _SYMMETRIC, id=mention.get("ID")
    )


def _separate_heads(spans: list[SpanRecord]) -> None:
    """End a mention at its head where another has the same extent and a later head.

    A Doc holds one head for an extent, so "men" and "women" in "ten men and women" would
    otherwise be one argument. The starts, which the paper's candidate rule counts, stay.
    """
    taken: dict[Extent, int] = {}
    headed = [(span.head[1], span) for span in spans if span.head]
    for head_end, span in sorted(headed, key=lambda each: -each[0]):
        if taken.get((span.start, span.end), head_end) != head_end:
            span.end = head_end
        taken[span.start, span.end] = head_end
