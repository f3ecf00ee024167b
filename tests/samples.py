"""Small Docs and small pipelines for the tests."""

import random

import numpy as np
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_relvote import Relation, set_head
from spacy_relvote.annotation.arguments import set_arguments
from spacy_relvote.annotation.relations import copy_without_relations
from spacy_relvote.formats.reading import Reader

PEOPLE = ["Ada", "Boris", "Chen", "Dara"]
FIRMS = ["Acme", "Borealis", "Cobalt"]
# Each verb's label, and whether its subject is the relation's head.
VERBS = {"joined": ("works_for", True), "founded": ("founded_by", False), "visited": (None, True)}
WORDS = [*PEOPLE, *FIRMS, *VERBS, "the", "of", "and", "old", ",", "."]


def block(architecture, **settings):
    return {"@architectures": f"spacy-relvote.{architecture}.v1", **settings}


def cnn(**settings):
    return block(
        "CNN", **{"window_widths": [2, 3, 5], "n_filters": 4, "table_width": 3, **settings}
    )


def gru(direction="bidirectional", **settings):
    return block("GRU", direction=direction, hidden_width=5, table_width=3, **settings)


def voter(*networks, log_linear=False):
    settings = {"log_linear": block("LogLinear", init_range=0.2)} if log_linear else {}
    if networks:
        settings["words"] = block("Words", width=6, vector_scale=0.7)
        settings["networks"] = {f"net{i}": each for i, each in enumerate(networks)}
    return block("Voter", **settings)


def committee(**voters):
    return block("Committee", voters=voters)


def small_committee():
    return committee(
        cnn=voter(cnn()), gru=voter(gru()), hybrid=voter(gru("backward"), log_linear=True)
    )


def blank_with_vectors(seed=0):
    """All of `WORDS` but the comma have a vector, and so has one word that is not among them."""
    nlp = spacy.blank("en")
    rng = np.random.default_rng(seed)
    for word in [*WORDS, "Unseen"]:
        if word != ",":
            nlp.vocab.set_vector(word, rng.normal(size=8).astype("f"))
    return nlp


def clause(vocab, person="Ada", verb="joined", firm="Acme"):
    """A parsed sentence with two entities and its gold relation, if the verb has one."""
    doc = Doc(
        vocab,
        words=[person, verb, "the", "old", firm, "."],
        spaces=[True, True, True, True, False, False],
        heads=[1, 1, 4, 4, 1, 1],
        deps=["nsubj", "ROOT", "det", "amod", "dobj", "punct"],
        pos=["PROPN", "VERB", "DET", "ADJ", "PROPN", "PUNCT"],
        tags=["NNP", "VBD", "DT", "JJ", "NNP", "."],
        ents=["B-PERSON", "O", "O", "O", "B-ORG", "O"],
    )
    label, forward = VERBS[verb]
    head, tail = doc.ents if forward else doc.ents[::-1]
    doc._.relations = [Relation(head, tail, label)] if label else []
    return doc


def clauses(vocab):
    return [clause(vocab, p, verb, f) for p in PEOPLE[:3] for verb in VERBS for f in FIRMS[:2]]


def random_doc(vocab, seed, words=WORDS):
    """Random sentences, trees and spans: nested, adjacent and sharing a head."""
    rng = random.Random(seed)
    heads, spans = [], []
    for _ in range(rng.randint(1, 3)):
        offset, length = len(heads), rng.choice([1, 2, 3, 6, 9, 14])
        heads += [None] * length
        _grow_tree(rng, heads, offset, offset + length, None)
        for _ in range(rng.randint(0, 4)):
            start = rng.randrange(offset, offset + length)
            end = min(offset + length, start + rng.randint(1, 3))
            spans.append((start, end, rng.choice(["PERSON", "ORG"])))
    arcs = ["nsubj", "dobj", "det", "amod", "compound", "prep", "pobj", "aux"]
    doc = Doc(
        vocab,
        words=rng.choices(words, k=len(heads)),
        heads=heads,
        deps=["ROOT" if head == i else rng.choice(arcs) for i, head in enumerate(heads)],
        pos=rng.choices(["PROPN", "NOUN", "PRON", "VERB", "ADP", "ADJ", "PUNCT"], k=len(heads)),
        tags=rng.choices(["NN", "VB"], k=len(heads)),
    )
    arguments = [Span(doc, *span) for span in {span[:2]: span for span in spans}.values()]
    set_arguments(doc, arguments)
    for span in arguments[::3]:
        set_head(span, rng.choice(span))
    doc._.relations = [
        Relation(*rng.sample([a, b], 2), rng.choice(["x", "y"]))
        for a, b in zip(arguments[::2], arguments[1::2], strict=False)
        if a.sent == b.sent
    ]
    return doc


def _grow_tree(rng, heads, start, end, parent):
    if start < end:
        root = rng.randrange(start, end)
        heads[root] = root if parent is None else parent
        _grow_tree(rng, heads, start, root, root)
        _grow_tree(rng, heads, root + 1, end, root)


def examples_of(docs):
    return [Example(copy_without_relations(doc), doc) for doc in docs]


def initialized(nlp, docs, **config):
    """Add the pipe to `nlp`, and return it with its examples."""
    spacy.util.fix_random_seed(0)
    small = {"model": small_committee(), "features": {"@misc": "spacy-relvote.Features.v1"}}
    pipe = nlp.add_pipe("relation_voter", config=small | config)
    examples = examples_of(docs)
    pipe.initialize(lambda: examples)
    return pipe, examples


def fit(nlp, examples, steps=60):
    optimizer = spacy.registry.optimizers.get("Adam.v1")(0.03, use_averages=False)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)


def read_records(path, *, format=None, **options):
    return list(Reader(format).read([path], **options))


def triples(doc):
    return [(each.head.text, each.label, each.tail.text) for each in doc._.relations]
