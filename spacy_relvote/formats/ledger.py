"""The account of a conversion: what was read, and what became of it."""

from collections import Counter, defaultdict
from typing import Any

FILES, DOCUMENTS, SPANS, RELATIONS = "files", "documents", "spans", "relations"
ENTITIES, FACTS = "entities", "facts"
UNRELATED, OTHER = "unrelated pairs", "other annotations"

_N_PLACES_KEPT = 1000


class Ledger:
    """Each item read is either kept or dropped. Some of those kept were repaired."""

    def __init__(self, *, keeps_all_places: bool = True) -> None:
        self._keeps_all_places = keeps_all_places
        self.counts: Counter[tuple[str, str, str]] = Counter()
        self.formats: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()
        # The places, by outcome, kind of item and reason.
        self.entries: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        # In order, and each once.
        self.warnings: dict[str, None] = {}

    def keep(self, kind: str, place: str = "", repair: str | None = None) -> None:
        self.kept[kind] += 1
        if repair is not None:
            self._enter(("repaired", kind, repair), place)

    def drop(self, kind: str, place: str, reason: str) -> None:
        self._enter(("dropped", kind, reason), place)

    def _enter(self, key: tuple[str, str, str], place: str) -> None:
        self.counts[key] += 1
        if self._keeps_all_places or self.counts[key] <= _N_PLACES_KEPT:
            self.entries[key].append(place)

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def totals(self) -> dict[str, dict[str, int]]:
        counts: Counter[tuple[str, str]] = Counter()
        for (outcome, kind, _), count in self.counts.items():
            counts[outcome, kind] += count
        return {
            kind: {
                "read": self.kept[kind] + counts["dropped", kind],
                "kept": self.kept[kind],
                "repaired": counts["repaired", kind],
                "dropped": counts["dropped", kind],
            }
            for kind in (FILES, DOCUMENTS, SPANS, RELATIONS, ENTITIES, FACTS, UNRELATED, OTHER)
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
