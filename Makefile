PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint starter bench

demo: .venv/.product
	$(BIN)/filterd demo

# The scorer is compiled first, or each worker would do it. They spend much time waiting for Kafka.
test: .venv/.dev
	$(BIN)/filterd check "" >/dev/null
	$(BIN)/pytest --numprocesses 3 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs CORPORA_DIR, HOWNET_DIR and WORDNET_DIR: see docs/model-card.md.
starter: .venv/.product
	$(BIN)/python -m starter

# make bench NAME=accuracy: see docs/benchmarks.md.
bench: .venv/.bench
	$(BIN)/python -m benchmarks.$(NAME) $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
