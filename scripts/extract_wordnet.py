"""Rebuild the package's extract of WordNet from a database."""

import argparse
from pathlib import Path

import numpy as np

from spacy_relvote.features.wordnet import BUNDLED
from spacy_relvote.features.wordnet_database import extract


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="Debian's is /usr/share/wordnet")
    np.savez_compressed(BUNDLED, **extract(parser.parse_args().database))


if __name__ == "__main__":
    main()
