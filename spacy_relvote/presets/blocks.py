"""Shorthand for the config blocks of this package's registered functions."""

from typing import Any

Block = dict[str, Any]


def layer(name: str, /, **settings: object) -> Block:
    return {"@architectures": f"spacy-relvote.{name}.v1", **settings}


def misc(name: str, /, **settings: object) -> Block:
    return {"@misc": f"spacy-relvote.{name}.v1", **settings}
