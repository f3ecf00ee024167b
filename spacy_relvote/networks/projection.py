"""The first layer of either network: a linear map of windows, shared between pairs."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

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
    if rows.ndim == 2:
        return functional.embedding_bag(rows, matrix, mode="sum")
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
    """Runs of a matrix's rows, laid end to end. To pool an empty run gives zeros."""

    rows: Tensor
    offsets: Tensor  # Where each run begins.
    owners: Tensor  # The run of each of the `rows`.

    @classmethod
    def of(cls, runs: RaggedArray, device: torch.device) -> Self:
        arrays = runs.values, runs.starts, runs.rows
        return cls(*(torch.as_tensor(each, device=device) for each in arrays))

    def mean(self, matrix: Tensor) -> Tensor:
        return functional.embedding_bag(self.rows, matrix, self.offsets, mode="mean")

    def max(self, matrix: Tensor) -> Tensor:
        if matrix.requires_grad:
            return functional.embedding_bag(self.rows, matrix, self.offsets, mode="max")
        # This does not note where each maximum is, and takes a fifth of the time.
        values = matrix.index_select(0, self.rows)
        return matrix.new_zeros(len(self.offsets), matrix.shape[1]).scatter_reduce_(
            0, self.owners[:, None].expand_as(values), values, "amax", include_self=False
        )
