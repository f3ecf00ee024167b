"""Feature extraction: a `Schema` from the training data, then `Features` for any candidates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays.keys import Array, find
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError, check_range
from ..io.provenance import fingerprint, get_stamp
from ..pairs.candidates import Candidates
from ..pairs.tokens import ANNOTATIONS, Tokens
from .atoms import Atom, Atoms
from .chunks import Chunks
from .descriptions import FeatureDescriber
from .entity_atoms import EntityAtoms
from .paths import Paths, find_paths
from .schema import Schema, have_vectors
from .table import Features
from .templates import PAPER_TEMPLATES, Templates
from .token_features import TokenFeature
from .word_table import make_word_table

# Pairs are extracted this many at a time, which bounds memory however long a Doc is.
_BLOCK_SIZE = 4096


@dataclass(frozen=True)
class Extractor:
    templates: Templates
    token_features: Mapping[str, TokenFeature]
    min_count: int
    max_offset: int
    margin: int
    own_words: int
    own_width: int

    def learn(
        self, candidates: Candidates, annotations: Sequence[str], *, reads_vectors: bool
    ) -> Schema:
        """Collect the inventories of the training data."""
        tokens, first_doc = candidates.tokens, candidates.docs[0]
        token_data = {name: each.prepare() for name, each in self.token_features.items()}
        token_keys = self._read_token_features(candidates, token_data)
        fired = [keys for *_, keys in self._blocks(candidates, Chunks(tokens), token_keys)]
        vocab, table = first_doc.vocab, {}
        if self.own_words:
            used = self._frequent(tokens.words)
            table = make_word_table(vocab, used, n_words=self.own_words, width=self.own_width)
        vectors = fingerprint(vocab) if reads_vectors and not table else None
        words = np.unique(tokens.vector_keys if vectors else tokens.words)
        return Schema(
            base=get_stamp(first_doc).get("base"),
            vectors=vectors,
            vector_width=self.own_width if table else vocab.vectors_length if vectors else 0,
            annotations=[*annotations, *self._find_needs(token_keys)],
            types=sorted(set(candidates.arguments.types)),
            max_offset=self.max_offset,
            words=words,
            has_vector=find(words, table["keys"]) >= 0 if table else have_vectors(vocab, words),
            arcs=np.unique(tokens.arcs),
            indicators=self._frequent(np.concatenate(fired)),
            token_values={name: self._frequent(keys[:, 0]) for name, keys in token_keys.items()},
            token_data=token_data,
            word_table=table,
            n_ranks=int(candidates.arguments.ranks().max()) + 1,
        )

    def __call__(self, candidates: Candidates, schema: Schema) -> Iterator[Features]:
        """The features of `candidates.pairs`, in order, a block at a time."""
        if not len(candidates.pairs):
            return
        tokens, arguments = candidates.tokens, candidates.arguments
        chunks = Chunks(tokens)
        labels = find(tokens.arcs, schema.arcs)
        arcs = _arc_labels(tokens, labels, len(schema.arcs))
        token_keys = self._read_token_features(candidates, schema.token_data)
        numbers = [find(keys[:, 0], schema.token_values[name]) for name, keys in token_keys.items()]
        columns = np.array([labels, *numbers], np.int32).T + 1
        type_numbers = {name: number for number, name in enumerate(schema.types)}
        types = np.array([type_numbers[name] for name in arguments.types], np.int64)
        if schema.n_ranks > 1:
            types += len(schema.types) * np.minimum(arguments.ranks(), schema.n_ranks - 1)
        extents = np.array([arguments.starts, arguments.ends]).T
        for pairs, paths, owners, keys in self._blocks(candidates, chunks, token_keys):
            heads = arguments.heads[pairs]
            first, second = heads.T
            starts = np.maximum(
                tokens.sentence_starts[tokens.sentences[first]], first - self.margin
            )
            ends = np.minimum(
                tokens.sentence_ends[tokens.sentences[second]], second + self.margin + 1
            )
            path = paths.tokens
            in_context = (path.values >= starts[path.rows]) & (path.values < ends[path.rows])
            steps = np.array([path.values - starts[path.rows], paths.slopes]).T
            yield Features(
                tokens=tokens.index,
                words=schema.word_keys(tokens),
                chunks=chunks.tags,
                arcs=arcs,
                columns=columns,
                starts=starts,
                lengths=ends - starts,
                heads=heads - starts[:, None],
                types=types[pairs],
                extents=np.minimum(
                    np.maximum(extents[pairs] - starts[:, None, None], 0),
                    (ends - starts)[:, None, None],
                ),
                paths=path.with_values(steps).keep(in_context),
                indicators=_indicator_rows(owners, find(keys, schema.indicators), len(pairs)),
            )

    def describe(self, candidates: Candidates, schema: Schema) -> list[tuple[int, str, str]]:
        """The table row, template and meaning of each log-linear feature of a single pair."""
        token_keys = self._read_token_features(candidates, schema.token_data)
        ((_, paths, atoms),) = self._atoms(candidates, Chunks(candidates.tokens), token_keys)
        describe = FeatureDescriber(candidates, atoms, paths.tokens.values)
        return [
            (place + 1, "+".join(parts), ", ".join(describe(part, position) for part in parts))
            for parts, _, keys, applies in self._templates_for(candidates).fill(atoms, 1)
            for position, place in enumerate(find(keys, schema.indicators).tolist())
            if place >= 0 and applies[position]
        ]

    def settings(self) -> dict[str, Any]:
        """Those that weights are trained under, by their names in the config."""
        names = {f"token_features.{key}": each.name for key, each in self.token_features.items()}
        return {**names, "templates": sorted(self.templates.names), "margin": self.margin}

    def _find_needs(self, token_keys: Mapping[str, Array]) -> Iterator[str]:
        """The annotation that token features read beyond tags and parse. It must be there."""
        for key, feature in self.token_features.items():
            if feature.name in ("LEMMA", "MORPH"):
                # An attribute ruler alone gives a few words a lemma.
                if np.mean(token_keys[key] != 0) < 0.5:
                    raise RelvoteError(
                        f"The token feature '{key}' reads {feature.name}, which the training data "
                        f"lacks. Convert it with a --base that has a {ANNOTATIONS[feature.name]}, "
                        "and for lemmas add --lemmas."
                    )
                yield feature.name

    def _frequent(self, keys: Array) -> Array:
        distinct, counts = np.unique(keys, return_counts=True)
        return distinct[counts >= self.min_count]

    def _read_token_features(
        self, candidates: Candidates, data: Mapping[str, Mapping[str, Array]]
    ) -> dict[str, Array]:
        """(tokens, values) keys for each token feature."""
        found, tokens = {}, candidates.tokens
        for name, feature in self.token_features.items():
            keys = np.asarray(feature.read(candidates, data.get(name, {})))
            keys = keys.astype(np.uint64, copy=False)
            n_tokens = len(tokens.words) if feature.is_clean else tokens.source_starts[-1]
            if len(keys) != n_tokens:
                raise RelvoteError(
                    f"The token feature '{name}' gave {len(keys)} keys for {n_tokens} tokens."
                )
            keys = keys if feature.is_clean else keys[tokens.sources]
            found[name] = keys[:, None] if keys.ndim == 1 else keys
        return found

    def _blocks(
        self, candidates: Candidates, chunks: Chunks, token_keys: Mapping[str, Array]
    ) -> Iterator[tuple[Array, Paths, Array, Array]]:
        """Each block's pairs and paths, and the pair number and key of its firing features."""
        for pairs, paths, atoms in self._atoms(candidates, chunks, token_keys):
            yield pairs, paths, *self._templates_for(candidates)(atoms, len(pairs))

    def _templates_for(self, candidates: Candidates) -> Templates:
        return self.templates if candidates.bags is None else self.templates.for_facts

    def _atoms(
        self, candidates: Candidates, chunks: Chunks, token_keys: Mapping[str, Array]
    ) -> Iterator[tuple[Array, Paths, dict[str, Atom]]]:
        of_pairs, bags = (
            Atoms(candidates, chunks, token_keys, self.templates.atoms),
            candidates.bags,
        )
        of_entities = bags and EntityAtoms(candidates, bags)
        for start in range(0, len(candidates.pairs), _BLOCK_SIZE):
            pairs = candidates.pairs[rows := slice(start, start + _BLOCK_SIZE)]
            paths = find_paths(candidates.tokens, *candidates.arguments.heads[pairs.T])
            atoms = of_pairs(pairs, paths)
            if bags and of_entities:
                atoms |= of_entities(pairs, bags.take(rows))
                # The words of whole sentences between two mentions say little of them.
                for name in ("WBO", "BIGRAM"):
                    words: Any = atoms[name]
                    atoms[name] = words.keep(atoms["NSB"].take(words.rows) == 0)
            yield pairs, paths, atoms


