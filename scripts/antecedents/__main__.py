"""Train the network that resolves pronouns, or score `fact_merger`'s resolutions on GUM.

    python -m scripts.antecedents train gum gap-development.tsv assets/knowledgenet.zip
    python -m scripts.antecedents score gum --recogniser en_core_web_sm

`gum` is a clone of GUM's repository. No tag, parse or chain of a corpus is an input.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from typer import Option, Typer

from spacy_relvote import group_mentions
from spacy_relvote.facts.antecedents import WEIGHTS, find_choices
from spacy_relvote.facts.cues import read_cues
from spacy_relvote.facts.discourse import PRONOUN_CLASSES, Discourse
from spacy_relvote.facts.grouping import read_mentions
from spacy_relvote.facts.matching import join_names

from .corpora import Marked, Text, read_gap, read_gum, read_knowledgenet

# Rows of cues, and which of them are right.
type Case = tuple[list[list[float]], list[bool]]

_KEY = "mentions"
_UNTYPED = "MENTION"
_WIDTH, _NETWORKS, _EPOCHS, _BATCH = 24, 4, 25, 128

app = Typer(add_completion=False)


@app.command()
def train(gum: Path, gap: Path, knowledgenet: Path, recogniser: str = "en_core_web_md") -> None:
    """Write the weights, from GUM train, GAP development and KnowledgeNet's folds 1 to 3."""
    nlp = load_recogniser(recogniser)
    whole = [*read_gum(gum, "train")]
    texts = [*whole, *read_gap(gap), *read_knowledgenet(knowledgenet, "123")]
    cases = [*find_cases(nlp, texts), *find_cases(load_recogniser(None), whole)]
    np.savez_compressed(WEIGHTS, **fit(cases))
    print(f"Trained on {len(cases):,} choices.")


@app.command()
def score(
    gum: Path,
    split: Annotated[list[str], Option()] = ["dev", "test"],  # noqa: B006
    genre: Annotated[list[str], Option()] = ["news", "bio"],  # noqa: B006
    recogniser: Annotated[str | None, Option(help="Without one, GUM's own names.")] = None,
    typed: Annotated[
        bool, Option(help="Only people, bodies and places, with their types.")
    ] = False,
) -> None:
    """Count the pronouns and descriptions of GUM that are resolved, and resolved rightly."""
    texts = [each for each in read_gum(gum, *split) if each.genre in genre]
    counts = count_resolved(load_recogniser(recogniser), texts, typed)
    for sort in ("pronouns", "he, she", "it", "they", "descriptions"):
        total, named, resolved, right = (counts[sort, each] for each in range(4))
        print(
            f"{sort:13}{total:5} in all, {named:4} of a named entity, {resolved:4} resolved "
            f"({resolved / max(total, 1):.1%}), {right:4} right ({right / max(resolved, 1):.1%})"
        )


def load_recogniser(name: str | None) -> Language:
    nlp = spacy.load(name, enable=["ner"]) if name else spacy.blank("en")
    nlp.add_pipe("relvote_sentencizer", first=True)
    return nlp


def count_resolved(nlp: Language, texts: list[Text], typed: bool) -> Counter[tuple[str, int]]:
    counts: Counter[tuple[str, int]] = Counter()
    for text, doc in zip(texts, nlp.pipe(each.text for each in texts), strict=True):
        anaphors = add_mentions(doc, text, typed)
        names = {
            span: [each for each in entity.mentions if each not in anaphors]
            for entity in group_mentions(doc, spans_key=_KEY)
            for span in entity.mentions
        }
        named = {name.entity for name in text.names}
        for span, marked in anaphors.items():
            agreement = PRONOUN_CLASSES.get(span.text.lower())
            sort = {"thing": "it", "plural": "they"}.get(agreement, "he, she")
            found = names.get(span, [])
            outcome = True, marked.entity in named, bool(found), is_right(found, marked, text)
            for each in ("pronouns", sort) if agreement else ("descriptions",):
                counts.update((each, number) for number, holds in enumerate(outcome) if holds)
    return counts


