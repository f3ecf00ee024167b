"""How likely a pair is to have a label before anything is learned: by the words around it."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Token

from ..arrays.keys import Array
from .pool import Pair, Pool
from .schema import PLACEHOLDER, Definition

# A word counts less by these factors for each token that parts the pair, and that it is outside.
_APART, _OUTSIDE = 0.985, 0.95
_MARGIN = 8


def score_relevance(pool: Pool, nlp: Language, examples: Sequence[Pair]) -> Array:
    """(pairs, labels) how like a label's own words the likest word near the pair is, to 1."""
    cues = [_cues(nlp, label, each, examples) for label, each in pool.schema.items()]
    words: dict[str, int] = {"": 0}
    rows = [
        np.array([words.setdefault(_lemma(t) if t.is_alpha else "", len(words)) for t in doc])
        for doc in pool.sentences
    ]
    vectors = _unit_vectors(nlp, words)
    likeness = np.zeros((len(words), len(cues)), np.float32)
    for column, own in enumerate(cues):
        likeness[:, column] = (vectors @ _unit_vectors(nlp, own).T).max(axis=1, initial=0)
        likeness[[words[cue] for cue in own if cue in words], column] = 1
    scores = np.zeros((len(pool.pairs), len(cues)), np.float32)
    for number, (sentence, first, second, _) in enumerate(pool.pairs):
        row = rows[sentence]
        places = np.arange(max(first.start - _MARGIN, 0), min(second.end + _MARGIN, len(row)))
        outside = np.maximum(first.start - places, places + 1 - second.end).clip(0)
        weights = _OUTSIDE**outside * _APART ** max(second.start - first.end, 0)
        for span in (first, second):
            weights[(span.start <= places) & (places < span.end)] = 0
        scores[number] = (likeness[row[places]] * weights[:, None]).max(axis=0)
    return scores


def _cues(nlp: Language, label: str, definition: Definition, examples: Sequence[Pair]) -> list[str]:
    """The words that carry meaning in a label's statements, name, rules and examples."""
    phrases = [*definition.says, *(rule for rule in definition.rules if isinstance(rule, str))]
    named = [PLACEHOLDER.sub("it", phrase) for phrase in phrases]
    docs: list[Iterable[Token] | Doc] = [*nlp.pipe([*named, f"it {label.replace('_', ' ')} it"])]
    for pair in examples:
        if pair.questions[0].label == label:
            between = pair.first.doc[pair.first.end : pair.second.start]
            docs.append(token for token in between if token.pos_ != "PROPN")
    tokens = [token for doc in docs for token in doc if token.is_alpha and token.text != "it"]
    return sorted({*map(_lemma, [token for token in tokens if not token.is_stop] or tokens)})


def _lemma(token: Token) -> str:
    return (token.lemma_ or token.text).lower()


def _unit_vectors(nlp: Language, words: Iterable[str]) -> Array:
    listed = [np.asarray(nlp.vocab.get_vector(word)) for word in words]
    vectors = np.array(listed, np.float32).reshape(len(listed), nlp.vocab.vectors_length)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-8)
