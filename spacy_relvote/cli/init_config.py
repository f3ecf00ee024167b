"""`spacy relvote init-config`."""

from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.util import CONFIG_SECTION_ORDER, is_package
from thinc.api import Config
from wasabi import msg

from ..arguments import find_spans_key, get_arguments, has_arguments, spans_nest
from ..corpus_files import read_docs
from ..errors import RelvoteError
from ..outputs import write_files
from ..pipeline.components import entity_components
from ..presets import make_config, override
from ..provenance import DEFAULT_BASE, get_stamp, load_pipeline, pipeline_name
from ..training.base import check_parsed_by
from ..training.corpus import read_gold
from ..training.recognisers import own_recogniser, predicted_entities

# A spancat judges every run of tokens up to a length, which is set to cover this share of spans.
_SPANS_COVERED = 0.99


def init_config(
    output: Path,
    *,
    preset: str,
    base: str | None,
    train: Path | None,
    force: bool,
    with_ner: bool = False,
    gold_entities: bool = True,
) -> None:
    """Write a preset's config. Given `train`, check it and name it in the config."""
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
    if not gold_entities:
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
