"""Install one of spaCy's trained pipelines into the running Python's environment.

Takes the first of: a copy that is already installed, conda-forge's package, `spacy download`.
"""

import argparse
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path


def copy_package(name: str, folder: Path) -> bool:
    """A pipeline is pure data, so it can be copied with its metadata from any environment."""
    metadata = next(folder.glob(f"{name}-*.dist-info"), None)
    if metadata is None:
        return False
    for source in (folder / name, metadata):
        shutil.copytree(
            source, Path(sysconfig.get_path("purelib"), source.name), dirs_exist_ok=True
        )
    return True


def from_other_python(name: str, python: str) -> bool:
    code = f"import importlib.metadata as m; print(m.distribution({name!r}).locate_file(''))"
    result = subprocess.run([python, "-c", code], capture_output=True, text=True)
    return result.returncode == 0 and copy_package(name, Path(result.stdout.strip()))


def from_conda_forge(name: str) -> bool:
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        return False
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder, "env")
        options = ["--yes", "--no-deps", "--override-channels", "-c", "conda-forge", "-p", prefix]
        if subprocess.run([conda, "create", *options, f"spacy-model-{name}"]).returncode:
            return False
        return any(copy_package(name, path.parent) for path in prefix.rglob(f"{name}-*.dist-info"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="for example en_core_web_lg")
    parser.add_argument("--copy-from", metavar="PYTHON", help="another Python that may have it")
    arguments = parser.parse_args()
    name, other = arguments.name, arguments.copy_from
    if not (
        find_spec(name) or (other and from_other_python(name, other)) or from_conda_forge(name)
    ):
        sys.exit(subprocess.run([sys.executable, "-m", "spacy", "download", name]).returncode)


if __name__ == "__main__":
    main()
