# `make test PYTHON=python3.15` chooses the interpreter. By default, one is found on the PATH.
BIN := .venv/bin

.PHONY: demo test lint app docs check-python

demo: .venv/.core
	$(BIN)/omicsieve demo --out demo-result --overwrite

app: .venv/.app
	$(BIN)/omicsieve app

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The site is built afresh, and any warning is an error.
docs: .venv/.docs
	rm -rf site docs/generated
	$(BIN)/sphinx-build --quiet --fail-on-warning docs site
	@echo "Open site/index.html"

EXTRAS_core :=
EXTRAS_app := [app]
EXTRAS_docs := [docs]
EXTRAS_dev := [all,dev]

.venv/.core .venv/.app .venv/.docs .venv/.dev: .venv/.%: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".$(EXTRAS_$*)"
	touch $@

.venv/pyvenv.cfg: check-python
	@sh scripts/make_venv.sh "$(PYTHON)"
