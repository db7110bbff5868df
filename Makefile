# Every target sets up what it needs. PYTHON picks the interpreter (3.11 or later).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OUT ?= results/subgroups
# The checks run one process per core, so each process keeps to one thread.
SERIAL := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: report test export lint exported lessons unit bench evidence

report: $(VENV)/.installed
	$(BIN)/cancerhet report --out $(OUT)

test: exported lint lessons unit

export: $(VENV)/.installed
	$(BIN)/nbdev-export

exported: $(VENV)/.installed
	$(BIN)/python scripts/check_export.py

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lessons: $(VENV)/.installed
	$(SERIAL) $(BIN)/nbdev-test

unit: $(VENV)/.installed
	$(SERIAL) $(BIN)/pytest -q -n auto

# ONLY="tree prim" limits either study to the named files in benchmarks/.
bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks speed $(ONLY)

evidence: $(VENV)/.installed
	$(BIN)/python -m benchmarks evidence $(ONLY)

$(VENV)/.installed: settings.ini setup.py pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,dask,anndata]"
	touch $@
