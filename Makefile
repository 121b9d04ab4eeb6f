# `make lab` opens the course and `make test` tests it. Both create .venv first if they must.
PYTHON ?= python3
BIN := .venv/bin
# Jupyter refuses to start as root, which in a container is the only user.
AS_ROOT := $(if $(filter 0,$(shell id -u)),--allow-root)

.PHONY: lab test lint notebooks site benchmarks

lab: .venv/course-installed
	$(BIN)/jupyter lab --notebook-dir=notebooks $(AS_ROOT) \
		--LabApp.default_url=/lab/tree/00_start_here.ipynb

test: .venv/dev-installed
	$(BIN)/pytest -n auto --maxprocesses=4

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: .venv/course-installed
	$(BIN)/python -m tools.refresh_notebooks

site: .venv/dev-installed
	$(BIN)/python -m tools.build_site

benchmarks: .venv/dev-installed
	$(BIN)/pip install --quiet --editable '.[peers]'
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "The course needs Python 3.11 or newer. Name one: make lab PYTHON=python3.13"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/course-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[dev]'
	touch .venv/course-installed $@
