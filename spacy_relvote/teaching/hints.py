"""What the schema gives to start from: its examples and its rules."""

from collections.abc import Iterator

import numpy as np
from spacy.language import Language

from ..annotation.arguments import get_arguments
from ..arrays.keys import Array
from ..extraction.items import Item
from ..formats.record import error_context
from ..pipeline.relation_ruler.pipe import RelationRuler
from .pool import Pair, Pool, pair_key
from .questions import Question
from .schema import Schema
from .texts import read_docs


def read_examples(nlp: Language, schema: Schema) -> Iterator[Pair]:
    """Each example as a pair with one question, whose answer is yes."""
    for label, definition in schema.items():
        for number, example in enumerate(definition.examples, start=1):
            head, tail = example.extents()
            types = definition.head[0], definition.tail[0]
            spans = [
                {"start": start, "end": end, "label": name}
                for (start, end), name in zip((head, tail), types, strict=True)
            ]
            fields = {
                "id": f"{label}#{number}",
                "text": example.text,
                "spans": spans,
                "sentences": [(0, len(example.text))],
            }
            for doc in read_docs(nlp, [Item(f"example {number} of {label!r}", fields)]):
                first, second = get_arguments(doc, None)
                question = Question(example.text, head, tail, label, definition.says)
                yield Pair(0, first, second, (question,))


def make_ruler(nlp: Language, schema: Schema) -> RelationRuler:
    ruler = RelationRuler(nlp, "the schema", spans_key=None, attribute="relations", scorer=None)
    for label, definition in schema.items():
        shared = {"label": label, **definition.model_dump(include={"head", "tail", "symmetric"})}
        with error_context(f"The rules of {label!r}"):
            ruler.add_patterns({**shared, "pattern": rule} for rule in definition.rules)
    return ruler


def match_rules(nlp: Language, pool: Pool) -> Array:
    """(pairs, labels) whether a rule of the label matches the pair."""
    ruler, labels = make_ruler(nlp, pool.schema), [*pool.schema]
    rows = {pair.key: row for row, pair in enumerate(pool.pairs)}
    matches = np.zeros((len(pool.pairs), len(labels)), bool)
    for number, doc in enumerate(pool.sentences):
        for relation in ruler.match(doc):
            if (row := rows.get(pair_key(number, relation.head, relation.tail))) is not None:
                matches[row, labels.index(relation.label)] = True
    return matches
