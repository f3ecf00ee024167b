"""One small reader for each format. Each yields drafts, which `validate_draft` checks.

A JSON reader has `recognises(item)` and `read(item, settings)`, for one object of the file. A file
reader has `recognises(source)` and `read(source)`, which also gives each draft's place. `HINT` says
how to export with relations, and `ROLES`, if there are any, are those that `--fields` may name.

A reader that takes evidence from other files has its `read` on a class, `Corpus(sources)`.
`CONFIGS` names the tool's own files that it consults. One that sets `HAS_COPIES` reads a tool
that exports a text once for each annotator.
"""

from typing import Any

from . import (
    ace,
    bigbio,
    bioc,
    brat,
    conllu,
    docbin,
    doccano,
    docred,
    dygie,
    jsonl,
    labelstudio,
    prodigy,
    pubtator,
    semeval,
    table,
    ubiai,
    webanno,
    xmi,
)
from .table.known import opennre, spert, tacred


def _by_name(*readers: Any) -> dict[str, Any]:
    return {reader.__name__.rpartition(".")[2]: reader for reader in readers}


# In the order in which they are tried.
FILE_READERS = _by_name(docbin, brat, pubtator, bioc, webanno, xmi, conllu, semeval)
JSON_READERS = _by_name(
    jsonl, bigbio, labelstudio, doccano, prodigy, ubiai, spert, dygie, docred, tacred, opennre
)
READERS = {**_by_name(ace, table), **FILE_READERS, **JSON_READERS}
FORMATS = tuple(sorted(READERS))
