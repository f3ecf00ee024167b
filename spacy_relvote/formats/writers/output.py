"""What the writers share: where they write, and the labels that a tool has to offer."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...io.outputs import replacing

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class Output:
    """The labels begin as the pipeline's, so that an annotator can add a relation that it missed.

    A writer adds those that it meets, and leaves `messages` for the user.
    """

    path: Path
    types: set[str] = field(default_factory=set)
    labels: set[str] = field(default_factory=set)
    symmetric: set[str] = field(default_factory=set)
    messages: list[str] = field(default_factory=list)

    def replacing(self, other: Path | None = None) -> AbstractContextManager[Path]:
        return replacing(other or self.path, mark="extract")


def to_lines(tasks: Iterable[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(task, ensure_ascii=False) + "\n" for task in tasks).encode()


def split_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    return (line for chunk in chunks for line in chunk.splitlines())


def fit_for_xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
