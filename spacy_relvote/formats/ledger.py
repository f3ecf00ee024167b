"""The account of a conversion: what was read, and what became of it."""

from collections import Counter, defaultdict
from typing import Any

FILES, DOCUMENTS, SPANS, RELATIONS = "files", "documents", "spans", "relations"
UNRELATED, OTHER = "unrelated pairs", "other annotations"


class Ledger:
    """Each item read is either kept or dropped. Some of those kept were repaired."""

    def __init__(self) -> None:
        self.formats: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()
        # The places, by outcome, kind of item and reason.
        self.entries: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        # In order, and each once.
        self.warnings: dict[str, None] = {}

    def keep(self, kind: str, place: str = "", repair: str | None = None) -> None:
        self.kept[kind] += 1
        if repair is not None:
            self.entries["repaired", kind, repair].append(place)

    def drop(self, kind: str, place: str, reason: str) -> None:
        self.entries["dropped", kind, reason].append(place)

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def totals(self) -> dict[str, dict[str, int]]:
        counts: Counter[tuple[str, str]] = Counter()
        for (outcome, kind, _), places in self.entries.items():
            counts[outcome, kind] += len(places)
        return {
            kind: {
                "read": self.kept[kind] + counts["dropped", kind],
                "kept": self.kept[kind],
                "repaired": counts["repaired", kind],
                "dropped": counts["dropped", kind],
            }
            for kind in (FILES, DOCUMENTS, SPANS, RELATIONS, UNRELATED, OTHER)
        }

    def to_data(self) -> dict[str, Any]:
        entries = [
            {"outcome": outcome, "kind": kind, "reason": reason, "places": places}
            for (outcome, kind, reason), places in sorted(self.entries.items())
        ]
        return {
            "formats": dict(self.formats),
            "totals": self.totals(),
            "entries": entries,
            "warnings": [*self.warnings],
        }
