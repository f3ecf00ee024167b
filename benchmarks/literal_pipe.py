"""The baseline that runs a trained pipe's weights through the literal version of the paper."""

import torch
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_relvote import Relation
from spacy_relvote.io.provenance import load_pipeline
from spacy_relvote.pairs.classes import BACKWARD
from spacy_relvote.pipeline.components import get_relation_pipe
from tests import literal

from .systems import Spec, System

# The paper's batch size. Sorting by length keeps padding from handicapping the baseline.
_BATCH_PAIRS = 50


class LiteralPipe(System):
    def __init__(self, spec: Spec) -> None:
        nlp = load_pipeline(spec.source)
        self.vocab = nlp.vocab
        self.model = literal.Literal(nlp)
        self.classes = get_relation_pipe(nlp).learned.classes

    @torch.no_grad()
    def relate(self, docs: list[Doc]) -> None:
        instances = [instance for doc in docs for instance in self.model.instances(doc)]
        instances.sort(key=lambda instance: len(instance.first.sent))
        found: dict[Doc, list[Relation]] = {doc: [] for doc in docs}
        for batch in minibatch(instances, _BATCH_PAIRS):
            probabilities = self.model.logits(batch).softmax(dim=2).numpy()
            for number, (first, second, *_) in enumerate(batch):
                for label, direction in self.classes.links[literal.vote(probabilities[:, number])]:
                    ends = (second, first) if direction == BACKWARD else (first, second)
                    found[first.doc].append(Relation(*ends, label))
        for doc, relations in found.items():
            doc._.relations = relations
