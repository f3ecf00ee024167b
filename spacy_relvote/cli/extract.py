"""`spacy relvote extract`."""

import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from tqdm import tqdm

from ..errors import RelvoteError
from ..extraction.annotator import Annotator, make_batches
from ..extraction.inputs import Input, Item
from ..extraction.journal import SUFFIX, Journal, open_journal
from ..formats.writers import WRITERS, choose_format
from ..outputs import refuse_folder, replacing
from ..pipeline.components import get_voter, load_with_voter
from ..workers import map_in_order
from .reports import check_outputs, tell, use_device

Frame = dict[str, Any]


def extract(
    model: str,
    source: Input,
    output: Path,
    *,
    format: str | None = None,
    threshold: float | None = None,
    resume: bool = False,
    n_process: int = 1,
    gpu_id: int = -1,
) -> int:
    """Write the relations of each document in `source`. Returns the number of bad records."""
    format = choose_format(output, format)
    files, others = source.find_files()
    check_outputs([source.path, *files], [output])
    _check_room(output, is_folder=format == "brat")
    if gpu_id >= 0 and n_process > 1:
        raise RelvoteError("A GPU is used from one process. Leave out --n-process or --gpu-id.")
    if others := [path for path in others if path.suffix != SUFFIX]:
        _report(f"Not reading {len(others)} files of other kinds, such as {others[0]}.")
    use_device(gpu_id)
    nlp = load_with_voter(model)
    if threshold is not None:
        get_voter(nlp).set_threshold(threshold)
    items = replace(source, spans_key=get_voter(nlp).finder.spans_key).read(files)
    writer = WRITERS[format]
    work = partial(_run_batch, Annotator(nlp, writer.encode))
    totals: Counter[str] = Counter()

    with open_journal(output) as journal, tqdm(desc="Extracting", unit=" docs", leave=False) as bar:
        journal.start({"format": format, "model": _identify(nlp)}, resume=resume)

        def frames() -> Iterator[Frame]:
            yield from _skip_done(journal, items)
            for frame in map_in_order(work, make_batches(items), n_process):
                journal.append(frame)
                yield frame

        for frame in frames():
            totals.update(frame["counts"], faults=len(frame["faults"]))
            for fault in frame["faults"]:
                _report(f"Skipped {fault}")
            bar.update(frame["n_items"])
            if writer.limit and totals[writer.limit[0]] > writer.limit[1]:
                raise RelvoteError(
                    f"The format {format} holds up to {writer.limit[1]:,} {writer.limit[0]}. "
                    "Split the input, or write JSONL or Parquet."
                )
        if not totals["documents"]:
            journal.clear()
            raise RelvoteError(f"No document of {source.path} could be read. Nothing was written.")
        with replacing(output, mark="extract") as whole:
            writer.assemble((frame["encoded"] for frame in journal.batches()), whole)
    tell(f"{output}: {totals['relations']} relations in {totals['documents']} documents")
    if totals["faults"]:
        _report(f"{totals['faults']} bad records were skipped, as listed above.")
    return totals["faults"]


def _run_batch(annotator: Annotator[bytes], items: Sequence[Item]) -> Frame:
    return {**vars(annotator(items)), "n_items": len(items), "checksum": _checksum(items)}


def _skip_done(journal: Journal, items: Iterator[Item]) -> Iterator[Frame]:
    """The frames of an earlier run, each once its items have been read again and found the same."""
    for frame in journal.batches():
        if _checksum([*islice(items, frame["n_items"])]) != frame["checksum"]:
            raise RelvoteError(
                f"The input is not the one that the run in {journal.path} read. Leave out "
                "--resume to begin again."
            )
        yield frame


def _checksum(items: Sequence[Item]) -> int:
    return zlib.crc32(ascii([item.fields for item in items]).encode())


def _identify(nlp: Language) -> list[object]:
    voter = get_voter(nlp)
    settings = nlp.config.interpolate()["components"], nlp.meta["version"], voter.threshold
    return [zlib.crc32(ascii(settings).encode()), zlib.crc32(voter.to_bytes())]


def _check_room(output: Path, *, is_folder: bool) -> None:
    if not is_folder:
        refuse_folder(output)
    elif output.exists() and (output.is_file() or any(output.iterdir())):
        raise RelvoteError(f"{output} exists, and may hold corrected work. Name a new folder.")


def _report(message: str) -> None:
    tqdm.write(message, sys.stderr)
