"""The layout of a project that INCEpTION or WebAnno has exported.

`annotation/DOCUMENT/USER.tsv` is one annotator's copy of a document, and `curation/DOCUMENT/` has
the curated one. `exportedproject.json` says which of them are finished.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from pydantic import BaseModel

from ..record import error_context
from ..sources import Source

_INITIAL, _CURATOR = "INITIAL_CAS", "CURATION_USER"
_FOLDERS = ("annotation", "curation")
_DESCRIPTION = re.compile(r"exportedproject\d*\.json")
# From the best copy of a document to the worst.
_CURATED, _FINISHED, _BEING_CURATED, _UNFINISHED, _UNUSED = range(5)


class Copy(NamedTuple):
    document: str
    loss: str | None = None
    is_finished: bool = True


class _State(BaseModel):
    name: str
    user: str = _CURATOR
    state: str | None = None


class _Description(BaseModel):
    source_documents: list[_State] = []
    annotation_documents: list[_State] = []


def find_other_files(sources: Sequence[Source]) -> dict[str, str]:
    """The names of a project's files that hold no annotation, with the reason to pass them over."""
    roots = _find_roots(sources)
    return {
        each.name: "it is part of the project, and not an annotated document"
        for each in (sources if roots else ())
        if _root(each) not in roots and not roots.keys().isdisjoint(each.path.parents)
    }


def choose_copies(sources: Sequence[Source]) -> dict[str, Copy]:
    """For each of the files that belong to a project, its document and whether it is gold."""
    roots, ranks = _find_roots(sources), defaultdict[PurePath, dict[str, int]](dict)
    states = {root: _read_states(description) for root, description in roots.items()}
    for source in sources:
        if (root := _root(source)) is not None and root in roots:
            document, user = source.path.parent.name, source.path.stem
            ranks[root / document][source.name] = _rank(source, states[root].get((document, user)))
    copies = {}
    for path, rivals in ranks.items():
        best = min(rivals.values())
        for name, rank in rivals.items():
            loss = None
            if rank == _UNUSED:
                loss = "it is the document as imported, or one that the annotator gave up"
            elif rank > best:
                better = "a curated" if best in (_CURATED, _BEING_CURATED) else "a finished"
                loss = f"the project has {better} copy of the document"
            copies[name] = Copy(path.name, loss, rank <= _FINISHED)
    return copies


def _root(source: Source) -> PurePath | None:
    folder = source.path.parent.parent
    return folder.parent if folder.name in _FOLDERS else None


def _find_roots(sources: Sequence[Source]) -> dict[PurePath, Source | None]:
    """The folder of each project, with its description if that is there."""
    roots: dict[PurePath, Source | None] = {}
    for source in sources:
        root = _root(source)
        if _DESCRIPTION.fullmatch(source.path.name):
            roots[source.path.parent] = source
        elif root is not None and roots.get(root) is None:
            description = source.find(root / "exportedproject.json")
            if description or source.path.stem in (_INITIAL, _CURATOR):
                roots[root] = description
    return roots


def _read_states(description: Source | None) -> dict[tuple[str, str], str | None]:
    if description is None:
        return {}
    with error_context(description.name):
        project = _Description.model_validate_json(description.read_bytes())
    entries = [*project.annotation_documents, *project.source_documents]
    return {(each.name, each.user): each.state for each in entries}


def _rank(source: Source, state: str | None) -> int:
    is_open = (state or "").replace("_", "").endswith("INPROGRESS")
    if source.path.parent.parent.name == "curation":
        return _BEING_CURATED if is_open else _CURATED
    if source.path.stem == _INITIAL or state in ("NEW", "IGNORE"):
        return _UNUSED
    return _UNFINISHED if is_open else _FINISHED
