"""What the benchmark needs of a system."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

OURS, PEER, LITERAL, ENCODER = "ours", "peer", "literal", "encoder"


@dataclass(frozen=True)
class Spec:
    """A system to load. `source` is a pipeline's path, or an encoder's Hugging Face name."""

    name: str
    kind: str
    source: str
    code: tuple[Path, ...] = ()
    gpu_id: int = -1


class System(ABC):
    """Takes Docs that have entities and a parse, and relates the entities."""

    vocab: Vocab

    @abstractmethod
    def relate(self, docs: list[Doc]) -> None: ...

    def relate_one(self, doc: Doc) -> None:
        self.relate([doc])

    def fresh(self, doc: Doc) -> Doc:
        """An input that no earlier call has seen."""
        return doc.copy()

    def describe(self) -> dict[str, Any]:
        return {}
