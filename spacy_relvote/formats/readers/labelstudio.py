"""Label Studio's JSON export. Each annotation of a task is a document."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from ...errors import RelvoteError
from ..draft import Draft, DraftRelation
from ..fields import name_key
from ..offsets import reads_as_quoted
from ..rows import read_objects
from ..settings import Ambiguity, Settings
from ..sources import Source
from .attributes import describe_unused
from .labelstudio_regions import KINDS, Content, Region, is_content, is_region
from .lenient import Listed, Name, Names

HINT = "In Label Studio, export as JSON: JSON-MIN and CSV leave the relations out."
ROLES = ("text",)
HAS_COPIES = True

# Marks the pre-annotations that `extract` writes.
MODEL_VERSION = "spacy-relvote"

_ADDRESS = re.compile(r"/(data|storage-data|tasks)/.+|(https?|s3|gs|azure-blob|redis)://\S+")
_N_REGIONS_TRIED = 20


class _Relation(BaseModel):
    from_id: Name
    to_id: Name
    direction: Name
    labels: Names = []


class _Annotation(BaseModel):
    result: Listed[dict[str, Any]] = []
    was_cancelled: bool | None = False
    ground_truth: bool | None = False


class _Task(BaseModel):
    id: str | int | None = None
    data: dict[str, Any]
    annotations: Listed[_Annotation] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )
    meta: Any = None
    is_ours: bool = False


def recognises(item: dict[str, Any]) -> bool:
    return _is_minimal(item) or (isinstance(item.get("data"), dict) and "text" not in item)


class Corpus:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    def read(self, item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
        task = _parse(item)
        if not task.annotations:
            yield Draft("", loss="nobody has annotated it; drafts and predictions are not gold")
        has_truth = any(each.ground_truth and not each.was_cancelled for each in task.annotations)
        for annotation in task.annotations:
            loss = None
            if annotation.was_cancelled:
                loss = "the annotation was cancelled"
            elif has_truth and not annotation.ground_truth:
                loss = "another annotation of the task is marked as ground truth"
            if loss and not annotation.result:
                yield Draft("", loss=loss)
                continue
            for draft in self._read_annotation(task, annotation, settings.fields.get("text")):
                draft.loss = loss or draft.loss
                yield draft

    def _read_annotation(
        self, task: _Task, annotation: _Annotation, given: str | None
    ) -> list[Draft]:
        """A draft for each text that has regions. A task may show several."""
        targets, losses = _find_regions(annotation)
        drafts, owners = [], dict[object, Draft]()
        shown = [(regions, _find_keys(task.data, regions)) for regions in targets]
        if not shown:
            keys = _find_keys(task.data, [])
            usual = [[key] for key in keys if key in self._habit and given is None]
            shown = [([], each) for each in usual or [keys]]
        for regions, found in shown:
            is_other = given is not None and len(targets) > 1 and len(found) == 1
            key = found[0] if is_other else self._choose_key(task.data, found, given)
            is_html = any(each.is_html for each in regions) if regions else self._habit.get(key)
            content = Content(task.data[key], is_html=bool(is_html))
            draft = Draft(content.text, [each.to_mention(content) for each in regions])
            if not task.is_ours:
                _refuse_address(draft)
            if is_other and name_key(key) != name_key(str(given)):
                draft.loss = "--fields names another of the task's texts"
            draft.fields = {"id": task.data.get("doc_id", task.id)}
            drafts.append(draft)
            owners.update((each.key, draft) for each in regions)
        drafts[0].other_losses = losses
        for link in _find_links(task, annotation):
            own = owners.get(link.head, drafts[0])
            if owners.get(link.tail, own) is not own:
                link.loss = "it joins two of the task's texts"
            own.links.append(link)
        return drafts

    def _choose_key(self, data: dict[str, Any], found: list[str], given: str | None) -> str:
        keys = [key for key, value in data.items() if is_content(value)]
        if not keys:
            raise ValueError("the task's 'data' has no text")
        if given is not None:
            found = [key for key in keys if name_key(key) == name_key(given)]
        elif len(found) > 1:
            found = [key for key in found if key in self._habit] or found
            found = ["text"] if "text" in found else found
        if len(found) != 1:
            choices = " or ".join(f"--fields text={key}" for key in found or keys)
            cause = f"has no text {given!r}" if given else "has several texts"
            raise Ambiguity(f"the task's 'data' {cause}. Choose with {choices}")
        return found[0]

    @cached_property
    def _habit(self) -> dict[str, bool]:
        """The keys that the regions of other tasks point to, and whether each holds HTML."""
        keys = {}
        for source in self._sources:
            with suppress(RelvoteError):
                for row in read_objects(source):
                    with suppress(ValueError):
                        task = _parse(row.values)
                        for regions in (r for a in task.annotations for r in _find_regions(a)[0]):
                            if len(found := _find_keys(task.data, regions)) == 1:
                                keys[found[0]] = any(each.is_html for each in regions)
        return keys


def _is_minimal(item: dict[str, Any]) -> bool:
    return "annotation_id" in item and "annotations" not in item


def _parse(item: dict[str, Any]) -> _Task:
    if _is_minimal(item):
        raise ValueError(f"the export has no relations. {HINT.rstrip('.')}")
    # An export always has "annotations". Our own file for importing has only its predictions.
    if "annotations" not in item and isinstance(predictions := item.get("predictions"), list):
        readable = (each for each in predictions if isinstance(each, dict))
        if own := [each for each in readable if each.get("model_version") == MODEL_VERSION]:
            item = {**item, "annotations": own, "is_ours": True}
    return _Task.model_validate(item)


def _find_regions(annotation: _Annotation) -> tuple[list[list[Region]], list[tuple[str, str]]]:
    """The regions of each text, and the results that are neither those nor relations."""
    results, unused = defaultdict[str, list[dict[str, Any]]](list), []
    for number, result in enumerate(annotation.result):
        if is_region(result):
            results[str(result.get("id", f"result {number + 1}"))].append(result)
        elif result.get("type") != "relation":
            unused.append(result)
    targets = defaultdict[str, list[Region]](list)
    for key, rivals in results.items():
        first, *others = sorted(rivals, key=_rank)
        region = Region(key, first)
        targets[region.target].append(region)
        unused += [each for each in others if each["value"].get(each["type"])]
    losses = [
        (f"result {each.get('id')}", describe_unused(str(each.get("from_name", each.get("type")))))
        for each in unused
    ]
    return [*targets.values()], losses


def _rank(result: dict[str, Any]) -> tuple[bool, int]:
    return not result["value"].get(result["type"]), KINDS.index(result["type"])


def _find_keys(data: dict[str, Any], regions: list[Region]) -> list[str]:
    """The project chooses the text's key. These fit the regions best."""
    ranks = {}
    keys = [key for key, value in data.items() if is_content(value)]
    for key in keys if len(keys) > 1 else ():
        content = Content(data[key], is_html=any(each.is_html for each in regions))
        mentions = [each.to_mention(content) for each in regions[:_N_REGIONS_TRIED]]
        n_quoted = sum(each.quote in content.text for each in mentions if each.quote)
        n_placed = sum(reads_as_quoted(content.text, each) for each in mentions if each.quote)
        is_named = any(key == each.target for each in regions[:1])
        n_inside = sum(reads_as_quoted(content.text, each) for each in mentions)
        ranks[key] = n_quoted, n_placed, is_named, n_inside
    return [key for key in ranks if ranks[key] == max(ranks.values())] or keys


def _refuse_address(draft: Draft) -> None:
    quoted = (each for each in draft.mentions if each.quote)
    if _ADDRESS.fullmatch(draft.text.strip()) and not any(
        reads_as_quoted(draft.text, each) for each in quoted
    ):
        raise ValueError(
            f"the export holds the text's address, {draft.text[:80]!r}, and not the text. Put the "
            "content of that file in its place in the task's 'data'"
        )


def _find_links(task: _Task, annotation: _Annotation) -> Iterator[DraftRelation]:
    # `extract` lists here the symmetric labels that have to share a one-way arrow.
    listed = task.meta.get("symmetric") if isinstance(task.meta, dict) else None
    symmetric = listed if isinstance(listed, list) else []
    for result in annotation.result:
        if result.get("type") == "relation":
            arrow = _Relation.model_validate(result)
            ends = [arrow.from_id, arrow.to_id]
            head, tail = ends[::-1] if arrow.direction == "left" else ends
            for name in arrow.labels or [None]:
                both_ways = arrow.direction == "bi" or name in symmetric
                yield DraftRelation(head, tail, name, both_ways=both_ways)
