"""Running spaCy's commands in the test's own process."""

from pathlib import Path

import spacy
from typer.testing import CliRunner

import spacy_relvote.cli  # noqa: F401 (adds the commands to spaCy's app)

BASE = "en_core_web_md"
ROOT = Path(__file__).parents[1]
DEMO = ROOT / "assets" / "demo"


def run(*arguments):
    result = CliRunner().invoke(spacy.cli.app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def fail(*arguments):
    """The output of a command that must fail. An error that would be a traceback is raised."""
    result = CliRunner().invoke(spacy.cli.app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 1
    return " ".join(result.output.replace("│", "").split())


def train_command(folder, *options, config="config.cfg", train="train.spacy", dev="dev.spacy"):
    paths = ["--paths.train", folder / train, "--paths.dev", folder / dev]
    return ["train", folder / config, *paths, *options]
