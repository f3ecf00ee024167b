"""`spacy relvote init-config`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.util import CONFIG_SECTION_ORDER, is_package
from thinc.api import Config
from typer import Argument, Option
from wasabi import msg

from ..annotation.arguments import find_spans_key, get_arguments, has_arguments, spans_nest
from ..errors import RelvoteError
from ..io.corpus_files import read_docs
from ..io.outputs import write_files
from ..io.provenance import DEFAULT_BASE, get_stamp, load_pipeline, pipeline_name
from ..presets import DEFAULT_PRESET, PRESETS, make_config, override
from .options import BASE_HELP, Entities
lazy from ..pipeline.components import entity_components
lazy from ..training.corpus import check_parsed_by, read_gold
lazy from ..training.recognisers import own_recogniser, predicted_entities

# A spancat judges every run of tokens up to a length, which is set to cover this share of spans.
_SPANS_COVERED = 0.99


def init_config(
    output: Annotated[Path, Argument(help="The config file to write.")],
    preset: Annotated[str, Option(help=f"{', '.join(PRESETS)}.")] = DEFAULT_PRESET,
    base: Annotated[
        str | None, Option(help=f"{BASE_HELP} Default: that of --train, else {DEFAULT_BASE}.")
    ] = None,
    train: Annotated[Path | None, Option(help="Check this corpus, and name it.")] = None,
    with_ner: Annotated[bool, Option("--with-ner", help="Train a recogniser too.")] = False,
    entities: Annotated[Entities, Option(help="Those that relations learn from.")] = Entities.gold,
    force: Annotated[bool, Option("--force", help="Replace a different file.")] = False,
) -> None:
    """Write a config for `spacy train`."""
    if base is None:
        base = (train and base_of(train)) or DEFAULT_BASE
    nlp = load_pipeline(base)
    config = make_config(preset, base=base, lang=nlp.meta["lang"])
    golds = []
    if train is not None:
        config["paths"]["train"] = str(train)
        golds = list(read_gold(nlp.vocab, train))
        check_parsed_by(golds, pipeline_name(nlp), str(train))
    if with_ner:
        config = override(config, own_recogniser(config, nlp, longest_span=_nested_length(golds)))
    if entities is Entities.predicted:
        if not with_ner and not entity_components(nlp):
            raise RelvoteError(f"{base} has no recogniser to predict entities. Add --with-ner.")
        config = override(config, predicted_entities(config))
    content = _format(config).encode()
    if not force and output.exists() and output.read_bytes() != content:
        raise RelvoteError(f"{output} exists. Choose another name, or replace it with --force.")
    write_files({output: content})
    msg.good(f"Wrote {output}. Train with:")
    train = train or Path("train.spacy")
    dev = train.with_name(
        train.name.replace("train", "dev") if "train" in train.name else "dev.spacy"
    )
    print(
        f"python -m spacy train {output} --paths.train {train} --paths.dev {dev} --output training"
    )


def _nested_length(golds: list[Doc]) -> int | None:
    """How long a span a spancat must try, or None if the spans are flat and `ner` will do."""
    key = find_spans_key(golds)
    if not spans_nest(golds, key):
        return None
    spans = (span for doc in golds if has_arguments(doc, key) for span in get_arguments(doc, key))
    return int(np.quantile([*map(len, spans)], _SPANS_COVERED, method="higher"))


def _format(config: Config) -> str:
    """The config's text with each section before its subsections, and not level by level."""

    def place(section: str) -> tuple[int, list[str]]:
        path = section[1 : section.index("]")].split(".")
        return CONFIG_SECTION_ORDER.index(path[0]), path

    return "\n\n".join(sorted(config.to_str(interpolate=False).split("\n\n"), key=place)) + "\n"


def base_of(corpus: Path) -> str | None:
    for _, doc in read_docs(spacy.blank("xx").vocab, corpus):
        name = get_stamp(doc).get("base")
        if name and not name.startswith("blank:") and not is_package(name):
            raise RelvoteError(
                f"{corpus} was converted with {name}, which is not an installed package. "
                "Install it, or give its folder as --base."
            )
        return name
    return None
