"""The first layer of either network: a linear map of windows, shared between pairs."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from .sequences import Windows


def project_windows(
    columns: Sequence[Tensor], weight: Tensor, windows: Windows, *, n_outputs: int
) -> Tensor:
    """What each distinct window adds to the layer's output: (windows * widths, n_outputs).

    `columns` are (rows, column width) and `weight` is (input width, taps * n_outputs), with the
    taps of each window width in turn. A position's output is the sum over `windows.at`.
    """
    blocks = weight.split([column.shape[1] for column in columns])
    products = torch.cat([column @ block for column, block in zip(columns, blocks, strict=True)])
    return functional.embedding_bag(
        windows.products, products.view(-1, n_outputs), windows.offsets, mode="sum"
    )


def add_rows(matrix: Tensor, rows: Tensor) -> Tensor:
    """Sum the `rows` (..., n) of a (rows, width) matrix into (..., width)."""
    sums = functional.embedding_bag(rows.flatten(end_dim=-2), matrix, mode="sum")
    return sums.unflatten(0, rows.shape[:-1])


def max_over_time(values: Tensor) -> Tensor:
    """(sequences, length, width) to (sequences, width)."""
    # Pooling an image whose channels come last is ten times as fast as `Tensor.max` on a CPU.
    image = values[:, None].permute(0, 3, 1, 2)
    return functional.max_pool2d(image, (1, values.shape[1])).flatten(1)


def drop(values: Tensor, rate: float) -> Tensor:
    """Dropout. The rate, not a module's mode, decides: threads share the mode."""
    return values * ((torch.rand_like(values) >= rate) / (1 - rate)) if rate else values


class Ranges(NamedTuple):
    """Runs of rows, laid end to end, and where each begins."""

    rows: Tensor
    offsets: Tensor

    @classmethod
    def of(cls, starts: Array, ends: Array, device: torch.device) -> Self:
        ranges = RaggedArray.ranges(starts, ends)
        return cls(*(torch.as_tensor(a, device=device) for a in (ranges.values, ranges.starts)))

    def pool(self, matrix: Tensor, mode: str = "max") -> Tensor:
        """(runs, width), with zeros for an empty run."""
        return functional.embedding_bag(self.rows, matrix, self.offsets, mode=mode)
