"""WebAnno TSV 3, which INCEpTION exports too: a row a token, and a column for each feature."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..draft import Draft
from ..record import Extent, error_context
from ..sources import Source
from .layers import LABEL, TYPE, Annotation, Document, Layers, is_built_in

HINT = "Export as WebAnno TSV 3 from a project with a relation layer (a #T_RL line)."
ROLES = (LABEL, TYPE)
HAS_COPIES = True

_HEADER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ROW = re.compile(
    r"(?P<address>\d+-\d+(?P<part>\.\d+)?)\t(?P<start>\d+)-(?P<end>\d+)\t(?P<rest>.*)"
)
_STACKED = re.compile(r"(?:\\.|[^|])+")
_VALUE = re.compile(r"(?P<value>(?:\\.|[^\\])*?)(?:\[(?P<first>\d+)(?:_(?P<second>\d+))?\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_TOKEN = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"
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
    # The columns are in order, and two slots may give theirs the same name.
    columns: list[tuple[str, int]]

    @property
    def base(self) -> str:
        """The span layer of a relation layer."""
        return self.columns[-1][0].removeprefix("BT_")


def recognises(source: Source) -> bool:
    return source.read_start().lstrip().startswith("#FORMAT=WebAnno TSV")


class Corpus(Layers):
    def __init__(self, sources: Sequence[Source]) -> None:
        super().__init__(sources, _parse)


def _parse(source: Source) -> Document:
    table = _Table()
    for number, line in enumerate(source.read_text().split("\n"), start=1):
        with error_context(f"{source.name}, line {number}"):
            table.add(line)
    text = "".join(table.pieces)
    document = Document(Draft(text, tokens=table.tokens, sentences=table.sentences), [])
    document.draft.offsets = "exact"
    for layer in table.layers:
        if layer.kind == "RL":
            document.bases.update([] if is_built_in(layer.name) else [layer.base])
            document.annotations += _relations(layer, table.rows)
        elif layer.kind == "CH":
            document.chains += _chains(layer, table.rows)
        else:
            document.annotations += _spans(layer, table.rows)
    if _TOKEN in document.bases:
        document.annotations += [
            Annotation(_TOKEN, _key(_TOKEN, None, row.address), extent=row.extent)
            for row in table.rows
        ]
    return document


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
            columns = [(key, self._n_columns + i) for i, key in enumerate(features or [""])]
            self._n_columns += len(features) or 1
            self.layers.append(_Layer(header[1], name, columns))
        elif line.startswith("#Text="):
            self._lines.append(_unescape(line.removeprefix("#Text=").rstrip("\t")))
        elif row := _ROW.fullmatch(line):
            word, *cells = row["rest"].split("\t")
            if len(cells) < self._n_columns:
                raise ValueError(f"the header has {self._n_columns} features, and the row fewer")
            start, end = int(row["start"]), int(row["end"])
            # INCEpTION does not escape a token, but older writers did. Its length tells which.
            if len(word.encode("utf-16-le")) != 2 * (end - start):
                word = _unescape(word)
            locate = self._locate_part if row["part"] and self.tokens else self._locate_token
            extent = locate(word, start, end)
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


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def _values(cell: str) -> list[re.Match[str]]:
    parts = [] if cell == "_" else _STACKED.findall(cell)
    return [*filter(None, map(_VALUE.fullmatch, parts))]


def _features(layer: _Layer, row: _Row, position: int) -> dict[str, list[str]]:
    """Those of the annotation at a position in the row's stack."""
    features = {}
    for name, column in layer.columns:
        # The column after a slot's roles is named for the layer of its fillers.
        if name and "." not in name and not name.startswith("BT_"):
            for value in _values(row.cells[column])[position : position + 1]:
                if value["value"] not in ("*", "_", ""):
                    features[name] = [_unescape(value["value"])]
        elif name.startswith("ROLE_") and column < layer.columns[-1][1]:
            for value in _values(row.cells[column + 1])[position : position + 1]:
                # As in XMI, a slot's value is a number for each of its fillers.
                if fillers := re.findall(r"\d+-(\d+)", value[0]):
                    features[name.partition(":")[2].rpartition("_")[0]] = [" ".join(fillers)]
    return features


def _key(layer: str, number: str | None, address: str) -> str:
    """A span has a number only if it covers several tokens or shares one."""
    return f"{layer.rpartition('.')[2]} {address if number in (None, '0') else f'[{number}]'}"


def _spans(layer: _Layer, rows: list[_Row]) -> list[Annotation]:
    spans: dict[str, Annotation] = {}
    for row in rows:
        for position, value in enumerate(_values(row.cells[layer.columns[0][1]])):
            if (key := _key(layer.name, value["first"], row.address)) not in spans:
                spans[key] = Annotation(
                    layer.name, key, _features(layer, row, position), row.extent
                )
            edges = [*spans[key].extent, *row.extent]
            spans[key].extent = min(edges), max(edges)
    return [*spans.values()]


def _chains(layer: _Layer, rows: list[_Row]) -> list[list[Extent]]:
    """Each token of a link has its chain's number and the link's, as in `*->2-1`."""
    chains: dict[str, dict[str, Extent]] = {}
    for row in rows:
        cells = "|".join(row.cells[column] for _, column in layer.columns)
        for chain, link in re.findall(r"->(\d+)-(\d+)", cells):
            start, _ = chains.setdefault(chain, {}).get(link, row.extent)
            chains[chain][link] = start, row.extent[1]
    return [[*links.values()] for links in chains.values()]


def _relations(layer: _Layer, rows: list[_Row]) -> Iterator[Annotation]:
    """A relation sits on the row of its target, and points back at its source."""
    for row in rows:
        for position, pointer in enumerate(_values(row.cells[layer.columns[-1][1]])):
            head = _key(layer.base, pointer["first"], pointer["value"])
            tail = _key(layer.base, pointer["second"], row.address)
            features = _features(layer, row, position)
            yield Annotation(layer.name, f"relation {head} to {tail}", features, ends=(head, tail))
