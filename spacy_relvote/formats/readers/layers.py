"""From INCEpTION's layers to spans and relations, whether they were exported as TSV or as XMI.

A project makes up its own layers and their features. Which feature is the label is settled once
for all files.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from ...errors import RelvoteError
from ..draft import Draft, DraftRelation, Mention
from ..fields import name_key
from ..record import Extent
from ..settings import Ambiguity
from ..sources import Source
from .attributes import NEGATED, describe_unused, negates
from .concepts import add_mention, join_mentions
from .inception import Copy, choose_copies

# The roles of `--fields` for the features with a relation's label and with a span's type.
LABEL, TYPE = "label", "type"

# Layers of tokens, syntax and bookkeeping, which a project has beside its own.
_BUILT_IN = re.compile(
    r"uima\..*|de\.tudarmstadt\..*\.(lexmorph|segmentation|syntax|metadata|structure)\..*"
    r"|de\.tudarmstadt\..*\.CASMetadata|org\.dkpro\.core\.api\.(xml|pdf)\..*"
)
_GRAMMAR = re.compile(r"de\.tudarmstadt\..*\.(lexmorph|syntax|Lemma)\b.*")
_IDENTIFIER = "identifier"
_LABEL_WORDS = {"value", "label", "labels", "type", "relation", "predicate", "entity", "category"}
_LABEL_WORDS |= {"kind", "class", "tag", "rel", "relationship", "link", "ner"}
_REMARK_WORDS = {"comment", "comments", "note", "notes", "remark", "certainty", "confidence"}
_REMARK_WORDS |= {"negation", "negated", "polarity", "modality", "annotator", "description"}
_NUMBERS = re.compile(r"(-?[\d.]++(E-?\d++)? ?)+")
_ADDRESS = re.compile(r"https?://\S+")
_UNFINISHED = "Some documents are not marked as finished. Their unrelated pairs may be unchecked."


@dataclass
class Annotation:
    """A span with an `extent`, or a relation whose `ends` are the keys of two spans."""

    layer: str
    key: str
    # A feature that is not set is left out. One may have several values.
    features: dict[str, list[str]] = field(default_factory=dict)
    extent: Extent = (0, 0)
    ends: tuple[str, str] | None = None


@dataclass
class Document:
    # The text, its tokens and its sentences.
    draft: Draft
    annotations: list[Annotation]
    # The span layers that the file declares relations on.
    bases: set[str] = field(default_factory=set)
    # The links of each coreference chain.
    chains: list[list[Extent]] = field(default_factory=list)


class Layers:
    """A corpus whose files `parse` reads."""

    def __init__(self, sources: Sequence[Source], parse: Callable[[Source], Document]) -> None:
        self._given = sources[0].settings.fields
        copies, self._files = choose_copies(sources), dict[str, tuple[Copy, Document]]()
        self._faults: dict[str, RelvoteError] = {}
        for source in sources:
            copy = copies.get(source.name) or Copy(
                source.path.name.removesuffix(source.path.suffix)
            )
            try:
                self._files[source.name] = copy, parse(source)
            except RelvoteError as error:
                self._faults[source.name] = error
                self._files[source.name] = copy, Document(Draft(""), [])

    def read(self, source: Source) -> Iterator[tuple[str, Draft]]:
        copy, document = self._files[source.name]
        if source.name in self._faults and not copy.loss:
            raise self._faults[source.name]
        draft = replace(document.draft, mentions=[], links=[], other_losses=[], loss=copy.loss)
        draft.entities = {}
        draft.fields, draft.warnings = {"id": copy.document}, [_UNFINISHED] * (not copy.is_finished)
        layers, unread = self._label_features, Counter[str]()
        joined = {
            key for each in document.annotations if each.layer in layers for key in each.ends or ()
        }
        for each in document.annotations:
            if each.layer in layers or each.key in joined:
                self._add(draft, each)
            elif not is_built_in(each.layer):
                unread[each.layer] += 1
        keys = {mention.parts[0]: mention.key for mention in draft.mentions}
        join_mentions(draft, ([keys.get(link, link) for link in each] for each in document.chains))
        draft.other_losses += [
            (f"{_short(layer)} {number + 1}", f"no relations join the layer {_short(layer)}")
            for layer, n in unread.items()
            for number in range(n)
        ]
        if any(map(_GRAMMAR.fullmatch, {each.layer for each in document.annotations})):
            draft.other_losses.append(("grammar", "tags, lemmas and dependencies are not read"))
        if not copy.is_finished and not draft.mentions:
            draft.loss = draft.loss or "it was opened, but has no annotation and is not finished"
        yield source.name, draft

    def _add(self, draft: Draft, annotation: Annotation) -> None:
        chosen, others = self._label_features.get(annotation.layer, []), dict(annotation.features)
        labels: list[str | None] = [value for name in chosen for value in others.pop(name, ())]
        if not chosen and annotation.layer in self._named_layers:
            labels = [_short(annotation.layer)]
        if annotation.ends:
            is_negated = any(negates(name, values[0]) for name, values in others.items())
            loss = NEGATED if is_negated else None
            for label in labels or [None]:
                draft.links.append(DraftRelation(*annotation.ends, label, loss=loss))
        else:
            mention = Mention(annotation.key, [annotation.extent], labels[0] if labels else None)
            mention.repair = "it has several types, and got the first" if labels[1:] else None
            add_mention(draft, mention, others.pop(_IDENTIFIER, ()))
        if not is_built_in(annotation.layer):
            draft.other_losses += [
                (annotation.key, describe_unused(name))
                for name, values in others.items()
                # These are the values of a feature that nobody has set.
                if values not in (["false"], ["0"], ["0.0"])
            ]

    @cached_property
    def _layers(self) -> dict[str, dict[str, list[Annotation]]]:
        """For relations and for spans, the layers that are read, with their gold annotations."""
        relations, spans = (defaultdict[str, list[Annotation]](list) for _ in range(2))
        bases = set[str]()
        for copy, document in self._files.values():
            own = [each for each in document.annotations if not is_built_in(each.layer)]
            for each in own:
                (relations if each.ends else spans)[each.layer] += [] if copy.loss else [each]
            joined = {key for each in own for key in each.ends or ()}
            bases |= document.bases | {a.layer for a in document.annotations if a.key in joined}
        return {LABEL: relations, TYPE: {n: spans[n] for n in spans if n in bases or not bases}}

    @cached_property
    def _named_layers(self) -> set[str]:
        """Where there are several layers of a kind, one without a label is named for itself."""
        return {name for layers in self._layers.values() if len(layers) > 1 for name in layers}

    @cached_property
    def _label_features(self) -> dict[str, list[str]]:
        chosen = {}
        for role, layers in self._layers.items():
            given = [name_key(name) for name in self._given.get(role, "").split("+") if name]
            names = {
                layer: [*dict.fromkeys(name for each in annotations for name in each.features)]
                for layer, annotations in layers.items()
            }
            known = sorted({name for each in names.values() for name in each})
            if known and not {*given} <= {*map(name_key, known)}:
                raise Ambiguity(
                    f"--fields has {role}={self._given[role]}, but the features with values are "
                    f"{', '.join(known)}."
                )
            for layer, annotations in layers.items():
                named = [name for name in names[layer] if name_key(name) in given]
                chosen[layer] = named or _choose(role, layer, names[layer], annotations)
        return chosen


@lru_cache
def is_built_in(layer: str) -> bool:
    return _BUILT_IN.fullmatch(layer) is not None


def _short(layer: str) -> str:
    return layer.rpartition(".")[2]


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def _choose(role: str, layer: str, names: list[str], annotations: list[Annotation]) -> list[str]:
    """The features that hold a layer's labels. There are several if no annotation has two."""

    def holds(name: str, *patterns: re.Pattern[str]) -> bool:
        """Whether the feature has a value that is no truth value, and none of the patterns."""
        values = {value for each in annotations for value in each.features.get(name, ())}
        return any(not any(p.fullmatch(v) for p in patterns) for v in values - {"true", "false"})

    # A link to a knowledge base may be a relation's label, but it is not a span's type.
    ruled_out = (_ADDRESS,) if role == TYPE else ()
    names = [name for name in names if not _words(name) & _REMARK_WORDS and holds(name, *ruled_out)]
    names = [name for name in names if role == LABEL or name != _IDENTIFIER]
    usual = [name for name in names if set() < _words(name) <= _LABEL_WORDS]
    names = [name for name in names if holds(name, _NUMBERS, *ruled_out)] or usual
    if all(len(each.features.keys() & names) <= 1 for each in annotations):
        return names
    if len(likely := [name for name in names if name in usual]) == 1:
        return likely
    choices = " or ".join(f"--fields {role}={name}" for name in names)
    raise Ambiguity(
        f"The layer {_short(layer)} has the features {' and '.join(names)}, and any could be its "
        f"{role}. Choose with {choices}."
    )
