"""Learning the classes and the feature inventories from the training examples."""

import warnings
from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import numpy as np
from spacy.training import Example

from ..arguments import get_arguments, has_arguments
from ..candidates import Candidates, TypePair
from ..errors import RelvoteError
from ..features.extractor import Extractor
from ..features.schema import check_annotations
from ..labels import Classes, Link
from ..relations import is_annotated
from ..tokens import ANNOTATIONS
from .finder import CandidateFinder
from .gold import Annotation, symmetric_labels
from .lessons import match_gold
from .scorer import NOT_ANNOTATED
from .storage import Learned


def learn(
    examples: Iterable[Example],
    finder: CandidateFinder,
    extractor: Extractor,
    *,
    classes: Classes | None,
    symmetric: Collection[str],
    min_set_count: int,
    min_unrelated: int,
) -> Learned:
    """Fails before training starts if there would be nothing to learn."""
    examples = [example for example in examples if is_annotated(example.reference)]
    if not examples:
        raise RelvoteError(f"No training example has gold relations. {NOT_ANNOTATED}")
    references = [example.reference for example in examples]
    symmetric = classes.symmetric if classes else {*symmetric, *symmetric_labels(references)}
    golds = [Annotation.read(doc, finder.label_map, symmetric) for doc in references]
    gold_links = [link for gold in golds for links in gold.links.values() for link in links]
    labels = {link.label for link in gold_links}
    if not labels:
        raise RelvoteError(f"None of the {len(golds)} training documents holds a relation.")
    if classes is None and (absent := set(symmetric) - labels):
        raise RelvoteError(
            f"The setting 'symmetric' lists {', '.join(sorted(absent))}, but the training data's "
            f"labels are {', '.join(sorted(labels))}."
        )

    # Under spaCy's own corpus reader, the predicted Docs are still bare at this point.
    docs = [
        example.predicted
        if has_arguments(example.predicted, finder.spans_key)
        else example.reference
        for example in examples
    ]
    paired = [doc for doc in docs if len(get_arguments(doc, finder.spans_key)) > 1]
    annotations = [name for name in ANNOTATIONS if any(d.has_annotation(name) for d in paired)]
    for doc in paired:
        check_annotations(doc, annotations)
    candidates, _ = finder(docs, annotations, None)

    matches = [match for matches in match_gold(candidates, golds) for match in matches]
    link_sets = [links for links, _ in matches]
    n_missed = len(gold_links) - sum(map(len, link_sets))
    reach = (
        f"{n_missed} of the {len(gold_links)} gold relations are not among the "
        f"{len(link_sets)} candidate pairs. A pair is a candidate if both spans are entities of "
        "the Doc and the 'candidates' setting admits it: by default, within one sentence."
    )
    if n_missed == len(gold_links):
        raise RelvoteError(f"There is nothing to learn: {reach}")
    if n_missed:
        warnings.warn(reach, stacklevel=2)
    classes = classes or Classes.learn(labels, symmetric, link_sets, min_set_count=min_set_count)
    unrelated = _unrelated_types(candidates, matches, min_unrelated)
    schema = extractor.learn(candidates.without(unrelated), annotations)
    return Learned(classes, schema, unrelated=unrelated)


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
