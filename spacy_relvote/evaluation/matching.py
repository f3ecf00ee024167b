"""Which predicted relations are right. Scores, calibration and the report all start here."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..annotation.relations import Relation, is_annotated
from ..pairs.classes import Link
from ..pairs.gold import Annotation, PairKey, link_of, symmetric_labels
from ..pairs.gold_facts import EntityPair
from ..pairs.keys import LabelMap

NOT_ANNOTATED = (
    "Set doc._.relations on every gold Doc (to [] where it has none), and save the Docs with "
    "DocBin(store_user_data=True)."
)


class Match(NamedTuple):
    """A link that is gold, predicted or both. `number` is its place among the predictions."""

    pair: PairKey | EntityPair
    link: Link
    gold: Relation | None
    number: int | None


class Matcher:
    """A match has the same label, direction, argument offsets and argument types.

    Every gold relation counts, whether or not its arguments were found.
    """

    # What the names of the scores start with, and what they count.
    prefix, noun = "rel", "relations"

    def __init__(
        self,
        references: Sequence[Doc],
        symmetric: Collection[str],
        label_map: LabelMap,
        optional: Collection[str] = (),
        spans_key: str | None = None,
    ) -> None:
        """The `optional` labels are unjudged if no reference has them."""
        self._label_map, self._spans_key = label_map, spans_key
        self._symmetric = {*symmetric, *symmetric_labels(references)}
        self.golds = [
            Annotation.read(doc, label_map, self._symmetric, by_facts=self.prefix == "fact")
            for doc in references
        ]
        self._is_annotated = [*map(is_annotated, references)]
        self._unjudged = {*optional} - {k.label for gold in self.golds for _, k in gold.relations}

    def __call__(self, predicted: Iterable[Sequence[Relation]]) -> Iterator[list[Match]]:
        """Each Doc's matches. A prediction that nobody checked has none."""
        for gold, counts, relations in zip(self.golds, self._is_annotated, predicted, strict=True):
            yield self._match(gold, relations) if counts else []

    def _match(self, gold: Annotation, relations: Sequence[Relation]) -> list[Match]:
        found = {link_of(r, self._label_map, self._symmetric): n for n, r in enumerate(relations)}
        checked = (key for key in found if key[1].label not in self._unjudged)
        judged = (key for key in checked if gold.judge(*key) is not None)
        keys = sorted({*gold.relations, *judged})
        return [Match(*key, gold.relations.get(key), found.get(key)) for key in keys]


def count_by_label(matches: Iterable[Match]) -> dict[str, PRFScore]:
    counts: dict[str, PRFScore] = defaultdict(PRFScore)
    for _, link, gold, number in matches:
        score = counts[link.label]
        score.tp += gold is not None and number is not None
        score.fp += gold is None
        score.fn += number is None
    return dict(counts)
