"""ACE 2005 as the LDC ships it: each document is an `.sgm` text beside its `.apf.xml`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import RelvoteError
from ..draft import Draft, try_reading
from ..settings import Ambiguity, Settings
from ..sources import Source
from . import apf
from .sgm import SgmText

HINT = "They are the relation mentions of the .apf.xml files."

_ANNOTATION, _TEXT = ".apf.xml", ".sgm"
# Each stage of annotation has a folder with the same documents. The paper reads the adjudicated.
_STAGES = {"fp1", "fp2", "adj", "timex2norm"}
_OTHER_LANGUAGES = {"arabic", "chinese"}


def recognises(path: Path) -> bool:
    return path.name.endswith(_ANNOTATION) or (path.is_dir() and any(path.rglob(f"*{_ANNOTATION}")))


def read(path: Path, settings: Settings) -> Iterator[tuple[str, Draft]]:
    """Read one `.apf.xml` file, or the documents under a folder."""
    if not path.is_dir() and not recognises(path):
        raise RelvoteError(f"{path} is neither a folder nor an {_ANNOTATION} file. Name one.")
    seen: dict[object, Path] = {}
    for file in _find_documents(path) if path.is_dir() else [path]:
        for place, draft in try_reading(str(file), partial(_read_document, file, settings)):
            if draft.fault is None and seen.setdefault(id := draft.fields["id"], file) != file:
                raise Ambiguity(
                    f"{seen[id]} and {file} are both the document {id}. Name a folder that holds "
                    "it once."
                )
            yield place, draft


def _find_documents(root: Path) -> list[Path]:
    """The annotation files. Only the folders below `root` are chosen by language and stage."""
    files = {
        file: {name.lower() for name in file.relative_to(root).parent.parts}
        # Hidden files are what some archivers leave beside the real ones.
        for file in sorted(root.rglob(f"[!.]*{_ANNOTATION}"))
    }
    english = [file for file, folders in files.items() if not folders & _OTHER_LANGUAGES]
    if not english:
        raise RelvoteError(
            f"{root} is a folder with no English {_ANNOTATION} files. Name a corpus file, or "
            "the folder of ACE 2005."
        )
    if not any(files[file] & _STAGES for file in english):
        return english
    if adjudicated := [file for file in english if "adj" in files[file]]:
        return adjudicated
    raise RelvoteError(
        f"{root} has no 'adj' folder with documents. To read another stage, name its folder, "
        f"such as {english[0].parent}."
    )


def _read_document(file: Path, settings: Settings) -> Iterator[Draft]:
    annotation = file.read_bytes()
    # Ids contain dots, so `with_suffix` would cut them.
    name = file.name.removesuffix(_ANNOTATION)
    text_file = file.with_name(name + _TEXT)
    if not text_file.is_file():
        raise ValueError(f"it has no text. Put {text_file.name} beside it")
    # The offsets count both characters of a CRLF.
    source = SgmText(Source.on_disk(text_file, settings).read_raw_text())
    folder = file.absolute().parent.resolve()
    domain = folder.parent if folder.name.lower() in _STAGES else folder
    yield apf.read(annotation, source, name=name, domain=domain.name.lower())
