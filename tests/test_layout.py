"""Imports go one way: up the table in docs/architecture.md."""

import ast
import re

from .commands import ROOT


def test_imports_point_only_up_the_list():
    page = (ROOT / "docs" / "architecture.md").read_text()
    cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    order = [name for cell in cells for name in re.findall(r"`(\w+)`", cell)]
    package = ROOT / "spacy_relvote"
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        parts = path.relative_to(package).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts) and node.module:
                assert order.index(node.module.split(".")[0]) < order.index(parts[0]), path
