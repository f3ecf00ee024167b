"""The sentence LSTM as a thinc layer from Docs to token vectors."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from spacy.attrs import LOWER, ORTH, PREFIX, SHAPE, SUFFIX
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, to_numpy
from thinc.types import Floats2d
from torch import Tensor, nn

from ..arrays.keys import Array, distinct, find
from ..errors import RelvoteError, check_range
from ..features.schema import look_up_vectors
from ..features.word_table import index_vectors, quantize, read_word_table
from ..networks.projection import drop
from ..networks.sentence_lstm import SentenceInputs, SentenceLSTM
from ..pairs.tokens import Tokens
from .encoding import RECURRENT
from .network import use_one_thread_after_fork
from .sentence_encoding import cut_windows, forward_docs
from .shim import ModuleShim

PRETRAINED = Path(__file__).parents[1] / "encoder_weights" / "english.safetensors"
# The share of the anchors' variance that a base's vectors must explain.
_LEAST_EXPLAINED = 0.5

_ATTRIBUTES: list[Any] = [ORTH, LOWER, PREFIX, SUFFIX, SHAPE]
# Stored models depend on these: each attribute is hashed to two rows.
_SEEDS = (np.arange(1, 9, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) | np.uint64(1)).reshape(
    4, 2
)
# Training treats this share of words, times the dropout, as if they had no vector.
_UNKNOWN = 0.1
_LONGEST_SENTENCE = 256


def build_sentence_lstm(
    width: int = 256,
    depth: int = 1,
    input_width: int = 112,
    embed_size: int = 20_000,
    embed_width: int = 24,
    vector_rows: int = 350_000,
    dropout: float = 0.3,
    word_dropout: float = 0.7,
    pretrained: bool = True,
) -> Model[list[Doc], list[Floats2d]]:
    """A bidirectional LSTM over each sentence, on hashed word forms and the base's vectors.

    It uses the `vector_rows` commonest vectors, and stores them as it has learned to read them:
    `input_width` wide, in a byte a value. If `pretrained`, it starts from the package's weights
    where they fit: on English vectors, and with the default sizes.
    """
    sizes = {"width": width, "depth": depth, "input_width": input_width}
    sizes |= {"embed_size": embed_size, "embed_width": embed_width}
    for name, value in sizes.items():
        check_range(name, value, 1)
    if width % 2:
        raise RelvoteError(f"The setting 'width' is {width}. It must be even.")
    check_range("vector_rows", vector_rows, 0)
    check_range("dropout", dropout, 0, 1)
    check_range("word_dropout", word_dropout, 0, 1)
    use_one_thread_after_fork()
    return Model(
        RECURRENT,
        partial(forward_docs, partial(_encode, dropout=dropout, word_dropout=word_dropout)),
        init=partial(_init, sizes=sizes, vector_rows=vector_rows, pretrained=pretrained),
        dims={"nO": width + input_width},
        shims=[_EncoderShim(SentenceLSTM, "other_rate")],
    )


class _EncoderShim(ModuleShim):
    """In training it projects the base's whole vectors. Only the result of that is stored."""

    pretrained: Array | None = None

    def read_vectors(self, words: Array, lower_cases: Array, dropout: float) -> Tensor:
        """(words, input width)."""
        if not self.data:
            return torch.zeros(1, device=self.device)
        keys = np.where(find(words, self.data["keys"]) >= 0, words, lower_cases)
        if self.pretrained is None:
            return torch.as_tensor(read_word_table(self.data, keys), device=self.device)
        places = find(keys, self.data["keys"])
        is_known = (places >= 0) & (
            np.random.random(len(keys)) >= _UNKNOWN * dropout if dropout else True
        )
        values = self.pretrained[self.data["rows"][places]] * is_known[:, None]
        projected = self.module.project(drop(torch.as_tensor(values, device=self.device), dropout))
        if torch.is_grad_enabled():
            return projected
        # It predicts just as it will once it is stored.
        stored = quantize(projected.cpu().numpy())
        return torch.as_tensor(stored["values"] * stored["scales"], device=self.device)

    def arrays(self) -> dict[str, Array]:
        arrays = super().arrays()
        if self.pretrained is not None:
            weight = torch.from_numpy(arrays.pop("weights.project.weight")).T
            used, rows = np.unique(self.data["rows"], return_inverse=True)
            chunks = (self.pretrained[each] for each in np.array_split(used, 16))
            parts = [quantize((torch.from_numpy(each) @ weight).numpy()) for each in chunks]
            arrays |= {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
            arrays["rows"] = rows.astype(np.int32)
        return arrays

    def create(self, cfg: dict[str, Any], module: nn.Module | None = None) -> None:
        self.pretrained, self.data = None, {}
        super().create(cfg, module)


def _init(
    model: Model,
    X: Sequence[Doc],
    Y: object = None,
    *,
    sizes: dict[str, int],
    vector_rows: int,
    pretrained: bool,
) -> None:
    shim: Any = model.shims[0]
    shim.create({**sizes, "n_attributes": len(_SEEDS)})
    if X[0].vocab.vectors.size and vector_rows:
        keys, rows, shim.pretrained = index_vectors(X[0].vocab, vector_rows)
        shim.data = {"keys": keys, "rows": rows}
        project = nn.Linear(shim.pretrained.shape[1], sizes["input_width"], bias=False)
        project.weight.data /= float(shim.pretrained[rows[:1000]].std() or 1)
        shim.module.project = project.to(shim.device)
        if pretrained:
            _load_pretrained(shim.module, X[0].vocab)


def _load_pretrained(module: nn.Module, vocab: Vocab) -> None:
    """The weights come with the projected vectors of some common words: the anchors.

    Bases differ in their vectors, so the projection is the one that best gives those.
    """
    stored, own = safetensors.numpy.load_file(PRETRAINED), module.state_dict()
    keys, anchors = stored.pop("anchor_keys"), stored.pop("anchors").astype(np.float32)
    if vocab.lang != "en" or any(own[name].shape != each.shape for name, each in stored.items()):
        return
    vectors = to_numpy(look_up_vectors(vocab, keys))
    projection = np.linalg.lstsq(vectors, anchors)[0]
    if np.square(vectors @ projection - anchors).mean() < (1 - _LEAST_EXPLAINED) * anchors.var():
        stored["project.weight"] = projection.T
        module.load_state_dict({k: torch.from_numpy(v) for k, v in stored.items()}, strict=False)


def _encode(
    model: Model, tokens: Tokens, is_train: bool, *, dropout: float, word_dropout: float
) -> Tensor:
    shim: Any = model.shims[0]
    module, device = shim.module, shim.device
    firsts, words = distinct(tokens.words)
    forms = np.concatenate([doc.to_array(_ATTRIBUTES) for doc in tokens.docs])[firsts]
    hashes = (forms[:, 1:, None] * _SEEDS >> np.uint64(32)).astype(np.int64) % len(module.table)
    vectors = shim.read_vectors(forms[:, 0], forms[:, 1], dropout * is_train)
    _, lengths = cut_windows(tokens.sentence_starts, len(words), _LONGEST_SENTENCE)
    inputs = SentenceInputs(vectors, torch.as_tensor(hashes, device=device), words, lengths)
    return module(inputs, dropout=dropout * is_train, word_dropout=word_dropout * is_train)
