"""A torch module as a thinc shim that is stored as plain data and rebuilt on loading."""

import zlib
from collections.abc import Callable
from typing import Any, Self

import safetensors.numpy
import srsly
import torch
from thinc.api import Optimizer, PyTorchShim
from thinc.util import get_torch_default_device
from torch import nn

from ..arrays.keys import Array
from ..errors import RelvoteError
from .optimizers import TensorOptimizer


class ModuleShim(PyTorchShim):
    """`build` makes the module from `cfg`. `data` has arrays that are stored and not trained.

    `rate` names the optimizer's learning rate for it.
    """

    def __init__(self, build: Callable[..., nn.Module], rate: str) -> None:
        super().__init__(None)
        self._build, self._rate = build, rate
        self.data: dict[str, Array] = {}

    @property
    def module(self) -> Any:
        if self._model is None:
            raise RelvoteError("A component is not trained. Train it with 'spacy train'.")
        return self._model

    def create(self, cfg: dict[str, Any], module: nn.Module | None = None) -> None:
        self.cfg = cfg
        self._model = (module or self._build(**cfg)).to(get_torch_default_device())
        self.on_change()

    def on_change(self) -> None:
        """The weights are new."""

    def finish_update(self, optimizer: Optimizer) -> None:
        if isinstance(optimizer, TensorOptimizer):
            optimizer.update_module(self.id, self.module, self._rate)
        else:
            super().finish_update(optimizer)
        self.on_change()

    def arrays(self) -> dict[str, Array]:
        """All that is stored."""
        weights = {} if self._model is None else self._model.state_dict()
        named = {f"weights.{k}": v.cpu().contiguous().numpy() for k, v in weights.items()}
        return named | self.data

    def to_bytes(self) -> bytes:
        content = safetensors.numpy.save(self.arrays())
        return srsly.msgpack_dumps([self.cfg, zlib.crc32(content), content])

    def from_bytes(self, bytes_data: bytes) -> Self:
        cfg, checksum, content = srsly.msgpack_loads(bytes_data)
        if zlib.crc32(content) != checksum:
            raise RelvoteError("A component's weights are damaged. Copy or train it again.")
        arrays = safetensors.numpy.load(content)
        names = [name for name in arrays if name.startswith("weights.")]
        if names:
            self.create(cfg)
            self._model.load_state_dict(
                {k.removeprefix("weights."): torch.from_numpy(arrays.pop(k)) for k in names}
            )
        self.data = arrays
        return self
