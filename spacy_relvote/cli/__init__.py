"""The `spacy relvote` commands.

Every `spacy` command imports them, so each imports its work lazily.
"""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import spacy.cli
import wasabi.util
from typer import Exit, Typer

from ..errors import RelvoteError
from . import compare, convert, debug, evaluate, extract, grid, init_config, teach

app = Typer(help="Relation extraction with spacy-relvote.", no_args_is_help=True)
spacy.cli.app.add_typer(app, name="relvote")


@app.callback()
def _escape_unprintable() -> None:
    """Labels and paths may have characters that the terminal's encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
        # With any other encoding, wasabi prints "?" for them, and fails on "é".
        wasabi.util.ENCODING = "utf-8"


@contextmanager
def _one_message() -> Iterator[None]:
    """Report bad input and file errors on one line, which can be searched and copied."""
    try:
        yield
    except (RelvoteError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename2 or error.filename}: {error.strerror}."
        print(f"Error: {message}", file=sys.stderr)
        raise Exit(1) from error


for _command in (
    convert.convert,
    debug.debug,
    init_config.init_config,
    evaluate.evaluate,
    extract.extract,
    teach.teach,
    compare.compare,
    grid.grid,
):
    app.command()(_one_message()(_command))
