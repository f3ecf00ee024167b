"""`spacy relvote init-config`."""

from pathlib import Path

import spacy
from spacy.util import CONFIG_SECTION_ORDER, is_package, load_model_from_config
from thinc.api import Config
from wasabi import msg

from ..errors import RelvoteError
from ..formats.files import write_files
from ..pipeline.base import check_parsed_by
from ..pipeline.corpus import read_docs, read_examples
from ..presets import make_config
from ..provenance import DEFAULT_BASE, get_stamp, load_pipeline, pipeline_name


def init_config(
    output: Path, *, preset: str, base: str | None, train: Path | None, force: bool
) -> None:
    """Write a preset's config. Given `train`, check it and name it in the config."""
    if base is None:
        base = (train and base_of(train)) or DEFAULT_BASE
    nlp = load_pipeline(base)
    config = make_config(preset, base=base, lang=nlp.meta["lang"])
    if train is not None:
        config["paths"]["train"] = str(train)
        examples = read_examples(load_model_from_config(config, vocab=nlp.vocab), path=train)
        check_parsed_by(examples, pipeline_name(nlp), str(train))
    content = _format(config).encode()
    if not force and output.exists() and output.read_bytes() != content:
        raise RelvoteError(f"{output} exists. Choose another name, or replace it with --force.")
    write_files({output: content})
    msg.good(f"Wrote {output}. Train with:")
    print(
        f"python -m spacy train {output} --paths.train {train or 'train.spacy'} "
        "--paths.dev dev.spacy --output training"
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
