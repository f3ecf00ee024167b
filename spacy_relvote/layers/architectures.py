"""The networks that a config can name: each is an encoder, what it reads and how it pools."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import RelvoteError, check_choice, check_range
from ..networks.classifier import POOLINGS
from ..networks.cnn import CNN
from ..networks.encoder import Stack
from ..networks.recurrent import DIRECTIONS, FF, GRU, Recurrent
from .inputs import INPUTS, InputSpec
from .network import Network, NetworkSpec, make_network


def build_cnn(
    window_widths: list[int] = [2, 3, 4, 5],  # noqa: B006 (spaCy copies it into configs)
    n_filters: int = 150,
    table_width: int = 50,
    max_norm: float = 3.0,
    input: str = "sentence",
    margin: int | None = None,
    columns: list[str] | None = None,
    pooling: list[str] = ["max"],  # noqa: B006
    init_range: float = 0.2,
) -> Network:
    """A convolutional network with `n_filters` filters of each window width."""
    check_range("window_widths", min(window_widths, default=0), 1)
    check_range("n_filters", n_filters, 1)
    encoder = partial(
        CNN, window_widths=window_widths, n_filters=n_filters, centred="head" in pooling
    )
    return _build(
        encoder, _input_spec(input, margin, columns), pooling, table_width, max_norm, init_range
    )


def build_stack(lower: Network, upper: Network) -> Network:
    """`upper` reads the states of `lower`. The input is as `lower` sets it, the rest as `upper`."""
    if "spec" not in lower.attrs or "spec" not in upper.attrs:
        raise RelvoteError("A stack's 'lower' and 'upper' must each be a CNN, GRU, FF or Stack.")
    below, above = lower.attrs["spec"], upper.attrs["spec"]
    first = partial(below.encoder, centred=True) if below.encoder.func is CNN else below.encoder
    encoder = partial(Stack, lower=first, upper=above.encoder)
    return make_network(
        replace(above, encoder=encoder, input_spec=below.input_spec, table_width=below.table_width)
    )


def _recurrent_builder(cell: type[Recurrent]) -> Callable[..., Network]:
    def build(
        direction: str = "bidirectional",
        hidden_width: int = 300,
        table_width: int = 50,
        max_norm: float = 3.0,
        input: str = "sentence",
        margin: int | None = None,
        columns: list[str] | None = None,
        pooling: list[str] = ["max"],  # noqa: B006
        init_range: float = 0.2,
    ) -> Network:
        """A recurrent network with `hidden_width` units for each direction that it reads in."""
        check_choice("direction", direction, DIRECTIONS)
        check_range("hidden_width", hidden_width, 1)
        encoder = partial(cell, hidden_width=hidden_width, direction=direction)
        input_spec = _input_spec(input, margin, columns)
        return _build(encoder, input_spec, pooling, table_width, max_norm, init_range)

    return build


build_gru, build_ff = _recurrent_builder(GRU), _recurrent_builder(FF)


def _input_spec(input: str, margin: int | None, columns: list[str] | None) -> InputSpec:
    check_choice("input", input, INPUTS)
    check_range("margin", margin or 0, 0)
    return InputSpec(input, margin, None if columns is None else tuple(columns))


def _build(
    encoder: partial[Any],
    input_spec: InputSpec,
    pooling: list[str],
    table_width: int,
    max_norm: float,
    init_range: float,
) -> Network:
    for name in pooling or [""]:
        check_choice("pooling", name, POOLINGS)
    check_range("table_width", table_width, 1)
    check_range("max_norm", max_norm, 0)
    check_range("init_range", init_range, 0)
    return make_network(
        NetworkSpec(encoder, input_spec, tuple(pooling), table_width, max_norm, init_range)
    )
