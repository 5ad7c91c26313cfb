PYTHON ?= python3.11
BIN := .venv/bin

# PyPI's torch for x86-64 Linux brings gigabytes of CUDA. To avoid that, set TORCH_INDEX to PyTorch's CPU index.
TORCH := torch==2.13.0
TORCH_INDEX ?=

.PHONY: setup demo test lint
.DELETE_ON_ERROR:

setup: .venv/installed
	@sh tools/system_libraries.sh

$(BIN)/python:
	@command -v $(PYTHON) >/dev/null || { echo "bpy 4.5 needs Python 3.11: make PYTHON=/path/to/python3.11"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(if $(TORCH_INDEX),$(BIN)/pip install --quiet --index-url $(TORCH_INDEX) $(TORCH))
	$(BIN)/pip install --quiet $(TORCH) --editable '.[dev]'
	@touch $@

demo: setup
	$(BIN)/python examples/demo.py --out out

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint
	$(BIN)/pytest
