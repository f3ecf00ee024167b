"""A Hugging Face encoder as a thinc layer from Docs to token vectors. It needs `transformers`."""

import json
from contextlib import nullcontext
from copy import deepcopy
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from spacy.attrs import IS_TITLE, IS_UPPER
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..arrays.batching import group_by_length
from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError, check_choice, check_range
from ..networks.padding import SkipPadding
from ..networks.projection import Ranges
from ..pairs.tokens import Tokens
from .encoding import TRANSFORMER
from .network import use_one_thread_after_fork
from .precision import has_bfloat16
from .sentence_encoding import cut_windows, forward_docs
from .shim import ModuleShim

PRECISIONS = ("auto", "float32", "bfloat16")
_MOST_PIECES_OF_WORD, _LONGEST_WINDOW = 12, 256
_LEAST_CELLS, _MOST_CELLS = 192, 2048


def build_transformer(
    name: str = "FacebookAI/roberta-base", precision: str = "auto", context: int = 0
) -> Model[list[Doc], list[Floats2d]]:
    """Reads each sentence once. A token's vector is the mean of its pieces'.

    Sentences that fit in `context` pieces together are read together. With the `precision`
    "auto", it computes in bfloat16 where the device has instructions for that.
    """
    check_choice("precision", precision, PRECISIONS)
    check_range("context", context, 0, _LONGEST_WINDOW)
    use_one_thread_after_fork()
    return Model(
        TRANSFORMER,
        partial(forward_docs, partial(_encode, precision=precision, context=context)),
        init=partial(_init, name=name),
        dims={"nO": None},
        shims=[_TransformerShim(_Transformer, "encoder_rate")],
    )


class _Transformer(nn.Module):
    def __init__(self, *, config: str, tokenizer: str, model: nn.Module | None = None) -> None:
        super().__init__()
        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        encoder: Any = model or AutoModel.from_config(
            AutoConfig.for_model(**json.loads(config)), dtype="float32"
        )
        # The table of pieces is much of the weights, and a batch touches few of its rows.
        encoder.get_input_embeddings().requires_grad_(False)
        # With a mask and short sentences, this is faster on a CPU than the fused kernel.
        encoder.set_attn_implementation("eager")
        self.model = encoder
        # Added to the pieces, since many encoders ignore case: for lower, title and upper case.
        self.cases = nn.Parameter(torch.zeros(3, encoder.get_input_embeddings().embedding_dim))
        self.eval()


class _TransformerShim(ModuleShim):
    def on_change(self) -> None:
        self.__dict__.pop("in_bfloat16", None)

    @cached_property
    def in_bfloat16(self) -> nn.Module:
        """A copy for prediction, since autocast would convert the weights at every call."""
        self.module.zero_grad()
        return deepcopy(self.module.model).bfloat16()


def _init(model: Model, X: object = None, Y: object = None, *, name: str) -> None:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
        encoder = AutoModel.from_pretrained(name, dtype="float32")
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise RelvoteError(f"Cannot load the encoder '{name}': {cause}") from error
    config = encoder.config.to_dict() | {"_name_or_path": ""}
    cfg = {"config": json.dumps(config), "tokenizer": tokenizer.backend_tokenizer.to_str()}
    shim: Any = model.shims[0]
    shim.create(cfg, _Transformer(**cfg, model=encoder))
    model.set_dim("nO", encoder.config.hidden_size, force=True)


def _encode(
    model: Model, tokens: Tokens, is_train: bool, *, precision: str, context: int
) -> Tensor:
    shim: Any = model.shims[0]
    module, device = shim.module, shim.device
    pieces = _find_pieces(module.tokenizer, tokens)
    starts = _join_sentences(tokens, pieces, context) if context else tokens.sentence_starts
    starts, lengths = cut_windows(pieces.starts[starts], len(pieces.values), _LONGEST_WINDOW)
    flags = np.concatenate([doc.to_array([IS_TITLE, IS_UPPER]) for doc in tokens.docs])
    piece_cases = (flags * (1, 2)).max(axis=1)[pieces.rows]
    marks = module.tokenizer.encode("").ids

    tensor = partial(torch.as_tensor, device=device)
    # In training, each group costs a gradient for every weight, which outweighs any padding.
    least = _MOST_CELLS // 2 if is_train else _LEAST_CELLS
    is_low = precision == "bfloat16" or (precision == "auto" and has_bfloat16(device))
    network = shim.in_bfloat16 if is_low and not is_train else module.model
    outputs, rows, n_rows = [], np.empty_like(pieces.values), 0
    if is_train:
        network.train()
    with torch.autocast(device.type, torch.bfloat16, enabled=is_low and is_train):
        for group in group_by_length(lengths, least, _MOST_CELLS):
            places = RaggedArray.ranges(starts[group], starts[group] + lengths[group])
            columns = places.columns + len(marks) // 2
            # Each new shape costs a kernel, so the lengths are rounded up.
            width = -(-(lengths[group[0]] + len(marks)) // 4) * 4
            ids = np.full((len(group), width), network.config.pad_token_id or 0)
            ids[places.rows, columns] = pieces.values[places.values]
            ids[:, : len(marks) // 2] = marks[: len(marks) // 2]
            for offset, mark in enumerate(marks[len(marks) // 2 :], len(marks) // 2):
                ids[np.arange(len(group)), lengths[group] + offset] = mark
            mask = tensor(np.arange(width) < lengths[group, None] + len(marks))
            cases = np.zeros_like(ids)
            cases[places.rows, columns] = piece_cases[places.values]
            inputs = network.get_input_embeddings()(tensor(ids))
            inputs = inputs + functional.embedding(tensor(cases), module.cases).to(inputs.dtype)
            with nullcontext() if is_low else SkipPadding(mask):
                states = network(inputs_embeds=inputs, attention_mask=mask).last_hidden_state
            outputs.append(states.flatten(end_dim=1).float())
            rows[places.values] = n_rows + places.rows * ids.shape[1] + columns
            n_rows += ids.size
    if is_train:
        network.eval()
    return Ranges.of(pieces.with_values(rows), device).mean(torch.cat(outputs))


def _find_pieces(tokenizer: Tokenizer, tokens: Tokens) -> RaggedArray:
    """Each word is cut alone, as if after a space, so that spacing cannot change the result."""
    keys, words = np.unique(tokens.words, return_inverse=True)
    strings = tokens.docs[0].vocab.strings
    texts = [f" {strings[key]}" for key in keys.tolist()]
    found = (each.ids for each in tokenizer.encode_batch_fast(texts, add_special_tokens=False))
    ids = [each[:_MOST_PIECES_OF_WORD] or [0] for each in found]
    return RaggedArray(np.concatenate(ids), np.array([*map(len, ids)])).take(words)


def _join_sentences(tokens: Tokens, pieces: RaggedArray, context: int) -> Array:
    """The first token of each run of a block's sentences that fits in `context` pieces."""
    edges = np.append(pieces.starts, len(pieces.values)).tolist()
    opens = {*tokens.doc_starts.tolist(), *np.flatnonzero(tokens.breaks).tolist()}
    starts: list[int] = []
    for start, end in zip(
        tokens.sentence_starts.tolist(), tokens.sentence_ends.tolist(), strict=True
    ):
        if start in opens or edges[end] - edges[starts[-1]] > context:
            starts.append(start)
    return np.array(starts)
