"""What a network reads of a pair, and those inputs in factored form."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..arrays.keys import Array, combine, distinct, renumber
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError
from ..features.chunks import N_CHUNK_TAGS
from ..features.schema import Schema
from ..features.table import Features
from ..networks.classifier import NetworkInputs
from ..networks.sequences import Factor, Sequences

INPUTS = ("sentence", "path")
PAPER_COLUMNS = ("arcs", "on_path", "chunk", "offset1", "offset2", "entity")
# Among the columns, stands for all of them.
TOKEN_FEATURES = "token_features"

# Columns that depend on the pair. Those of a group share a factor; the rest join the word's.
_PAIR_GROUPS = (("offset1",), ("offset2",), ("on_path", "entity", "step"))


@dataclass(frozen=True)
class InputSpec:
    """The dependency path, or the sentence up to `margin` tokens outside the heads.

    Beside its word, each token has `columns`: by default the paper's and every token feature.
    """

    input: str
    margin: int | None
    columns: tuple[str, ...] | None

    def fixed_widths(self, schema: Schema) -> dict[str, int]:
        """The width of each column that is not learned."""
        widths = {"arcs": len(schema.arcs), "on_path": 2}
        return {name: width for name, width in widths.items() if name in self._names(schema)}

    def table_sizes(self, schema: Schema) -> dict[str, int]:
        """The rows of each embedding table."""
        sizes = {
            "chunk": N_CHUNK_TAGS,
            "offset1": 2 * schema.max_offset + 1,
            "offset2": 2 * schema.max_offset + 1,
            "entity": len(schema.types) * schema.n_ranks + 1,
            "step": 2 * len(schema.arcs) + 4,
        }
        built_in = [*PAPER_COLUMNS, "step", "word", TOKEN_FEATURES]
        if taken := set(built_in) & set(schema.token_values):
            raise RelvoteError(f"'{min(taken)}' is a built-in column. Rename the token feature.")
        sizes.update({name: len(keys) + 1 for name, keys in schema.token_values.items()})
        names = self._names(schema)
        if unknown := set(names) - {*PAPER_COLUMNS, *sizes, TOKEN_FEATURES}:
            raise RelvoteError(
                f"A network's 'columns' lists '{min(unknown)}'. Use any of "
                f"{', '.join({**dict.fromkeys(PAPER_COLUMNS), **sizes})}, {TOKEN_FEATURES}."
            )
        return {name: size for name, size in sizes.items() if name in names}

    def _names(self, schema: Schema) -> tuple[str, ...]:
        paper = (name for name in PAPER_COLUMNS if (self.input, name) != ("path", "on_path"))
        names = (*paper, TOKEN_FEATURES) if self.columns is None else self.columns
        return (*names, *schema.token_values) if TOKEN_FEATURES in names else names


def make_inputs(
    spec: InputSpec, features: Features, words: Array, schema: Schema, device: torch.device
) -> NetworkInputs:
    """`words` has each token's row among the batch's word vectors."""
    positions, heads, on_path = _lay_out(spec, features)
    tokens, token_keys = renumber(positions.values)
    ids = {
        "word": words[tokens],
        "arcs": np.arange(len(tokens)),
        "chunk": features.chunks[tokens],
        **dict(zip(schema.token_values, features.columns[tokens, 1:].T, strict=True)),
        **_pair_columns(features, positions, heads, on_path, schema.max_offset),
    }
    fixed, tables = spec.fixed_widths(schema), spec.table_sizes(schema)

    # Each column gets a block of rows, one for each of its values in use.
    used, rows, n_rows = {}, {}, 0
    for name in ("word", *fixed, *tables):
        used[name], numbers = renumber(ids[name])
        rows[name] = numbers + n_rows
        n_rows += len(used[name])
    groups = [[rows.pop(name) for name in group if name in rows] for group in _PAIR_GROUPS]
    factors = [
        Factor(token_keys, np.array([*rows.values()]).T),
        *(_join(group) for group in groups if group),
    ]

    def tensor(array: Array) -> Tensor:
        return torch.as_tensor(array, device=device)

    def fixed_rows(name: str) -> Array:
        return features.arcs[tokens] if name == "arcs" else np.eye(2)[used[name]]

    return NetworkInputs(
        word_rows=tensor(used["word"]),
        fixed=tuple(tensor(fixed_rows(name).astype(np.float32)) for name in fixed),
        table_rows={name: tensor(used[name]) for name in tables},
        sequences=Sequences(positions.lengths, factors, device),
        heads=tensor(heads + np.arange(len(heads))[:, None] * positions.lengths.max()),
        head_words=tensor(words[features.starts[:, None] + features.heads]),
    )


def _lay_out(spec: InputSpec, features: Features) -> tuple[RaggedArray, Array, tuple[Array, Array]]:
    """Each pair's tokens, the (pairs, 2) places of its heads, its path's positions and slopes."""
    paths = features.paths
    places, slopes = paths.values.T
    if spec.input == "path":
        ends = np.stack([np.zeros_like(paths.lengths), paths.lengths - 1], axis=1)
        tokens = paths.with_values(features.starts[paths.rows] + places)
        return tokens, ends, (np.arange(len(places)), slopes)
    firsts, limits = np.zeros_like(features.lengths), features.lengths
    if spec.margin is not None:
        firsts = np.maximum(firsts, features.heads[:, 0] - spec.margin)
        limits = np.minimum(limits, features.heads[:, 1] + spec.margin + 1)
    tokens = RaggedArray.ranges(features.starts + firsts, features.starts + limits)
    inside = (places >= firsts[paths.rows]) & (places < limits[paths.rows])
    on_path = (tokens.starts - firsts)[paths.rows] + places
    return tokens, features.heads - firsts[:, None], (on_path[inside], slopes[inside])


def _pair_columns(
    features: Features, positions: RaggedArray, heads: Array, path: tuple[Array, Array], limit: int
) -> dict[str, Array]:
    offsets = (positions.columns - heads[positions.rows].T).clip(-limit, limit) + limit
    # Only the two heads show a type, and the first wins where they are one token.
    types = np.zeros(len(positions.values), np.int64)
    for side in (1, 0):
        types[positions.starts + heads[:, side]] = features.types[:, side] + 1
    # 0 off the path, 1 at its top, and else the token's arc label with the way it is crossed.
    places, slopes = path
    labels = features.columns[positions.values[places], 0]
    steps = np.zeros_like(types)
    steps[places] = np.where(slopes == 0, 1, 2 + 2 * labels + (slopes > 0))
    return {
        "offset1": offsets[0],
        "offset2": offsets[1],
        "entity": types,
        "on_path": np.minimum(steps, 1),
        "step": steps,
    }


def _join(columns: list[Array]) -> Factor:
    """One factor for columns of rows, with a key for each combination that occurs."""
    firsts, keys = distinct(combine(*columns))
    return Factor(keys, np.array(columns).T[firsts])