def build_extractor(
    templates: list[str] = list(PAPER_TEMPLATES),  # noqa: B006 (spaCy copies it into configs)
    min_count: int = 2,
    max_offset: int = 50,
    margin: int = 50,
    token_features: dict[str, Any] | None = None,
    own_words: int = 0,
    own_width: int = 96,
) -> Extractor:
    """The features that all voters share.

    A log-linear feature, or a value of one of the named `token_features`, must occur `min_count`
    times in training. Distances to the heads are clipped at `max_offset`. Networks read the
    sentence up to `margin` tokens outside the heads.

    With `own_words`, the pipe keeps the base's vectors for so many common words and for those of
    the training data, cut to `own_width`. It then works with any vectors, or none.
    """
    check_range("min_count", min_count, 1)
    check_range("max_offset", max_offset, 1)
    check_range("margin", margin, 0)
    check_range("own_words", own_words, 0)
    check_range("own_width", own_width, 1)
    features = dict(sorted((token_features or {}).items()))
    for name, feature in features.items():
        if not isinstance(feature, TokenFeature) or not name.isidentifier():
            raise RelvoteError(
                f"The token feature '{name}' needs a name of letters, digits and '_', and an "
                "@misc line for a function that returns a spacy_relvote.TokenFeature."
            )
    all_templates = Templates(templates, [*features])
    return Extractor(all_templates, features, min_count, max_offset, margin, own_words, own_width)


def _arc_labels(tokens: Tokens, labels: Array, n_labels: int) -> Array:
    known = np.flatnonzero(labels >= 0)
    touches = np.zeros((len(labels), n_labels), bool)
    touches[known, labels[known]] = True
    touches[tokens.parents[known], labels[known]] = True
    return touches


def _indicator_rows(owners: Array, places: Array, n_pairs: int) -> RaggedArray:
    """Group the known features by pair, after row 0: the bias, which always fires."""
    known = places >= 0
    owners = np.concatenate([np.arange(n_pairs), owners[known]])
    rows = np.concatenate([np.zeros(n_pairs, np.int64), places[known] + 1]).astype(np.int32)
    # A block's pair numbers fit in 16 bits, which NumPy sorts in linear time.
    return RaggedArray(rows[owners.astype(np.uint16).argsort(kind="stable")], np.bincount(owners))
