"""python -m starter corpus | export | score | encoder"""

import json
from dataclasses import replace
from itertools import combinations_with_replacement, product
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
from typer import Option, Typer

from spacy_relvote.decoding.decoder import Decoder
from spacy_relvote.io.outputs import write_files
from spacy_relvote.pipeline.relation_voter import starter, storage

from . import corpus, encoder, knowledgenet, score
from .facts import LABELS

# Chosen on the dev part of folds 1 to 3.
THRESHOLD = 0.5
THRESHOLDS = {
    **dict.fromkeys(("born_in", "educated_at", "founded_by", "nationality"), 0.4),
    **dict.fromkeys(("child_of", "founded_on", "headquartered_in", "subsidiary_of"), 0.6),
}
CASCADE_THRESHOLD = 0.15
# In the training texts, the commonest confusion that `LABELS` lacks is a place taken for NORP.
PLACES = ("born_in", "headquartered_in", "lives_in", "located_in")

app = Typer(add_completion=False)
app.command("corpus")(corpus.build)
app.command("encoder")(encoder.pretrain)


@app.command()
def export(model: Path, folder: Path = starter.FOLDER) -> None:
    """Put a trained pipe into the package, with its weights at half precision."""
    files = storage.read_folder(model / "relation_voter")
    learned, decoder, weights = storage.parse(files, str(model), Decoder("mean"))
    assert learned is not None
    ends = LABELS.values()
    possible = {tuple(sorted(pair)) for heads, tails in ends for pair in product(heads, tails)}
    unrelated = {*combinations_with_replacement(learned.schema.types, 2)} - possible
    scope = learned.scope._replace(unrelated=learned.scope.unrelated | unrelated, verbatim=False)
    decoder = replace(
        decoder,
        thresholds={label: THRESHOLDS.get(label, THRESHOLD) for label in LABELS},
        cascade_threshold=CASCADE_THRESHOLD,
        argument_types={label: frozenset(product(*types)) for label, types in LABELS.items()},
        confused_types={label: frozenset(product(LABELS[label][0], ["NORP"])) for label in PLACES},
    )
    weights = {name: each.astype(np.float16) for name, each in weights.items()}
    files = storage.dump(replace(learned, scope=scope), decoder, weights)
    write_files({folder / name: content for name, content in files.items()})


@app.command("score")
def score_command(
    knowledgenet_zip: Path,
    output: Path,
    conll04: Annotated[Path | None, Option(help="CoNLL04's test file.")] = None,
    dev: Annotated[
        bool, Option(help="Score the dev part of folds 1 to 3, and not fold 4.")
    ] = False,
) -> None:
    """Score the package's weights behind each host."""
    passages = knowledgenet.read(knowledgenet_zip, {"1", "2", "3"} if dev else {"4"})
    sets = {"knowledgenet": ([p for p in passages if not dev or corpus.is_dev(p)], None)}
    if conll04 is not None:
        sets["conll04"] = score.read_conll04(conll04), score.CONLL04_LABELS
    results = {}
    for host in corpus.HOSTS:
        nlp = spacy.load(host)
        nlp.add_pipe("relation_voter")
        for name, (each, renamed) in sets.items():
            rows = score.summarise(score.count(each, corpus.parse(nlp, each), renamed))
            results[f"{name} {host}"] = rows
            print(f"\n{name}, {host}")
            for label, row in rows.items():
                print(f"{label:18}", *(f"{key} {100 * row[key]:5.1f}" for key in "prf"))
    write_files({output: json.dumps(results, indent=2).encode()})


app()
