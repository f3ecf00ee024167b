"""Picking documents from a corpus, cutting them into lines, and sharing them out among files."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..annotation.sentences import free_edges
from ..errors import RelvoteError
from .draft import Draft
from .record import Extent, Record
from .sources import Source, check_md5
from .spool import Spool


class Entry(NamedTuple):
    """A record as a line of JSON, which takes a tenth of the memory, and what is asked of it."""

    line: bytes
    text: str
    n_spans: int
    n_relations: int
    n_facts: int

    @classmethod
    def of(cls, record: Record) -> Entry:
        counts = len(record.spans), len(record.relations), len(record.facts or ())
        return cls(record.to_line(), record.text, *counts)


Entries = Sequence[Entry] | Spool[Entry]


class Selection:
    """Keeps the documents of some `domains`, and of those the ones that a file of `ids` lists."""

    def __init__(
        self, domains: Collection[str] | None, ids: Path | None, checksum: str | None
    ) -> None:
        self._domains, self._file, self._ids = domains, ids, set[str]()
        self._found_domains, self._found_ids = set[str](), set[str]()
        if ids is not None:
            check_md5(ids, checksum)
            self._ids = {line.strip() for line in Source.on_disk(ids).read_text().split("\n")} - {
                ""
            }

    def __call__(self, draft: Draft) -> str | None:
        """The reason to leave the document out, if there is one."""
        domain, id = str((draft.fields.get("meta") or {}).get("domain", "")), draft.fields.get("id")
        self._found_domains.add(domain)
        if self._domains is not None and domain not in self._domains:
            return "--domains leaves it out"
        if self._file is not None:
            if id is None or str(id) not in self._ids:
                return "--ids does not list it"
            self._found_ids.add(str(id))
        return None

    def check_all_found(self) -> None:
        known = self._found_domains - {""}
        if missing := sorted(set(self._domains or ()) - known):
            fix = (
                f"Use {', '.join(sorted(known))}" if known else "Give each a 'domain' in its 'meta'"
            )
            raise RelvoteError(f"No document has the domain '{missing[0]}'. {fix}.")
        if missing := sorted(self._ids - self._found_ids):
            raise RelvoteError(
                f"{len(missing)} of the {len(self._ids)} ids in {self._file} name no document that "
                f"was read, such as {missing[0][:80]!r}. List one id a line, and check the input "
                "and --domains."
            )


def hold_out(entries: Entries) -> list[list[Entry]]:
    """Split off the tenth of the texts with the lowest hashes.

    Texts that differ only in spacing or case stay together, and count as one.
    """
    texts = sorted({each.text for each in entries}, key=_digest)
    keys = [*dict.fromkeys(map(text_key, texts))]
    if len(keys) < 10:
        raise RelvoteError(f"--dev takes a tenth of the texts, and there are only {len(keys)}.")
    held = set(keys[: round(len(keys) / 10)])
    return [[e for e in entries if (text_key(e.text) in held) == side] for side in (False, True)]


def split(entries: Entries, shares: Sequence[float], seed: int) -> list[list[Entry]]:
    """Share out the texts at random. Those that differ only in spacing or case stay together.

    Texts with relations are shared out apart from the rest, so that every part gets some.
    """
    keys = [_digest(f"{seed} {text_key(each.text)}") for each in entries]
    related = {
        key for key, each in zip(keys, entries, strict=True) if each.n_relations or each.n_facts
    }
    if len(related) < len(shares):
        raise RelvoteError(
            f"--split needs {len(shares)} different documents with relations, and there are "
            f"{len(related)}. If each line of a text stands alone, add --lines."
        )
    parts: dict[bytes, int] = {}
    for group, least in ((related, 1), (set(keys) - related, 0)):
        sizes = [max(least, int(share * len(group) / sum(shares) + 0.5)) for share in shares]
        sizes[sizes.index(max(sizes))] += len(group) - sum(sizes)
        ends = [*accumulate(sizes)]
        parts.update({key: bisect_right(ends, n) for n, key in enumerate(sorted(group))})
    return [
        [each for key, each in zip(keys, entries, strict=True) if parts[key] == part]
        for part in range(len(shares))
    ]


def text_key(text: str) -> str:
    """What two texts share if they count as the same document."""
    return "".join(text.casefold().split())


def cut_lines(record: Record) -> Iterator[Record]:
    """A record for each line of the text. Lines that a span or a relation joins stay together."""
    text, spans = record.text, record.spans
    if record.facts is not None:
        raise RelvoteError("A fact belongs to a whole document, so leave out --lines.")
    starts = [0, *(match.end() for match in re.finditer(r"(?<=\S)[^\S\n]*\n\s*(?=\S)", text))]
    pairs = [(n, n) for n in range(len(spans))] + [(r.head, r.tail) for r in record.relations]
    ends = ((spans[a], spans[b]) for a, b in pairs)
    starts = free_edges(starts, ((min(a.start, b.start), max(a.end, b.end)) for a, b in ends))

    def line(offset: int) -> int:
        return bisect_right(starts, offset) - 1

    def move(extent: Extent) -> Extent:
        return extent[0] - starts[line(extent[0])], extent[1] - starts[line(extent[0])]

    name = "" if record.id is None else f"{record.id}:"
    labels = record.unjudged.labels if record.unjudged else []
    lines: list[dict[str, Any]] = [
        {"id": f"{name}{n + 1}", "text": text[slice(*extent)].rstrip(), "meta": record.meta}
        | {"spans": [], "relations": [], "unjudged": {"pairs": [], "labels": labels}}
        for n, extent in enumerate(pairwise([*starts, len(text)]))
    ]
    places = []
    for span in spans:
        own, (start, end) = lines[line(span.start)], move((span.start, span.end))
        places.append((own, len(own["spans"])))
        own["spans"].append(dict(span, start=start, end=end, head=span.head and move(span.head)))
    for each in record.relations:
        (own, head), (_, tail) = places[each.head], places[each.tail]
        own["relations"].append(dict(each, head=head, tail=tail))
    for entity in record.entities or ():
        parts: dict[int, list[int]] = {}
        for number in entity.mentions:
            parts.setdefault(line(spans[number].start), []).append(places[number][1])
        for n, mentions in parts.items():
            lines[n].setdefault("entities", []).append(dict(entity, mentions=mentions))
    for a, b in record.unjudged.pairs if record.unjudged else ():
        if places[a][0] is places[b][0]:
            places[a][0]["unjudged"]["pairs"].append((places[a][1], places[b][1]))
    for extent in record.tokens or ():
        if not text[slice(*extent)].isspace() and line(extent[0]) == line(extent[1] - 1):
            lines[line(extent[0])].setdefault("tokens", []).append(move(extent))
    for start, end in record.sentences or ():
        # A sentence that runs over a line end is cut there.
        for n in range(line(start), line(max(start, end - 1)) + 1):
            own_end = min(end - starts[n], len(lines[n]["text"]))
            if lines[n]["text"][(own_start := max(start - starts[n], 0)) : own_end].strip():
                lines[n].setdefault("sentences", []).append((own_start, own_end))
    return map(Record.model_validate, lines)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
