"""The `fact_merger` component."""

import warnings

from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.arguments import has_arguments
from ..annotation.facts import register_facts, set_facts
from ..annotation.relations import is_annotated
from ..errors import RelvoteError
from ..facts.merging import merge_facts


class FactMerger:
    """Groups a Doc's mentions into entities, and its relations into facts."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        spans_key: str | None,
        clusters: str,
        pronouns: bool,
        attribute: str,
    ) -> None:
        self.name = name
        self.spans_key = spans_key
        self.clusters = clusters
        self.pronouns = pronouns
        self.attribute = attribute
        self._claim_attribute()

    def __call__(self, doc: Doc) -> Doc:
        if self.spans_key is not None and not has_arguments(doc, self.spans_key):
            raise RelvoteError(
                f"{self.name} reads doc.spans[{self.spans_key!r}], which is not set. Put the "
                "component that writes it earlier, or change 'spans_key'."
            )
        facts = merge_facts(
            doc, spans_key=self.spans_key, clusters=self.clusters, pronouns=self.pronouns
        )
        if not facts and not is_annotated(doc):
            warnings.warn(
                f"{self.name} finds no facts, because nothing has set the Doc's relations. Put it "
                "after a 'relation_voter' or a 'relation_ruler'.",
                stacklevel=1,
            )
        set_facts(doc, facts)
        return doc

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._claim_attribute()

    def _claim_attribute(self) -> None:
        if not register_facts(self.attribute):
            raise RelvoteError(
                f"Another package has registered doc._.{self.attribute}. Choose another name with "
                f"the 'attribute' setting of {self.name}."
            )
