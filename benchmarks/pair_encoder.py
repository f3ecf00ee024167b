"""The baseline of one transformer pass for each candidate pair.

It has no entity markers, no classifier and no second order of the pair, so a real system of this
kind would be slower.
"""

from itertools import groupby

import spacy
import torch
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_relvote import RelvoteError

from .systems import Spec, System
from .workloads import find_candidates

try:
    from transformers import AutoModel, AutoTokenizer
except ImportError as error:
    raise RelvoteError("--encoder needs 'pip install transformers'.") from error

_BATCH_PAIRS = 32
# A batch's lengths differ by less than this. On a few Docs, sorting alone leaves much padding.
_LENGTH_STEP = 4


class PairEncoder(System):
    def __init__(self, spec: Spec) -> None:
        self.vocab = spacy.blank("xx").vocab
        self.device = "cpu" if spec.gpu_id < 0 else f"cuda:{spec.gpu_id}"
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(spec.source)
            self.model = AutoModel.from_pretrained(spec.source).to(self.device).eval()
        except OSError as error:
            raise RelvoteError(f"Cannot load the encoder '{spec.source}': {error}") from error

    @torch.inference_mode()
    def relate(self, docs: list[Doc]) -> None:
        candidates = find_candidates(docs)
        sentences = [sentence.text for doc in docs for sentence in doc.sents]
        pieces = self.tokenizer(sentences, truncation=True)["input_ids"]
        owners = candidates.arguments.sentences[candidates.pairs[:, 0]]
        copies = sorted((pieces[number] for number in owners), key=len)
        for _, alike in groupby(copies, key=lambda copy: len(copy) // _LENGTH_STEP):
            for batch in minibatch(alike, _BATCH_PAIRS):
                inputs = self.tokenizer.pad({"input_ids": batch}, return_tensors="pt")
                self.model(**inputs.to(self.device))
