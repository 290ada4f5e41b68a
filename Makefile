PYTHON ?= python3
BIN := .venv/bin
PINS := -c constraints.txt

.PHONY: demo test test-integration test-benchmarks test-image test-install lint quality bench models api constraints

demo: .venv/compiled
	$(BIN)/structsum demo

test: .venv/dev
	$(BIN)/pytest -q -n 2 --dist loadfile

test-integration: .venv/dev
	tests/integration/install-tools
	$(BIN)/pytest -q -n 2 --dist loadfile -m integration --ignore tests/integration/test_image.py \
		--ignore tests/integration/test_benchmarks.py

test-benchmarks: .venv/dev .venv/bench
	$(BIN)/pytest -q -m integration tests/integration/test_benchmarks.py

# Needs root on Debian, since it installs buildah and debootstrap.
test-image: .venv/dev
	tests/integration/install-tools image
	$(BIN)/pytest -q -m integration tests/integration/test_image.py

test-install: .venv/dev
	UV=$(abspath $(BIN)/uv) tests/install/check $(SOURCES)

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# These three take CORPORA=folder; docs/results.md says what it holds.
quality: .venv/bench
	$(BIN)/python -m benchmarks.quality $(or $(CORPORA),$(error set CORPORA))

bench: .venv/bench
	$(BIN)/python -m benchmarks.speed $(or $(CORPORA),$(error set CORPORA))

# MODELS="news science" rebuilds only those.
models: .venv/product
	$(BIN)/python -m benchmarks.bundle $(or $(CORPORA),$(error set CORPORA)) $(MODELS)

api: .venv/product
	$(BIN)/python -m docs.generate_api

constraints: $(BIN)/uv
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q uv

# Or else each of the demo's workers would compile the same kernels.
.venv/compiled: .venv/product
	$(BIN)/structsum compile
	touch $@

# An editable install compiles nothing, so it can do without the build's hook and what that needs.
.venv/product .venv/dev .venv/bench: .venv/%: pyproject.toml constraints.txt | $(BIN)/uv
	HATCH_BUILD_NO_HOOKS=true $(BIN)/uv pip install -q --python .venv --compile-bytecode $(PINS) \
		-e '.$(if $(filter product,$*),,[$*])'
	touch $@
