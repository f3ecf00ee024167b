"""Picking the documents of a split from a corpus."""

from collections.abc import Collection
from pathlib import Path

from ..errors import RelvoteError
from .files import read_text
from .record import Record


def select_domains(records: list[Record], domains: Collection[str]) -> list[Record]:
    """The records whose `meta` has one of these as its `domain`. Each must occur."""
    found = [str((record.meta or {}).get("domain", "")) for record in records]
    known = set(found) - {""}
    if missing := sorted(set(domains) - known):
        fix = f"Use {', '.join(sorted(known))}" if known else "Give each a 'domain' in its 'meta'"
        raise RelvoteError(f"No document has the domain '{missing[0]}'. {fix}.")
    return [record for record, domain in zip(records, found, strict=True) if domain in domains]


def select_ids(records: list[Record], path: Path, *, checksum: str | None = None) -> list[Record]:
    """The records whose ids the file lists, one a line. Each must occur."""
    text, _ = read_text(path, checksum=checksum)
    listed = {line.strip() for line in text.split("\n")} - {""}
    chosen = [record for record in records if record.id is not None and str(record.id) in listed]
    if missing := sorted(listed - {str(record.id) for record in chosen}):
        raise RelvoteError(
            f"{len(missing)} of the {len(listed)} ids in {path} name no document that was read, "
            f"such as {missing[0][:80]!r}. List one id a line, and check the input and --domains."
        )
    return chosen
