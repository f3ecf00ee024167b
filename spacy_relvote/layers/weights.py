"""A committee's weights under stable names, which follow the config's sections.

thinc's own format depends on the order of the layer tree, and so on the code of one release.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from thinc.api import Model

from ..arrays.keys import Array
from .network import NetworkShim
from .rows import RowTable


def get_weights(model: Model) -> dict[str, Array]:
    """All weights as NumPy arrays, with names such as `cnn.networks.cnn.output_bias`."""
    return {
        prefix + name: value
        for prefix, holder in _holders(model, "")
        for name, value in holder.get_weights().items()
    }


def set_weights(model: Model, weights: Mapping[str, Array]) -> None:
    """Copy the weights of a model with the same shapes into this one, on its device."""
    for prefix, holder in _holders(model, ""):
        holder.set_weights({name: weights[prefix + name] for name in holder.get_weights()})


def _holders(model: Model, prefix: str) -> Iterator[tuple[str, NetworkShim | RowTable]]:
    for shim in model.shims:
        assert isinstance(shim, NetworkShim | RowTable)
        yield prefix, shim
    for name in model.ref_names:
        yield from _holders(model.get_ref(name), f"{prefix}{name}.")


def model_settings(model: Model, prefix: str = "") -> dict[str, Any]:
    """The settings that change what the weights mean without changing their shapes."""
    found: dict[str, Any] = {}
    if spec := model.attrs.get("spec"):
        found = {"input": spec.input_spec.input, "margin": spec.input_spec.margin}
        found |= {"pooling": [*spec.pooling], **dict(_encoder_settings(spec.encoder))}
    elif "vector_scale" in model.attrs:
        found = {"vector_scale": model.attrs["vector_scale"]}
    found = {prefix + name: value for name, value in found.items()}
    for name in model.ref_names:
        found |= model_settings(model.get_ref(name), f"{prefix}{name}.")
    return found


def _encoder_settings(encoder: partial[Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in encoder.keywords.items():
        if isinstance(value, partial):
            yield from _encoder_settings(value, f"{prefix}{name}.")
        elif name in ("direction", "window_widths"):
            yield prefix + name, value
