"""`spacy relvote init-config`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import spacy
from spacy.util import CONFIG_SECTION_ORDER, is_package
from thinc.api import Config
from typer import Argument, Option
from wasabi import msg

from ..errors import RelvoteError
from ..io.corpus_files import read_docs
from ..io.outputs import write_files
from ..io.provenance import DEFAULT_BASE, get_stamp, load_pipeline, pipeline_name
from ..presets import DEFAULT_PRESET, PRESETS, make_config, override
from ..presets.end_to_end import with_entity_tagger
from .options import BASE_HELP, Entities
lazy from ..pipeline.components import entity_components
lazy from ..training.corpus import check_parsed_by, read_gold

# Training checks them all, so a large corpus need not be read twice.
_CHECKED_DOCS = 5000


def init_config(
    output: Annotated[Path, Argument(help="The config file to write.")],
    preset: Annotated[str, Option(help=f"{', '.join(PRESETS)}.")] = DEFAULT_PRESET,
    base: Annotated[
        str | None, Option(help=f"{BASE_HELP} Default: that of --train, else {DEFAULT_BASE}.")
    ] = None,
    train: Annotated[Path | None, Option(help="Check this corpus, and name it.")] = None,
    with_ner: Annotated[bool, Option("--with-ner", help="Train an entity tagger too.")] = False,
    entities: Annotated[Entities, Option(help="Those that relations learn from.")] = Entities.gold,
    force: Annotated[bool, Option("--force", help="Replace a different file.")] = False,
) -> None:
    """Write a config for `spacy train`."""
    if base is None:
        base = (train and base_of(train)) or DEFAULT_BASE
    nlp = load_pipeline(base)
    config = make_config(preset, base=base, lang=nlp.meta["lang"])
    if train is not None:
        config["paths"]["train"] = str(train)
        docs = islice(read_gold(nlp.vocab, train), _CHECKED_DOCS)
        check_parsed_by(docs, pipeline_name(nlp), str(train))
    if with_ner:
        config = override(config, with_entity_tagger(config, preset))
    if entities is Entities.predicted and with_ner:
        config = override(config, {"components.entity_tagger.mistakes": 1.0})
    elif entities is Entities.predicted:
        if not entity_components(nlp):
            raise RelvoteError(f"{base} has no recogniser to predict entities. Add --with-ner.")
        reader = {"entities": "predicted", "base": "${paths.base}"}
        settings = {f"corpora.{n}.{key}": reader[key] for n in ("train", "dev") for key in reader}
        config = override(config, settings)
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
