"""WebAnno TSV 3, which INCEpTION exports too: a row a token, and a column for each feature."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..draft import Draft, DraftRelation, Mention
from ..record import Extent, error_context
from ..sources import Source

HINT = "Export as WebAnno TSV 3 from a project with a relation layer (a #T_RL line)."

_HEADER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ROW = re.compile(
    r"(?P<address>\d+-\d+(?P<part>\.\d+)?)\t(?P<start>\d+)-(?P<end>\d+)\t(?P<rest>.*)"
)
_STACKED = re.compile(r"(?:\\.|[^|])+")
_VALUE = re.compile(r"(?P<value>(?:\\.|[^\\])*?)(?:\[(?P<first>\d+)(?:_(?P<second>\d+))?\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_LABEL_NAMES = ("value", "label", "labels", "type", "relation", "category")
_NOT_A_LABEL = re.compile(r"\*|true|false|-?[\d.]+|https?://.*")
# Layers of tokens and syntax, which a project may have beside its own.
_BUILT_IN = re.compile(r"de\.tudarmstadt\..*\.(lexmorph|segmentation|syntax)\..*")
_MOST_BLANK_LINES = 16


@dataclass
class _Row:
    address: str
    extent: Extent
    cells: list[str]


@dataclass
class _Layer:
    kind: str
    name: str
    columns: dict[str, int]


def recognises(source: Source) -> bool:
    return source.read_start().lstrip().startswith("#FORMAT=WebAnno TSV")


def read(source: Source) -> Iterator[tuple[str, Draft]]:
    table = _Table()
    for number, line in enumerate(source.read_text().split("\n"), start=1):
        with error_context(f"{source.name}, line {number}"):
            table.add(line)
    draft = Draft("".join(table.pieces), tokens=table.tokens, sentences=table.sentences)
    draft.offsets, draft.fields = "exact", {"id": source.path.stem}
    relations = _own([layer for layer in table.layers if layer.kind == "RL"])
    spans = [layer for layer in table.layers if layer.kind == "SP"]
    bases = {[*layer.columns][-1].removeprefix("BT_") for layer in relations}
    for layer in [layer for layer in spans if layer.name in bases] or _own(spans):
        draft.mentions += _mentions(layer, table.rows, len(spans) > 1)
    for layer in relations:
        draft.links += _links(layer, table.rows, len(spans) > 1)
    yield source.name, draft


class _Table:
    """Rebuilds the text from the sentences, and finds each token in it."""

    def __init__(self) -> None:
        self.layers: list[_Layer] = []
        self.rows: list[_Row] = []
        self.pieces: list[str] = []
        self.tokens: list[Extent] = []
        self.sentences: list[Extent] = []
        self._lines: list[str] = []
        self._n_columns = self._token_start = self._token_end = 0

    def add(self, line: str) -> None:
        if line.startswith("#FORMAT=") and not line.startswith("#FORMAT=WebAnno TSV 3"):
            raise ValueError("this is not version 3 of WebAnno TSV; export as that")
        if header := _HEADER.fullmatch(line.strip()):
            name, *features = header[2].split("|")
            columns = {key: self._n_columns + i for i, key in enumerate(features or [""])}
            self._n_columns += len(features) or 1
            self.layers.append(_Layer(header[1], name, columns))
        elif line.startswith("#Text="):
            self._lines.append(_unescape(line.removeprefix("#Text=")))
        elif row := _ROW.fullmatch(line):
            word, *cells = row["rest"].split("\t")
            if len(cells) < self._n_columns:
                raise ValueError(f"the header has {self._n_columns} features, and the row fewer")
            locate = self._locate_part if row["part"] and self.tokens else self._locate_token
            extent = locate(_unescape(word), int(row["start"]), int(row["end"]))
            self.rows.append(_Row(row["address"], extent, cells))
        elif line.strip() and not line.startswith("#"):
            raise ValueError(f"expected a token's row, with tabs, and not {line[:40]!r}")

    def _locate_token(self, word: str, start: int, end: int) -> Extent:
        if self._lines or not self.sentences:
            # The file does not say what lies between sentences, only how long it is.
            gap = min(max(start - self._token_end, 0), _MOST_BLANK_LINES)
            origin = (self.sentences[-1][1] if self.sentences else 0) + gap
            self.pieces += [" " if gap == 1 else "\n" * gap, "\n".join(self._lines)]
            self.sentences.append((origin, origin + len(self.pieces[-1])))
            self._lines = []
        origin = self.sentences[-1][0]
        found = self.pieces[-1].find(
            word, max(0, self.tokens[-1][1] - origin) if self.tokens else 0
        )
        if found < 0:
            raise ValueError(f"the token {word!r} is not in the '#Text=' line before it")
        self._token_start, self._token_end = start, end
        self.tokens.append((origin + found, origin + found + len(word)))
        return self.tokens[-1]

    def _locate_part(self, word: str, start: int, end: int) -> Extent:
        """A part of the last token, whose offsets count UTF-16 units."""
        origin = self.sentences[-1][0]
        units = self.pieces[-1][self.tokens[-1][0] - origin :].encode("utf-16-le")
        before = units[: 2 * max(0, start - self._token_start)].decode("utf-16-le", "ignore")
        first = self.tokens[-1][0] + len(before)
        return first, first + len(word) * (end > start)


def _own(layers: list[_Layer]) -> list[_Layer]:
    return [layer for layer in layers if not _BUILT_IN.fullmatch(layer.name)]


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def _values(cell: str) -> list[re.Match[str]]:
    parts = [] if cell == "_" else _STACKED.findall(cell)
    return [*filter(None, map(_VALUE.fullmatch, parts))]


def _label_column(layer: _Layer, rows: list[_Row]) -> int | None:
    """The feature that holds labels: one with words for values, at best under a usual name."""
    ranks = {}
    for name, column in layer.columns.items():
        if name.startswith(("BT_", "ROLE_")) or "." in name or name == "identifier":
            continue
        values = [each["value"] for row in rows for each in _values(row.cells[column])]
        if words := [value for value in values if not _NOT_A_LABEL.fullmatch(value)]:
            ranks[column] = name.lower() in _LABEL_NAMES, len(words), -len(set(words))
    return max(ranks, key=ranks.__getitem__, default=None)


def _labels(row: _Row, column: int | None) -> dict[int, str]:
    values = [] if column is None else _values(row.cells[column])
    return {i: _unescape(each["value"]) for i, each in enumerate(values) if each["value"] != "*"}


def _key(layer: str | None, number: str | None, address: str) -> str:
    """A span has a number only if it covers several tokens or shares one."""
    name = address if number in (None, "0") else f"[{number}]"
    return f"{layer.rpartition('.')[2]} {name}" if layer else name


def _mentions(layer: _Layer, rows: list[_Row], qualify: bool) -> list[Mention]:
    column = _label_column(layer, rows)
    mentions: dict[str, Mention] = {}
    for row in rows:
        labels = _labels(row, column)
        cell = row.cells[min(layer.columns.values()) if column is None else column]
        for i, value in enumerate(_values(cell)):
            key = _key(layer.name if qualify else None, value["first"], row.address)
            mention = mentions.setdefault(key, Mention(key, [row.extent], labels.get(i)))
            edges = [*mention.parts[0], *row.extent]
            mention.parts = [(min(edges), max(edges))]
    return [*mentions.values()]


def _links(layer: _Layer, rows: list[_Row], qualify: bool) -> Iterator[DraftRelation]:
    """A relation sits on the row of its target, and points back at its source."""
    column, (base, pointers) = _label_column(layer, rows), [*layer.columns.items()][-1]
    name = base.removeprefix("BT_") if qualify else None
    for row in rows:
        labels = _labels(row, column)
        for i, pointer in enumerate(_values(row.cells[pointers])):
            head = _key(name, pointer["first"], pointer["value"])
            yield DraftRelation(head, _key(name, pointer["second"], row.address), labels.get(i))
