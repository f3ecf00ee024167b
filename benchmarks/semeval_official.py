"""Score a pipeline on SemEval's test set with the official Perl scorer, and with ours.

python -m benchmarks.semeval_official MODEL TEST.spacy SemEval2010_task8_all_data.zip
"""

import argparse
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_relvote.io.provenance import get_stamp
from spacy_relvote.pipeline.components import get_relation_pipe
from spacy_relvote.training.corpus import read_examples

SCORER = "SemEval2010_task8_scorer-v1.2/semeval2010_task8_scorer-v1.2.pl"
LABELLED = "SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT"


def answer(doc: Doc) -> str:
    """The Doc's line in the scorer's format. In this corpus e1 always comes before e2."""
    label = "Other"
    for relation in doc._.relations:
        direction = "(e1,e2)" if relation.head.start < relation.tail.start else "(e2,e1)"
        label = relation.label + direction
    return f"{get_stamp(doc)['id']}\t{label}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("archive", type=Path)
    arguments = parser.parse_args()

    nlp = spacy.load(arguments.model)
    pipe = get_relation_pipe(nlp)
    examples = list(read_examples(nlp, path=arguments.corpus))
    answers = [answer(doc) for doc in pipe.pipe(example.predicted for example in examples)]

    release = zipfile.Path(arguments.archive, "SemEval2010_task8_all_data/")
    # The key comes straight from the release, so that the check covers the converter too.
    key = re.findall(r'(?m)^(\d+)\t".*\n(.+)', (release / LABELLED).read_text())
    with tempfile.TemporaryDirectory() as folder:
        files = {
            Path(folder, "scorer.pl"): (release / SCORER).read_text(),
            Path(folder, "answers.txt"): "".join(answers),
            Path(folder, "key.txt"): "".join(f"{id}\t{label}\n" for id, label in key),
        }
        for path, text in files.items():
            path.write_text(text)
        report = subprocess.run(["perl", *files], capture_output=True, text=True, check=True)
    print(report.stdout.strip().splitlines()[-1])
    print(f"rel_macro_f = {100 * pipe.score(examples)['rel_macro_f']:.2f}%")


if __name__ == "__main__":
    main()
