#!/usr/bin/env bash
# Installs the committed tree into new environments outside the checkout, and uses it there.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$root" clone

new_environment() {
  "${PYTHON:-python3}" -m venv "$1"
  export PATH="$work/$1/bin:$PATH"
  shift
  pip install --quiet --no-compile "$@"
}

add_pipelines() {
  for name in "$@"; do
    python clone/scripts/install_pipeline.py "$name" --copy-from "$root/.venv/bin/python"
  done
}

five_steps() {
  python -m spacy relvote convert clone/assets/demo/train.jsonl train.spacy
  python -m spacy relvote convert clone/assets/demo/dev.jsonl dev.spacy
  python -m spacy relvote init-config config.cfg
  python -m spacy train config.cfg --paths.train train.spacy --paths.dev dev.spacy --output training
  python -m spacy relvote evaluate training/model-best dev.spacy --report report.html
}

finds_a_relation() {
  python clone/scripts/show_relations.py "$1" "Mara Ionescu works for Siemens." | grep works_for
}

torch=$(grep '^torch' clone/requirements-dev.txt)
new_environment from-git "$torch" build "git+file://$work/clone"
add_pipelines en_core_web_md
five_steps
pip wheel --quiet --no-deps --wheel-dir wheels ./clone
mkdir packages
python -m spacy package training/model-best packages --name relations --build wheel

new_environment from-wheel "$torch" wheels/*.whl packages/*/dist/*.whl
finds_a_relation en_relations
python -m spacy relvote extract starter clone/assets/demo/story.txt facts.csv --facts
grep acquired facts.csv
add_pipelines en_core_web_sm en_core_web_md
finds_a_relation en_core_web_sm
five_steps
echo "The git URL, the wheel and the packaged pipeline all work."
