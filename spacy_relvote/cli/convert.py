"""`spacy relvote convert`."""

import hashlib
from pathlib import Path

from spacy.language import Language
from spacy.tokens import DocBin
from tqdm import tqdm
from wasabi import msg

from ..errors import RelvoteError
from ..formats import jsonl
from ..formats.docs import make_docs
from ..formats.files import read_records, write_files
from ..formats.record import Record
from ..formats.selection import select_domains, select_ids
from ..pipeline.base import entity_components, remove_unused
from ..pipeline.names import add_name_tagger
from ..provenance import load_pipeline
from ..relations import NO_RELATION


def convert(
    source: Path,
    output: Path,
    *,
    format: str | None,
    base: str,
    dev: Path | None,
    member: str | None,
    checksum: str | None,
    domains: list[str] | None = None,
    ids: Path | None = None,
    ids_checksum: str | None = None,
    names: bool = False,
) -> None:
    """Write the corpus in `source` to `output`, less a tenth that goes to `dev` if it is given.

    `domains` and the file of `ids` each narrow the documents first.
    """
    outputs = [output] if dev is None else [output, dev]
    for path in outputs:
        if path.suffix not in (".spacy", ".jsonl"):
            raise RelvoteError(f"The output {path} must end in .spacy or .jsonl.")
    if len({path.resolve() for path in (source, *outputs)}) <= len(outputs):
        raise RelvoteError("The input and each output must be different files.")
    parses = any(path.suffix == ".spacy" for path in outputs)
    if names and not parses:
        raise RelvoteError("--names stores tags in parsed Docs. Name a .spacy output.")
    if ids is None and ids_checksum is not None:
        raise RelvoteError("--ids-checksum is the MD5 of the --ids file. Name that file too.")
    records = read_records(source, format=format, member=member, checksum=checksum)
    if domains is not None:
        records = select_domains(records, domains)
    if ids is not None:
        records = select_ids(records, ids, checksum=ids_checksum)
    if not _count_relations(records):
        raise RelvoteError(
            f"{source} has {len(records)} documents and no relations. Export it with its relations."
        )
    parts = dict(zip(outputs, [records] if dev is None else hold_out(records), strict=True))
    nlp = _load_parser(base, names=names) if parses else None
    write_files(
        {
            path: _to_doc_bin(part, nlp) if nlp and path.suffix == ".spacy" else jsonl.write(part)
            for path, part in parts.items()
        }
    )
    if ignored := sorted({name for record in records for name in record.other_fields()}):
        msg.warn(f"These fields are not part of the format and have no effect: {ignored}")
    for path, part in parts.items():
        n_spans = sum(len(record.spans) for record in part)
        msg.good(
            f"{path}: {len(part)} documents, {n_spans} spans, {_count_relations(part)} relations"
        )


def hold_out(records: list[Record]) -> tuple[list[Record], list[Record]]:
    """Split off the tenth of the texts with the lowest hashes: equal texts stay together."""
    texts = sorted(
        {r.text for r in records}, key=lambda text: hashlib.sha256(text.encode()).digest()
    )
    if len(texts) < 10:
        raise RelvoteError(f"--dev takes a tenth of the texts, and there are only {len(texts)}.")
    held = set(texts[: round(len(texts) / 10)])
    return [r for r in records if r.text not in held], [r for r in records if r.text in held]


def _count_relations(records: list[Record]) -> int:
    return sum(each.label != NO_RELATION for record in records for each in record.relations)


def _load_parser(base: str, *, names: bool) -> Language:
    nlp = load_pipeline(base)
    remove_unused(nlp)
    for name in entity_components(nlp):
        nlp.remove_pipe(name)
    if names:
        add_name_tagger(nlp, base)
    return nlp


def _to_doc_bin(records: list[Record], nlp: Language) -> bytes:
    docs = tqdm(make_docs(records, nlp), "Parsing", len(records), leave=False, unit=" docs")
    return DocBin(store_user_data=True, docs=docs).to_bytes()
