"""`spacy relvote debug`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from spacy.tokens import Doc
from spacy.vocab import Vocab
from typer import Argument, Option
from wasabi import msg

from ..errors import RelvoteError
from ..io.corpus_files import corpus_files, parse_docs
from ..io.provenance import DEFAULT_BASE
from .convert import ReadOptions, read_entries
from .reports import check_outputs, print_table, write_json
lazy from ..analysis.diagnosis import Corpus, diagnose
lazy from ..formats.parsing import parse_entries
lazy from ..pipeline.components import load_parser
lazy from ..training.corpus import read_annotated

_N_TYPE_PAIRS = 3


def debug(
    data: Annotated[Path, Argument(help="A .spacy corpus, an export, or a --split folder.")],
    dev_data: Annotated[Path | None, Argument(help="The dev corpus, to compare with.")] = None,
    dev: Annotated[Path | None, Option(help="The same as DEV_DATA.")] = None,
    base: Annotated[str, Option(help="The pipeline that parses an export.")] = DEFAULT_BASE,
    output: Annotated[Path | None, Option(help="Write the findings to this JSON file.")] = None,
) -> None:
    """Check a corpus before training: labels, reach, duplicates and overlap with dev."""
    dev = dev or dev_data
    # A folder that `convert --split` made stands for its train and dev files.
    if dev is None and all((data / name).is_file() for name in ("train.spacy", "dev.spacy")):
        data, dev = data / "train.spacy", data / "dev.spacy"
    check_outputs([data, dev], [output])
    train = Corpus.of(_read(data, base))
    held = None if dev is None else Corpus.of(_read(dev, base))
    labels, dev_labels = train.count_labels(), held.count_labels() if held else Counter[str]()
    n_empty = sum(not gold.links for gold in train.golds)
    print(f"{data}: {len(train.docs)} documents, {n_empty} of them without {train.noun}.")
    print_table(
        ("Label", "Count", "In dev", "Types, head to tail"),
        [
            (label, count, dev_labels[label] if held else "", _type_pairs(train, label))
            for label, count in (labels | Counter(dict.fromkeys(dev_labels, 0))).most_common()
        ],
        aligns="lrrl",
    )
    findings = [*diagnose(train, held)]
    for each in findings:
        (msg.warn if each.advice else msg.good)(each.statement, each.advice or "")
    summary = {
        "labels": dict(labels),
        "type_pairs": [[*key, count] for key, count in train.counts.most_common()],
        "findings": [each._asdict() for each in findings],
    }
    write_json(output, summary)


def _read(path: Path, base: str) -> list[Doc]:
    """A converted corpus as it is, and an export as `convert` would make it."""
    if path.suffix == ".spacy" or (path.is_dir() and corpus_files(path)):
        return [*read_annotated(Vocab(), path)]
    try:
        entries = [*read_entries(ReadOptions([path]))[0]]
    except RelvoteError as error:
        if "--" not in str(error):
            raise
        advice = "Give such an option to 'convert', and run 'debug' on its output."
        raise RelvoteError(f"{error} {advice}") from error
    content = b"".join(parse_entries(entries, load_parser(base), 1))
    return [doc for _, doc in parse_docs(Vocab(), content, str(path))]


def _type_pairs(corpus: Corpus, label: str) -> str:
    own = [f"{h} > {t} {n}" for (name, h, t), n in corpus.counts.most_common() if name == label]
    n_more = len(own[_N_TYPE_PAIRS:])
    return ", ".join(own[:_N_TYPE_PAIRS]) + (f", {n_more} more" if n_more else "")
