"""The `fact_merger` component."""

from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.facts import register_facts, set_facts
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
        if not register_facts(attribute):
            raise RelvoteError(
                f"Another package has registered doc._.{attribute}. Give {name} another name "
                "for it, with the setting 'attribute'."
            )
        self.name = name
        self.spans_key = spans_key
        self.clusters = clusters
        self.pronouns = pronouns
        self.attribute = attribute

    def __call__(self, doc: Doc) -> Doc:
        facts = merge_facts(
            doc, spans_key=self.spans_key, clusters=self.clusters, pronouns=self.pronouns
        )
        set_facts(doc, facts)
        return doc
