"""Learning the classes and the feature inventories from the training examples."""

import warnings
from collections.abc import Collection, Iterable, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from spacy.training import Example

from ...annotation.arguments import find_spans_key, get_arguments, has_arguments
from ...annotation.gold_facts import labels_facts
from ...annotation.relations import is_annotated
from ...annotation.sampling import take_sample
from ...arrays.keys import Array
from ...decoding.argument_types import ArgumentTypes, learn_argument_types
from ...errors import RelvoteError
from ...evaluation.matching import NOT_ANNOTATED
from ...features.extractor import Extractor
from ...features.schema import check_annotations
from ...pairs.argument_table import Arguments
from ...pairs.candidates import Candidates, TypePair
from ...pairs.classes import Classes, Link
from ...pairs.generator import CandidateGenerator, Scope
from ...pairs.gold import Annotation, argument_keys, symmetric_labels
from ...pairs.suggester import Reach
from ...pairs.targets import count_reached, match_gold
from ...pairs.tokens import SENTENCES
from .storage import Learned

# If a larger share of the relations cross sentences, that is not the parser's doing.
_MOST_SLIPS = 0.1
_LEAST_KEPT = 0.97


class Survey(NamedTuple):
    candidates: Candidates
    annotations: list[str]
    scope: Scope


def learn(
    examples: Iterable[Example],
    generator: CandidateGenerator,
    extractor: Extractor,
    *,
    classes: Classes | None,
    symmetric: Collection[str],
    min_set_count: int,
    min_unrelated: int,
    reads_vectors: bool,
) -> tuple[Learned, ArgumentTypes]:
    """Fails before training starts if there would be nothing to learn."""
    annotated = (example for example in examples if is_annotated(example.reference))
    examples = take_sample(annotated, lambda example: example.reference).items
    if not examples:
        raise RelvoteError(f"No training example has gold relations. {NOT_ANNOTATED}")
    references = [example.reference for example in examples]
    symmetric = classes.symmetric if classes else {*symmetric, *symmetric_labels(references)}
    facts = labels_facts(references)
    golds = [Annotation.read(d, generator.label_map, symmetric, by_facts=facts) for d in references]
    gold_links = [link for gold in golds for _, link in gold.listed]
    labels = {link.label for link in gold_links}
    if not labels:
        raise RelvoteError(f"None of the {len(golds)} training documents holds a relation.")
    if classes is None and (absent := set(symmetric) - labels):
        raise RelvoteError(
            f"The setting 'symmetric' lists {', '.join(sorted(absent))}, but the training data's "
            f"labels are {', '.join(sorted(labels))}."
        )

    survey = survey_candidates(examples, generator, golds)
    candidates = survey.candidates
    matches = [match for matches in match_gold(candidates, golds) for match in matches]
    link_sets = [links for links, _ in matches]
    n_missed = len(gold_links) - count_reached(candidates, golds)
    kind = "facts" if facts else "relations"
    reach = (
        f"{n_missed} of the {len(gold_links)} gold {kind} are not among the "
        f"{len(link_sets)} candidate pairs. A pair is a candidate if both spans are entities of "
        "the Doc, with the gold types after 'label_map', and the 'candidates' setting admits it."
    )
    if n_missed == len(gold_links):
        raise RelvoteError(f"There is nothing to learn: {reach}")
    if n_missed:
        warnings.warn(reach, stacklevel=2)
    # Each label of a fact is decided alone, so it needs no class for a set of them.
    sets = [] if facts else link_sets
    classes = classes or Classes.learn(labels, symmetric, sets, min_set_count=min_set_count)
    unrelated = _unrelated_types(candidates, matches, min_unrelated)
    schema = extractor.learn(
        candidates.without(unrelated), survey.annotations, reads_vectors=reads_vectors
    )
    learned = Learned(classes, schema, survey.scope._replace(unrelated=unrelated))
    return learned, learn_argument_types(golds)


def is_placeholder(examples: Iterable[Example]) -> bool:
    """Whether these are what `nlp.initialize()` makes up when it is given no examples."""
    return [example.text.split() for example in islice(examples, 2)] == [["x", "y", "z"]]


