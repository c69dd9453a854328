PYTHON ?= python3
PORT ?= 8080
WORK ?= .local/scale
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: help setup demo airflow test lint bench scale constraints

help:
	@echo "make demo         run the DAG once on a generated board"
	@echo "make airflow      start a local Airflow with the DAG ready (PORT=$(PORT))"
	@echo "make test         run the tests"
	@echo "make lint         run ruff and mypy"
	@echo "make bench        time each stage beside its peer"
	@echo "make scale        run nights of up to 20 million jobs (WORK=$(WORK))"
	@echo "make constraints  bring the pins in line with pyproject.toml"

setup: $(INSTALLED)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "jobrec needs Python 3.11 or later: set PYTHON.")'
	$(PYTHON) -m venv .venv

# pip fetches torch, so that a CPU build in pip's own settings is taken. uv is much quicker for the rest.
$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps -c constraints.txt torch uv
	$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(BIN)/python \
		-c constraints.txt -e ".[airflow,dev]"
	@touch $@

demo: setup
	@$(BIN)/jobrec demo

airflow: setup
	@$(BIN)/jobrec airflow --port $(PORT)

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m benchmarks.topk
	$(BIN)/python -m benchmarks.jme
	$(BIN)/python -m benchmarks.text
	$(BIN)/python -m benchmarks.validation
	$(BIN)/python -m benchmarks.serving recommend

scale: setup
	$(BIN)/python -m benchmarks.scale --work $(WORK)
	$(BIN)/python -m benchmarks.stream --work $(WORK)

# Pins that still fit are kept. UPGRADE=--upgrade moves them all.
constraints:
	$(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make constraints" $(UPGRADE) pyproject.toml --output-file constraints.txt
