# Each target makes its own environment in .venv, so Python 3.11 and make are all that a machine needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
CLIENT := build/client
LOWEST := build/lowest
LOWEST_BIN := $(LOWEST)/$(notdir $(BIN))

.PHONY: demo picture test test-quick test-lowest lint bench test-client test-windows

demo: $(VENV)/.dev
	@$(BIN)/project-transcript fixtures/transcripts/demo.jsonl --store build/demo --force
	@echo
	@cat build/demo/*-*.jsonl

picture: $(VENV)/.dev
	$(BIN)/python -m fixtures.picture docs/browse.svg

test: $(VENV)/.dev
	$(BIN)/pytest -n auto $(ARGS)

test-quick: $(VENV)/.dev
	$(BIN)/pytest -n auto -m 'not slow and not client' $(ARGS)

# On the lowest version that pyproject.toml allows of each dependency.
test-lowest: $(LOWEST)/.lowest
	$(LOWEST_BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/.bench
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

# Linux only. It needs npm, tmux, ip and unshare: the client runs in a network namespace that has only loopback.
test-client: $(VENV)/.dev $(CLIENT)/node_modules $(CLIENT)/wheels
	CLIENT_FOLDER=$(abspath $(CLIENT)) unshare --net --map-root-user $(BIN)/pytest -m client $(ARGS)

# Linux on x86-64. It needs wine, wine64, binutils-mingw-w64-x86-64, micromamba, ip and unshare.
test-windows: $(VENV)/.dev
	PYTHON=$(abspath $(BIN)/python) tests/windows.sh $(ARGS)

$(VENV)/.dev: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

$(VENV)/.bench: $(VENV)/.dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[bench]'
	@touch $@

$(LOWEST)/.lowest: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST_BIN)/python tests/lowest.py > $(LOWEST)/constraints.txt
	$(LOWEST_BIN)/python -m pip install --quiet --disable-pip-version-check \
		--constraint $(LOWEST)/constraints.txt --editable '.[dev]'
	@touch $@

$(CLIENT)/node_modules: Makefile
	npm install --prefix $(CLIENT) @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 \
		@github/copilot@1.0.102 opencode-linux-x64@1.19.5 @opencode/cli-linux-x64@2.2.5
	@touch $@

# For the plugin to install itself from.
$(CLIENT)/wheels: pyproject.toml | $(VENV)/.dev
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --wheel-dir $@ . hatchling
	@touch $@
