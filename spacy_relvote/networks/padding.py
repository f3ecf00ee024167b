"""Sparing a network the work that it would do on padding."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode


class SkipPadding(TorchFunctionMode):
    """Within it, a linear layer computes only the cells of `mask`, and gives zeros for the rest.

    A transformer does not attend to its padding, so its states and gradients stay the same.
    It does not suit bfloat16, where each new shape costs a kernel.
    """

    def __init__(self, mask: Tensor) -> None:
        super().__init__()
        self._shape, self._cells = mask.shape, mask.flatten().nonzero()[:, 0]
        # One row could be a table of positions, and a square could have its axes swapped.
        self._is_off = len(mask) in (1, mask.shape[1])

    def __torch_function__(
        self, func: Callable[..., Any], types: object, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func is not functional.linear or self._is_off or args[0].shape[:-1] != self._shape:
            return func(*args, **kwargs or {})
        rows = args[0].flatten(end_dim=-2).index_select(0, self._cells)
        found = func(rows, *args[1:], **kwargs or {})
        padded = found.new_zeros(self._shape.numel(), found.shape[1])
        return padded.index_copy_(0, self._cells, found).unflatten(0, self._shape)