def add_mentions(doc: Doc, text: Text, typed: bool) -> dict[Span, Marked]:
    """Put the names and the anaphors into a span group, and return the anaphors."""

    def find(marked: Marked, label: str) -> Span:
        return doc.char_span(marked.start, marked.end, label, alignment_mode="expand")

    anaphors = {
        find(each, each.label if typed else _UNTYPED): each
        for each in text.anaphors
        if each.label or not typed
    }
    has_recogniser = doc.has_annotation("ENT_IOB")
    given = [] if has_recogniser and text.is_whole else [find(n, n.label) for n in text.names]
    names = filter_spans([*given, *doc.ents])
    ends = {name.end for name in names}
    anaphors = {span: marked for span, marked in anaphors.items() if span.end not in ends}
    doc.spans[_KEY] = [*names, *anaphors]
    return anaphors


def is_right(names: Iterable[Span], anaphor: Marked, text: Text) -> bool:
    """Whether the anaphor's entity is the commonest one among the names."""
    votes: Counter[str | None] = Counter()
    for name in names:
        inside = [h for h in text.heads if h.start < name.end_char and name.start_char < h.end]
        is_own = any(head.entity == anaphor.entity for head in inside[:1] + inside[-1:])
        exact = [n for n in text.names if (n.start, n.end) == (name.start_char, name.end_char)]
        if exact:
            votes[exact[0].entity] += 1
        elif inside:
            votes[anaphor.entity if is_own else inside[0].entity] += 1
    return 0 < votes[anaphor.entity] == max(votes.values())


def find_cases(nlp: Language, texts: list[Text]) -> Iterator[Case]:
    """Each anaphor once with its type, and once without."""
    for text, doc in zip(texts, nlp.pipe(each.text for each in texts), strict=True):
        for typed in (False, True):
            anaphors = add_mentions(doc, text, typed)
            mentions = read_mentions(doc, doc.spans[_KEY])
            names = [mention for mention in mentions if mention.is_name]
            join_names(doc, names)
            discourse = Discourse(doc)
            for anaphor, candidates in find_choices(discourse, mentions):
                if marked := anaphors.get(anaphor.mention.span):
                    groups = (
                        [m.span for m in names if m.root() is c.first.root()] for c in candidates
                    )
                    rights = [is_right(group, marked, text) for group in groups]
                    yield read_cues(discourse, anaphor, candidates), [*rights, not any(rights)]


def fit(cases: list[Case]) -> dict[str, np.ndarray]:
    """Several small networks, saved as one wide network that gives the mean of their scores."""
    torch.manual_seed(0)
    pad = torch.nn.utils.rnn.pad_sequence
    cues = pad([torch.tensor(rows, dtype=torch.float32) for rows, _ in cases], batch_first=True)
    rights = pad([torch.tensor(each) for _, each in cases], batch_first=True)
    is_real = pad([torch.ones(len(each), dtype=torch.bool) for _, each in cases], batch_first=True)
    layers = []
    for _ in range(_NETWORKS):
        hidden, output = torch.nn.Linear(cues.shape[-1], _WIDTH), torch.nn.Linear(_WIDTH, 1, False)
        network = torch.nn.Sequential(hidden, torch.nn.ReLU(), torch.nn.Dropout(0.2), output)
        optimizer = torch.optim.Adam(network.parameters(), 3e-3, weight_decay=1e-3)
        for _ in range(_EPOCHS):
            for batch in torch.randperm(len(cases)).split(_BATCH):
                scores = network(cues[batch])[..., 0].masked_fill(~is_real[batch], -1e9)
                right = scores.masked_fill(~rights[batch], -1e9)
                optimizer.zero_grad()
                (scores.logsumexp(1) - right.logsumexp(1)).mean().backward()
                optimizer.step()
        layers.append((hidden.weight, hidden.bias, output.weight[0] / _NETWORKS))
    joined = (torch.cat(each).detach().numpy() for each in zip(*layers, strict=True))
    return dict(zip(("hidden", "bias", "output"), joined, strict=True))


if __name__ == "__main__":
    app()
