"""BigBio's KB layout. Its relations join mentions, so it lists a fact as all its pairs of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice, product
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from ...errors import RelvoteError
from ..draft import Draft, DraftRelation, Mention
from ..record import Index
from ..rows import read_objects
from ..settings import Settings
from ..sources import Source
from .concepts import OTHER_DATABASE, add_mention, join_mentions, settle_ids, split_ids
from .passages import Passages
from .table.values import read_list

HINT = "List them under 'relations', and load the dataset's bigbio_kb configuration."

_N_DOCUMENTS_SAMPLED = 1000
_LEAST_COMPLETE = 0.95
_MERGED = (
    "The relations join every mention of one id with every mention of another, so they were read "
    "as facts."
)

type _List[Item] = Annotated[list[Item], BeforeValidator(partial(read_list, role="lists"))]


class _Model(BaseModel, coerce_numbers_to_str=True):
    pass


class _Passage(_Model):
    text: list[str]
    offsets: list[tuple[Index, Index]]


class _Reference(_Model):
    db_name: str | None = None
    db_id: str | None = None

    def ids(self) -> list[str]:
        prefix = f"{self.db_name}:" if self.db_name else ""
        return [prefix + id.removeprefix(prefix) for id in split_ids(self.db_id or "")]


class _Entity(_Model):
    id: str
    type: str | None = None
    text: list[str] = []
    offsets: list[tuple[int, int]]
    normalized: _List[_Reference] = []


class _Relation(_Model):
    type: str | None = None
    arg1_id: str
    arg2_id: str


class _Chain(_Model):
    entity_ids: list[str]


class _Document(_Model):
    id: str | None = None
    document_id: str | None = None
    passages: _List[_Passage]
    entities: _List[_Entity]
    relations: _List[_Relation] = []
    coreferences: _List[_Chain] = []
    events: _List[Any] = []


def recognises(item: dict[str, Any]) -> bool:
    return {"passages", "entities"} <= item.keys() and "text" not in item


class Corpus:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    def read(self, item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
        draft, chains = _read_document(item)
        if self._lists_facts:
            draft.facts, draft.links = _find_facts(draft)
            draft.may_be_unordered = True
            draft.warnings.append(_MERGED)
            for link in draft.links:
                link.loss = "it is not part of a fact between two ids"
            settle_ids(draft)
        else:
            join_mentions(draft, chains)
        yield draft

    @cached_property
    def _lists_facts(self) -> bool:
        """Whether nearly all relations are part of facts, and some facts have several."""
        n_relations = n_left = n_facts = 0
        for source in self._sources:
            with suppress(RelvoteError):
                for row in islice(read_objects(source), _N_DOCUMENTS_SAMPLED):
                    with suppress(ValueError):
                        draft, _ = _read_document(row.values)
                        facts, left = _find_facts(draft)
                        n_relations += len({(k.head, k.tail, k.label) for k in draft.links})
                        n_left, n_facts = n_left + len(left), n_facts + len(facts)
        return n_facts < n_relations - n_left >= _LEAST_COMPLETE * n_relations


def _read_document(item: dict[str, Any]) -> tuple[Draft, list[list[str]]]:
    document = _Document.model_validate(item)
    if any(len(each.text) != len(each.offsets) for each in document.passages):
        raise RelvoteError("a passage needs one pair of offsets for each of its texts")
    passages = Passages(
        (start, text)
        for each in document.passages
        for text, (start, _) in zip(each.text, each.offsets, strict=True)
    )
    draft = Draft(passages.text, fields={"id": document.document_id or document.id})
    for each in document.entities:
        quote = " ".join(each.text) or None
        parts = [passages.locate(*extent, quote) for extent in each.offsets]
        known = [reference for reference in each.normalized if reference.ids()]
        own = [reference for reference in known if reference.db_name == known[0].db_name]
        draft.other_losses += [(f"span {each.id}", OTHER_DATABASE)] * (len(known) - len(own))
        ids = dict.fromkeys(id for reference in own for id in reference.ids())
        add_mention(draft, Mention(each.id, parts or [(0, 0)], each.type, quote), ids)
    draft.links = [DraftRelation(r.arg1_id, r.arg2_id, r.type) for r in document.relations]
    draft.other_losses += [
        (f"event {number + 1}", "events are not read") for number in range(len(document.events))
    ]
    return draft, [chain.entity_ids for chain in document.coreferences]


def _find_facts(draft: Draft) -> tuple[list[DraftRelation], list[DraftRelation]]:
    """The facts that have a relation for every pair of their mentions, and the other relations."""
    owners: dict[Hashable, list[Hashable]] = defaultdict(list)
    for id, entity in draft.entities.items():
        for key in entity.mentions:
            owners[key].append(id)
    links = {(each.head, each.tail, each.label): each for each in draft.links}
    stated = {
        (head, tail, label): [*product(owners[head], owners[tail], [label])]
        for head, tail, label in links
    }
    sizes = {id: len(entity.mentions) for id, entity in draft.entities.items()}
    counts = Counter(fact for facts in stated.values() for fact in facts)
    whole = {fact: None for fact, n in counts.items() if n >= sizes[fact[0]] * sizes[fact[1]]}
    left = [links[key] for key, facts in stated.items() if whole.keys().isdisjoint(facts)]
    return [DraftRelation(*fact) for fact in whole], left
