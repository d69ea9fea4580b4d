PYTHON ?= python3
BIN := .venv/bin
# One process more than two cores have, since the browser and fault tests often wait.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadfile
# These would take `make test` past a quarter of an hour on a new machine.
LONG_TESTS := tests/faults tests/interleaving tests/deploy tests/browser/test_demo.py

.PHONY: demo install test test-more test-programs check messages lock

demo: install
	$(BIN)/groupgrade demo

install: .venv/installed
	@deploy/install-system-package redis
	@$(BIN)/python -c 'from lti_tool.cli.startup import *; fetch_models(read_settings())'

test: install test-programs check
	$(PYTEST) $(addprefix --ignore ,$(LONG_TESTS))

# What CI runs after `make test`.
test-more: install test-programs .venv/installed-stanza
	$(BIN)/pytest -m stanza
	$(PYTEST) $(LONG_TESTS)
	TEST_DATABASE=postgresql $(PYTEST)

test-programs:
	@for program in chromium postgresql caddy; do deploy/install-system-package $$program || exit; done

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@deploy/install-system-package php
	find deploy tests -name '*.php' -print0 | xargs -0 -n 1 php -l

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "groupgrade needs Python 3.11 or later.")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || deploy/install-system-package venv
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	@$(BIN)/python -m compileall -q lti_tool nlp workers
	@touch $@

.venv/installed-dev: .venv/installed
	@deploy/install-system-package compiler $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,fasttext]'
	@touch $@

.venv/installed-stanza: .venv/installed-dev
	$(BIN)/pip install --quiet --constraint constraints.txt torch==2.13.0 --editable '.[stanza]'
	@touch $@

# Brings the Italian catalogue in step with the source. New messages are left to be filled in.
messages: .venv/installed
	$(BIN)/pybabel -q extract -F pyproject.toml --project groupgrade --no-location --sort-output -o .venv/messages.pot lti_tool workers
	$(BIN)/pybabel -q update -l it --no-wrap --no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date \
		-i .venv/messages.pot -o lti_tool/translations/it.po

# Pins every dependency after a change to pyproject.toml. Needs uv.
lock:
	uv pip compile pyproject.toml --extra dev --extra fasttext --universal --python-version 3.11 --no-header --no-annotate --quiet -o constraints.txt
