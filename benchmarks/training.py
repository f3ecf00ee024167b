"""The cost of one run of `spacy train`."""

import runpy
import sys
import time
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any

from spacy_relvote import RelvoteError

from .processes import in_process, peak_memory


def measure_training(arguments: Sequence[str], *, threads: int, gpu_id: int) -> dict[str, Any]:
    """Train with a config and its overrides. Start-up and the saving of checkpoints count."""
    with TemporaryDirectory() as output:
        start = time.perf_counter()
        with in_process(_Trainer, threads=threads) as trainer:
            # An --output among the arguments comes later, and so wins.
            costs = trainer("train", ["--output", output, "--gpu-id", str(gpu_id), *arguments])
            return {"arguments": list(arguments), "seconds": time.perf_counter() - start, **costs}


class _Trainer:
    def train(self, arguments: list[str]) -> dict[str, float]:
        sys.argv = ["spacy", "train", *arguments]
        try:
            runpy.run_module("spacy", run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise RelvoteError(f"'{' '.join(sys.argv)}' failed, as shown above.") from None
        return {"cpu_seconds": time.process_time(), "peak_bytes": peak_memory()}
