PYTHON ?= python3
BIN := .venv/bin
PROTOS := $(wildcard protos/plyground/v1/*.proto)
STUBS ?= protos
WORKERS ?= 3 # On two cores too, since many tests mostly wait.

.PHONY: demo install test test-slow test-compose test-install lint stubs check-stubs benchmarks

demo: install
	$(BIN)/plyground demo

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -m "not slow and not docker and not install" --numprocesses $(WORKERS)

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow --numprocesses $(WORKERS)

test-compose: .venv/installed-dev
	$(BIN)/pytest -m docker

test-install: .venv/installed-dev
	$(BIN)/pytest -m install --numprocesses 2

lint: .venv/installed-dev check-stubs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint protos
	for image in tests/releases/*/protocol.binpb; do $(BIN)/buf breaking protos --against $$image || exit; done

benchmarks: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[benchmarks]'
	$(BIN)/pip install -q -c constraints.txt --no-deps kaggle-environments
	$(BIN)/python -m benchmarks $(NAMES)

stubs: .venv/installed-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc -I protos \
		--python_out=$(STUBS) --mypy_out=quiet:$(STUBS) \
		--grpc_python_out=$(STUBS) --mypy_grpc_out=quiet:$(STUBS) $(PROTOS)

check-stubs: .venv/installed-dev
	fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(MAKE) -s stubs STUBS="$$fresh" && \
		diff -r -x '*.proto' -x '__*' "$$fresh/plyground/v1" protos/plyground/v1

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) and sys.exit(); \
		sys.exit("Plyground needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@ .venv/installed
