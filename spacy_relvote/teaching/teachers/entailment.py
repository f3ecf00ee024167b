"""A model of natural language inference as the teacher. It needs `transformers`."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from ...arrays.batching import group_by_length
from ...errors import RelvoteError
from ...layers.precision import has_bfloat16
from ...networks.padding import SkipPadding
from ..questions import Answers, Question

_MOST_PIECES = 512
# The pieces in one batch. On a CPU a larger one is no faster, and a kill would lose more.
_CELLS = {"cpu": (256, 1024), "cuda": (4096, 16384)}


class Entailment:
    """The answer is the probability that the sentence entails the likeliest of the statements."""

    round_size = 200

    def __init__(self, name: str, gpu_id: int = -1) -> None:
        if gpu_id >= torch.cuda.device_count():
            raise RelvoteError(f"torch finds no GPU with the number {gpu_id}. Leave out --gpu-id.")
        self._device = torch.device("cpu" if gpu_id < 0 else f"cuda:{gpu_id}")
        dtype = "bfloat16" if has_bfloat16(self._device) else "float32"
        try:
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            self._entailment = _find_entailment(name, config.id2label)
            config.use_cache = False
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForSequenceClassification.from_pretrained(
                name, config=config, dtype=dtype, attn_implementation="eager"
            )
        except RelvoteError:
            raise
        except (OSError, ValueError) as error:
            raise RelvoteError(
                f"Cannot load the teacher '{name}': {str(error).splitlines()[0]} A teacher is an "
                "entailment model, a trained pipeline, the URL of an endpoint, or 'me'."
            ) from error
        self._model = model.to(self._device).eval()

    def ask(self, questions: Sequence[Question], answers: Answers) -> None:
        encoded = [self._encode(question) for question in questions]
        lengths = np.array([max(len(row["input_ids"]) for row in rows) for rows in encoded])
        longest = min(self._tokenizer.model_max_length, _MOST_PIECES)
        # Cutting such a sentence could cut off the pair.
        for number in np.flatnonzero(lengths > longest).tolist():
            answers[questions[number]] = None
        fitting = np.flatnonzero(lengths <= longest)
        for group in group_by_length(lengths[fitting], *_CELLS[self._device.type]):
            numbers = fitting[group].tolist()
            scores = iter(self._score([row for number in numbers for row in encoded[number]]))
            for number in numbers:
                answers[questions[number]] = round(max(next(scores) for _ in encoded[number]), 4)

    def _encode(self, question: Question) -> list[Any]:
        # A text may have the model's own marks, such as "</s>".
        options = {"split_special_tokens": True, "verbose": False}
        return [self._tokenizer(question.premise, each, **options) for each in question.statements]

    def _score(self, rows: list[Any]) -> list[float]:
        # Each new shape costs a kernel, so the lengths are rounded up.
        batch = self._tokenizer.pad(rows, pad_to_multiple_of=4, return_tensors="pt")
        mask = batch.to(self._device)["attention_mask"]
        is_low = self._model.dtype == torch.bfloat16
        with torch.inference_mode(), nullcontext() if is_low else SkipPadding(mask):
            logits = self._model(**batch).logits
        return logits.float().softmax(dim=1)[:, self._entailment].tolist()


def _find_entailment(name: str, labels: dict[int, str]) -> int:
    found = [number for number, label in labels.items() if label.lower().startswith("entail")]
    if len(found) != 1 or len(labels) < 2:
        raise RelvoteError(
            f"'{name}' is not an entailment model: its labels are {', '.join(labels.values())}, "
            "and one must be 'entailment'. Choose a model that was trained on NLI."
        )
    return int(found[0])
