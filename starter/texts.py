"""The public texts that the labels point into. A passage is one line, and is known by its hash."""

import hashlib
import json
import lzma
import re
from collections.abc import Iterator
from pathlib import Path

WIKINEWS = "text-wikinews/wikinews_2019_2020.jsonl.xz"
SOURCES = {
    "alt": "text-wikinews/alt.*.en.xz",
    "events": "text-current-events/current_events.jsonl.xz",
    "wikipedia": "text-wikipedia/*.jsonl.xz",
    "core": "core/t*.json.xz",
    "fire": "fire/fire_*[vty].json.xz",
}
_NO_SPACE = re.compile(r" (?=[,.;:!?%)\]]|['\u2019]s?\b|n't)|(?<=[($\[]) | (?=- )|(?<= -) ")


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read_passages(folder: Path, source: str) -> Iterator[str]:
    for path in sorted(folder.glob(SOURCES[source])):
        for text in _read_texts(path):
            yield from filter(None, map(str.strip, text.splitlines()))


def read_articles(folder: Path) -> dict[str, str]:
    """The text of each Wikinews article, by its hash."""
    return {fingerprint(text): text for text in _read_texts(folder / WIKINEWS)}


def _read_texts(path: Path) -> list[str]:
    content = lzma.decompress(path.read_bytes()).decode()
    match Path(path.stem).suffix:
        case ".jsonl":
            return [json.loads(line)["text"] for line in content.split("\n") if line]
        case ".json":
            rows = (row.get("tokens") or row["context"] for row in json.loads(content))
            return [_NO_SPACE.sub("", " ".join(words)) for words in rows]
    return [content]
