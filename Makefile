PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint benchmarks

run: .venv/.run  ## Serve the demo. Flags go in ARGS, as in: make run ARGS="--port 8080"
	$(BIN)/earmark serve $(ARGS)

test: .venv/.dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: .venv/.benchmarks  ## Every figure in the docs: make benchmarks DATA=FOLDER
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Earmark and its dependencies into .venv ..."
	$(INSTALL) .
	touch $@

.venv/.dev .venv/.benchmarks: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Earmark and its $* dependencies into .venv ..."
	$(INSTALL) ".[$*]"
	touch $@ .venv/.run
