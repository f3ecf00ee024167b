"""The steps of the `starter` workflow in project.yml."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from spacy.language import Language
from spacy.scorer import PRFScore
from typer import Option, Typer

from spacy_relvote.extraction.loading import load_for_extraction
from spacy_relvote.io.outputs import write_files

from . import bias, corpus, encoder, export, knowledgenet, labelled, score, tuning

app = Typer(add_completion=False)
app.command("corpus")(corpus.build_for_pipeline)
app.command("host-corpus")(corpus.build_for_hosts)
app.command("tuning")(tuning.prepare)
app.command("export")(export.export_pipeline)
app.command("host-export")(export.export_for_hosts)
app.command("bias")(bias.compare_names)
app.command("encoder")(encoder.pretrain)


@app.command("score")
def score_command(
    texts: Path,
    knowledgenet_zip: Path,
    output: Path,
    model: Annotated[str, Option(help="A pipeline, or a host such as en_core_web_sm.")] = "starter",
    conll04: Annotated[Path | None, Option(help="CoNLL04's test file.")] = None,
    dev: Annotated[bool, Option(help="Score the dev sets, and not the test sets.")] = False,
) -> None:
    """Score a pipeline from raw text."""
    nlp = load_for_extraction(model, facts=True)
    articles = [*labelled.read_news(texts, "dev" if dev else "test")]
    counts = {"news": score.count_facts(articles, nlp.pipe(each.text for each in articles))}
    sentences = [*filter(corpus.is_dev, labelled.read_sentences(texts))]
    counts["sentences"] = _count(nlp, sentences, {})
    passages = knowledgenet.read(knowledgenet_zip, {"1", "2", "3"} if dev else {"4"})
    passages = [each for each in passages if not dev or corpus.is_dev(each)]
    counts["knowledgenet"] = _count(nlp, passages, score.KNOWLEDGENET_LABELS)
    if conll04 is not None:
        counts["conll04"] = _count(nlp, score.read_conll04(conll04), score.CONLL04_LABELS)
    results = {name: score.summarise(each) for name, each in counts.items()}
    for name, rows in results.items():
        print(f"\n{name}")
        for label, row in rows.items():
            figures = (f"{key} {100 * row[key]:5.1f}" for key in "prf")
            print(f"{label:18}", *figures, f"of {row['facts']}" if "facts" in row else "")
    write_files({output: json.dumps(results, indent=2).encode()})


def _count(nlp: Language, passages: list, renamed: Mapping[str, str]) -> dict[str, PRFScore]:
    return score.count_relations(passages, corpus.parse(nlp, passages), renamed)


app()
