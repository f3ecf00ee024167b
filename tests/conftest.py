import os
from pathlib import Path

import pytest
from hypothesis import settings

from .samples import blank_with_vectors, clauses, fit, initialized

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def nlp():
    return blank_with_vectors()


@pytest.fixture(scope="session")
def trained():
    """A pipeline that has learned the verbs of `samples.clauses`. Tests must not change it."""
    nlp = blank_with_vectors()
    _, examples = initialized(nlp, clauses(nlp.vocab))
    fit(nlp, examples)
    return nlp


@pytest.fixture(scope="session")
def corpora():
    if "RELVOTE_CORPORA" not in os.environ:
        pytest.skip("RELVOTE_CORPORA does not name a folder of real corpora")
    return Path(os.environ["RELVOTE_CORPORA"]) / "corpora"