def survey_candidates(
    examples: Sequence[Example], generator: CandidateGenerator, golds: Sequence[Annotation]
) -> Survey:
    """See where the arguments are and how far the gold relations reach, then find the pairs."""
    given = generator.spans_key is not None
    spans_key = None if given else find_spans_key(example.reference for example in examples)
    key = generator.spans_key if given else spans_key
    # The predicted Docs have no arguments yet if a component is to find them.
    docs = [eg.predicted if has_arguments(eg.predicted, key) else eg.reference for eg in examples]
    paired = [doc for doc in docs if len(get_arguments(doc, key)) > 1]
    optional = ("DEP", "TAG", "POS")
    annotations = [name for name in optional if any(d.has_annotation(name) for d in paired)]
    for doc in paired:
        check_annotations(doc, annotations)
    if "DEP" not in annotations and all(doc.has_annotation(SENTENCES) for doc in paired):
        annotations.append(SENTENCES)
    scope = Scope(spans_key)
    near, _ = generator.fitted(scope)(docs, annotations, None)
    related, labels = related_pairs(near.arguments, golds)
    if near.tokens.cleaned:
        # The arguments may be the very marks that cleaning removes, such as citations.
        as_is, _ = generator.fitted(scope._replace(verbatim=True))(docs, annotations, None)
        if len(related) < _LEAST_KEPT * len((found := related_pairs(as_is.arguments, golds))[0]):
            scope, near, (related, labels) = scope._replace(verbatim=True), as_is, found
    kept = _are_no_slips(near, related)
    scope = scope._replace(reach=Reach.learn(near.arguments, related[kept], labels[kept]))
    suggester = generator.fitted(scope).suggester
    candidates = Candidates.find(docs, near.tokens, near.arguments, suggester)
    if any(gold.facts for gold in golds):
        candidates, scope = candidates.in_bags(key), scope._replace(facts=True)
    return Survey(candidates, annotations, scope)


def related_pairs(arguments: Arguments, golds: Sequence[Annotation]) -> tuple[Array, Array]:
    """(pairs, 2) numbers of the related arguments that are both there, and a label of each pair."""
    keys = zip(arguments.docs.tolist(), argument_keys(arguments), strict=True)
    numbers = {key: number for number, key in enumerate(keys)}
    pairs, labels = [], []
    for doc, gold in enumerate(golds):
        for pair, links in gold.links.items():
            if all((doc, key) in numbers for key in pair):
                pairs.append([numbers[doc, key] for key in pair])
                labels.append(min(links).label)
    return np.array(pairs, np.int64).reshape(-1, 2), np.array(labels)


def _are_no_slips(candidates: Candidates, related: Array) -> Array:
    """False for a few pairs that the parser parted where no punctuation or line ends a sentence.

    A window learned from those would pair across real sentences, having seen no such pair.
    """
    arguments, tokens = candidates.arguments, candidates.tokens
    earlier, later = np.sort(arguments.sentences[related], axis=1).T
    docs, kept = arguments.docs[related[:, 0]], earlier == later
    if np.sum(~kept) > _MOST_SLIPS * len(related):
        return np.ones_like(kept)
    for i in np.flatnonzero(~kept).tolist():
        opening = tokens.sentence_starts[later[i]]
        last = tokens.docs[docs[i]][int(opening - tokens.doc_starts[docs[i]] - 1)]
        kept[i] = tokens.breaks[opening] or not last.text[-1].isalnum()
    return kept


def _unrelated_types(
    candidates: Candidates, matches: Sequence[tuple[frozenset[Link], bool]], min_count: int
) -> frozenset[TypePair]:
    """The combinations of types that were judged `min_count` times and never related."""
    if not min_count:
        return frozenset()
    combinations, places = candidates.type_pairs()
    n_links = np.bincount(places, [len(links) for links, _ in matches])
    n_judged = np.bincount(places, [judged for _, judged in matches])
    return frozenset(compress(combinations, (n_links == 0) & (n_judged >= min_count)))
