PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: book pdf test test-site check bench clean

# Sphinx would leave the pages and downloads of earlier builds, to be published.
book: .venv/.book
	rm -rf _build/html
	jupyter-book build book --all --warningiserror --keep-going

pdf: .venv/.book
	jupyter-book build book --builder latex --all --warningiserror --keep-going
	$(MAKE) --directory _build/latex LATEXMKOPTS="-silent -halt-on-error -Werror"
	@echo "The PDF is _build/latex/book.pdf"

test: .venv/.dev
	OMP_NUM_THREADS=1 pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-site: .venv/.dev book
	pytest tests/site --numprocesses auto --maxprocesses 4 --dist loadgroup

check: .venv/.dev
	ruff check .
	ruff format --check .
	mypy
	lint-imports

bench: .venv/.dev
	python -m benchmarks $(ARGS)

clean:
	rm -rf _build

.venv/bin/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra of pyproject.toml.
.venv/.%: pyproject.toml constraints.txt | .venv/bin/python
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[$*]"
	touch $@
