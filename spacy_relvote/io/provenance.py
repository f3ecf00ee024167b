"""Which base pipeline parsed a corpus, and which vectors a corpus or a model was made with."""

import hashlib
import zlib
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..errors import RelvoteError, check_version

DEFAULT_BASE = "en_core_web_md"
STARTER_FOLDER = Path(__file__).parents[1] / "starter_pipeline"

_STAMP, _STAMP_VERSION = "relvote", 1
_SAMPLED_ROWS = 32


def load(**options: Any) -> Language:
    """The starter: an English pipeline that finds entities, relations and facts.

    It is part of the package. The `options` are those of `spacy.load`.
    """
    return spacy.load(STARTER_FOLDER, **options)


def is_starter(name: str | Path) -> bool:
    """A user's own pipeline in a folder of that name comes first."""
    return str(name) == "starter" and not Path(name, "config.cfg").is_file()


def load_pipeline(name: str | Path, **options: Any) -> Language:
    """`spacy.load`, with the name "starter", and a short error for a pipeline that is not there."""
    if is_starter(name):
        return load(**options)
    try:
        if str(name).startswith("blank:"):
            # `spacy.load` would drop the options.
            return spacy.blank(str(name).removeprefix("blank:"), **options)
        return spacy.load(name, **options)
    except OSError as error:
        raise RelvoteError(
            f"Cannot load the pipeline '{name}': it is neither an installed package nor a "
            "pipeline's folder. spaCy's own are installed by 'python -m spacy download NAME'."
        ) from error
    except RelvoteError:
        raise
    except (ValueError, EOFError, KeyError) as error:
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise RelvoteError(
            f"Cannot load the pipeline '{name}', which may be damaged or incomplete: {cause}"
        ) from error


def pipeline_name(nlp: Language) -> str:
    """The name that loads the pipeline, if it is blank or an installed package."""
    if nlp.path is None and set(nlp.component_names) <= {"sentencizer"}:
        return f"blank:{nlp.lang}"
    return f"{nlp.meta['lang']}_{nlp.meta['name']}"


def digest_pipeline(nlp: Language) -> str:
    """A hash of the config and of the files that were loaded, wherever their folder now is."""
    digest = hashlib.sha256(nlp.config.to_str().encode())
    parts = {"tokenizer", "vocab", *nlp.component_names}
    for part in sorted(nlp.path.iterdir()) if nlp.path else ():
        # A component may add a suffix to its name, as the sentencizer does.
        if parts & {part.name, part.stem}:
            for path in (part, *sorted(part.rglob("*"))):
                if path.is_file() and not path.name.startswith("."):
                    with path.open("rb") as file:
                        digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def fingerprint(vocab: Vocab, n_rows: int | None = None) -> str | None:
    """The shape of the vectors and a checksum of some rows: cheap enough to take every batch."""
    vectors = vocab.vectors
    if n_rows is None:
        # Merging tokens fills the rows that are free.
        is_full = vectors.mode == "floret" or vectors.is_full
        n_rows = vectors.shape[0] if is_full else max(vectors.key2row.values(), default=-1) + 1
    if not n_rows or not vectors.size:
        return None
    sample = to_numpy(vectors.data[: n_rows : max(1, n_rows // _SAMPLED_ROWS)])
    return f"{n_rows}x{vectors.shape[1]}:{zlib.crc32(sample.astype('<f4').tobytes()):08x}"


def has_vectors(vocab: Vocab, expected: str | None) -> bool:
    """Whether the vectors begin with those of a fingerprint. Merging tokens adds more."""
    return fingerprint(vocab, int(expected.split("x")[0]) if expected else None) == expected


def describe(base: str | None, vectors: str | None) -> str:
    """Name a base and its vectors in a message."""
    detail = f"vectors {vectors}" if vectors else "no vectors"
    return f"{base} ({detail})" if base else detail


def set_stamp(doc: Doc, *, base: str, vectors: str | None, id: object, meta: object) -> None:
    """Record on a corpus Doc what parsed it, and the `id` and `meta` of its source record."""
    doc.user_data[_STAMP] = {
        "version": _STAMP_VERSION,
        "base": base,
        "vectors": vectors,
        "id": id,
        "meta": meta,
    }


def copy_stamp(source: Doc, target: Doc) -> None:
    if stamp := get_stamp(source):
        target.user_data[_STAMP] = stamp


def get_stamp(doc: Doc) -> dict[str, Any]:
    """What `set_stamp` recorded; empty for a Doc that was made in another way."""
    stamp = doc.user_data.get(_STAMP, {})
    if stamp:
        check_version(stamp["version"], _STAMP_VERSION, "The corpus")
    return stamp
