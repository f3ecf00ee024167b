PYTHON ?= python3
BIN := .venv/bin
SPACY := $(BIN)/python -m spacy
DEMO := training/demo

.PHONY: install install-dev test lint demo

# What a user needs.
install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -e .
	$(BIN)/python scripts/install_pipeline.py en_core_web_sm --copy-from $(PYTHON)
	$(BIN)/python scripts/install_pipeline.py en_core_web_md --copy-from $(PYTHON)
	touch $@

# The same, with the extras and the tools that check the code.
install-dev: .venv/installed-dev

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@

test: install-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: install
	@echo "The starter, with no training:"
	$(BIN)/python scripts/show_facts.py assets/demo/story.txt
	@echo "Now a model of its own, trained on the demo corpus:"
	$(SPACY) relvote convert assets/demo/train.jsonl $(DEMO)/train.spacy
	$(SPACY) relvote convert assets/demo/dev.jsonl $(DEMO)/dev.spacy
	$(SPACY) relvote convert assets/demo/test.jsonl $(DEMO)/test.spacy
	$(SPACY) relvote init-config $(DEMO)/config.cfg --force
	$(SPACY) train $(DEMO)/config.cfg --output $(DEMO) \
		--paths.train $(DEMO)/train.spacy --paths.dev $(DEMO)/dev.spacy
	$(SPACY) relvote evaluate $(DEMO)/model-best $(DEMO)/test.spacy
	$(BIN)/python scripts/show_relations.py $(DEMO)/model-best
