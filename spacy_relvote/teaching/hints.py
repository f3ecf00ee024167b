"""What the schema gives to start from: its examples and its rules."""

from collections.abc import Iterator

from spacy.language import Language

from ..annotation.arguments import get_arguments
from ..extraction.items import Item
from .pool import Pair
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
            fields = {"id": f"{label}#{number}", "text": example.text, "spans": spans}
            fields["sentences"] = [(0, len(example.text))]
            for doc in read_docs(nlp, [Item(f"example {number} of {label!r}", fields)]):
                first, second = get_arguments(doc, None)
                question = Question(example.text, head, tail, label, definition.says)
                yield Pair(0, first, second, (question,))
