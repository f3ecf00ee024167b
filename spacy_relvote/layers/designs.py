"""The networks that a config can name: each is an encoder, what it reads and how it pools."""

from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import RelvoteError, check_choice, check_range
from ..networks.classifier import POOLINGS
from ..networks.cnn import CNN
from ..networks.encoder import Stack
from ..networks.recurrent import DIRECTIONS, FF, GRU, Recurrent
from .network import Design, Network, make_network
from .views import INPUTS, View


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
        encoder, _view(input, margin, columns), pooling, table_width, max_norm, init_range
    )


def build_gru(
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
    """A gated recurrent network with `hidden_width` units for each direction that it reads in."""
    encoder = _recurrent(GRU, direction, hidden_width)
    return _build(
        encoder, _view(input, margin, columns), pooling, table_width, max_norm, init_range
    )


def build_ff(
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
    """A plain recurrent network with `hidden_width` units for each direction that it reads in."""
    encoder = _recurrent(FF, direction, hidden_width)
    return _build(
        encoder, _view(input, margin, columns), pooling, table_width, max_norm, init_range
    )


def build_stack(lower: Network, upper: Network) -> Network:
    """`upper` reads the states of `lower`. The input is as `lower` sets it, the rest as `upper`."""
    if "design" not in lower.attrs or "design" not in upper.attrs:
        raise RelvoteError("A stack's 'lower' and 'upper' must each be a CNN, GRU, FF or Stack.")
    below, above = lower.attrs["design"], upper.attrs["design"]
    first = partial(below.encoder, centred=True) if below.encoder.func is CNN else below.encoder
    encoder = partial(Stack, lower=first, upper=above.encoder)
    return make_network(
        replace(above, encoder=encoder, view=below.view, table_width=below.table_width)
    )


def _recurrent(cell: type[Recurrent], direction: str, hidden_width: int) -> partial[Any]:
    check_choice("direction", direction, DIRECTIONS)
    check_range("hidden_width", hidden_width, 1)
    return partial(cell, hidden_width=hidden_width, direction=direction)


def _view(input: str, margin: int | None, columns: list[str] | None) -> View:
    check_choice("input", input, INPUTS)
    check_range("margin", margin or 0, 0)
    return View(input, margin, None if columns is None else tuple(columns))


def _build(
    encoder: partial[Any],
    view: View,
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
    return make_network(Design(encoder, view, tuple(pooling), table_width, max_norm, init_range))
