"""The code and commands of the README and the docs, in one folder and in a reader's order."""

import re
import shlex
import shutil
import sys
from importlib.metadata import distribution
from importlib.util import find_spec

import pytest
import spacy
import typer

from .commands import BASE, DEMO, ROOT, run

DOCS = ROOT / "docs"
PAGES = [DOCS / "guide.md", ROOT / "README.md", *sorted({*DOCS.glob("*.md")} - {DOCS / "guide.md"})]
HAS_SPARK = find_spec("pyspark") and shutil.which("java")
COMMANDS = typer.main.get_command(spacy.cli.app)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)


def spacy_commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines())
    return [words[3:] for words in lines if words[:3] == ["python", "-m", "spacy"]]


def check_options(words):
    command = COMMANDS
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    known = {option for parameter in command.params for option in parameter.opts}
    # A dotted name overrides a setting of the config.
    assert {word for word in words if word.startswith("--") and "." not in word} <= known


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A reader's folder after the guide's commands, which the other pages build on."""
    if not all(map(spacy.util.is_package, (BASE, "en_core_web_sm"))):
        pytest.skip(f"needs {BASE} and en_core_web_sm")
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(DEMO, folder / "assets" / "demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for language, code in blocks(PAGES[0]):
            for words in spacy_commands(code) if language == "sh" else ():
                run(*words)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_work(page, folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    namespace = {}
    for language, code in blocks(page):
        assert language in ("sh", "console", "python", "text", "ini", "json", "yaml", "csv")
        for words in spacy_commands(code) if language in ("sh", "console") else ():
            check_options(words)
            if language == "sh" and page != PAGES[0]:
                run(*words)
        if language == "python" and ("pyspark" not in code or HAS_SPARK):
            capsys.readouterr()
            exec(code, namespace)
            if shown := re.search(r"(^# .*\n)+\Z", code, re.M):
                assert capsys.readouterr().out == re.sub("^# ", "", shown[0], flags=re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_reference_is_complete():
    text = "".join(page.read_text() for page in DOCS.glob("*.md"))
    names = [
        each.name.removeprefix("spacy-relvote.")
        for each in distribution("spacy-relvote").entry_points
    ]
    names += spacy.blank("en").get_factory_meta("relation_voter").default_config
    assert [name for name in names if name not in text] == []


@pytest.mark.parametrize("name", COMMANDS.commands["relvote"].commands)
def test_each_option_is_listed_under_its_command(name):
    own_pages = {"compare": "comparing.md", "grid": "experiments.md"}
    text = (DOCS / own_pages.get(name, "reference.md")).read_text()
    if name not in own_pages:
        text = re.split(r"\n#{2,3} ", text.split(f"### `{name}`")[1])[0]
    parameters = COMMANDS.commands["relvote"].commands[name].params
    options = {each for parameter in parameters for each in parameter.opts if each[:2] == "--"}
    assert options <= set(re.findall(r"--[\w-]+", text))
