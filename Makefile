PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests fill the cores already, so each gets one thread. They start Python dozens of times, so its bytecode is kept.
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: run test test-all quick lint lock bounds

run: $(VENV)/.app
	$(BIN)/boundarylab serve $(ARGS)

test: $(VENV)/.dev
	$(PYTEST) -m "not exhaustive" $(ARGS)

test-all: $(VENV)/.dev .ci/node_modules
	.ci/install-firefox
	PATH="$$PATH:$(CURDIR)/.ci/firefox/bin" $(PYTEST) $(ARGS)

quick: lint
	$(PYTEST) -m "not slow" $(ARGS)

lint: $(VENV)/.dev .ci/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/lint/boundarylab && ln -sfn $(addprefix ../../../,app.py core pages benchmarks) build/lint/boundarylab
	$(BIN)/mypy
	PYTHONPATH=build/lint $(BIN)/lint-imports
	.ci/node_modules/.bin/tsc --project .ci/tsconfig.json

lock: $(VENV)/.dev
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate --quiet --output-file requirements.lock $(ARGS)

# The quick tests, with the lowest versions that requirements.txt allows, and with the newest.
bounds: $(VENV)/.dev
	set -e; for way in lowest-direct highest; do \
		$(BIN)/uv venv --quiet --clear --seed build/$$way --python $(BIN)/python; \
		$(BIN)/uv pip install --quiet --python build/$$way --resolution $$way -r requirements.txt; \
		$(BIN)/uv pip install --quiet --python build/$$way --editable ".[dev]"; \
		build/$$way/bin/pytest -n auto --dist loadfile -m "not slow" $(ARGS); \
	done

$(VENV)/.app: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.app
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev]"
	touch $@

.ci/node_modules: .ci/package.json
	npm install --prefix .ci --no-package-lock --no-audit --no-fund
	touch $@
