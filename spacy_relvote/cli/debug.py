"""`spacy relvote debug`."""

from collections import Counter
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab
from wasabi import msg

from ..analysis.diagnosis import Corpus, diagnose
from ..corpus_files import corpus_files, parse_docs
from ..formats.parsing import parse_entries
from ..training.corpus import read_annotated
from .convert import Inputs, load_parser, read_entries
from .reports import check_outputs, print_table, write_json

_N_TYPE_PAIRS = 3


def debug(data: Path, dev: Path | None, *, base: str, output: Path | None) -> None:
    """A folder that `convert --split` made stands for its train and dev files."""
    if dev is None and all((data / name).is_file() for name in ("train.spacy", "dev.spacy")):
        data, dev = data / "train.spacy", data / "dev.spacy"
    check_outputs([data, dev], [output])
    train = Corpus.of(_read(data, base))
    held = None if dev is None else Corpus.of(_read(dev, base))
    labels, dev_labels = train.count_labels(), held.count_labels() if held else Counter[str]()
    n_empty = sum(not gold.links for gold in train.golds)
    print(f"{data}: {len(train.docs)} documents, {n_empty} of them without relations.")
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
    entries, *_ = read_entries(Inputs([path]))
    content = b"".join(parse_entries(entries, load_parser(base), 1))
    return [doc for _, doc in parse_docs(Vocab(), content, str(path))]


def _type_pairs(corpus: Corpus, label: str) -> str:
    own = [f"{h} > {t} {n}" for (name, h, t), n in corpus.counts.most_common() if name == label]
    n_more = len(own[_N_TYPE_PAIRS:])
    return ", ".join(own[:_N_TYPE_PAIRS]) + (f", {n_more} more" if n_more else "")
