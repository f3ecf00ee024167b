"""The hardware and the versions that a run's figures hold for."""

import os
import platform
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

_PACKAGES = ("spacy-relvote", "spacy", "thinc", "torch", "numpy", "transformers")


def describe_machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "")
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": os.cpu_count(),
        "versions": versions,
    }
