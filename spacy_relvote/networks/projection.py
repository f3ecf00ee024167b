"""The first layer of either network: a linear map of windows, shared between pairs."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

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
