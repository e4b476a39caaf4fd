PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
APT := apt-get update -qq && apt-get install -qq -y --no-install-recommends
PINS := pyproject.toml constraints.txt
LLAMA_OPTIONS := -DLLAVA_BUILD=OFF;-DCMAKE_PROJECT_llama.cpp_INCLUDE=$(CURDIR)/deployments/llama-build.cmake

.PHONY: demo install test quick endurance lint programs

demo: install
	$(BIN)/tourgraph demo

install: .venv/installed

test: .venv/installed-dev programs
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

endurance: .venv/installed-dev programs
	TOURGRAPH_ROUNDS=20 $(BIN)/pytest tests/durability tests/agent/workers tests/graph_store/test_recover.py

quick: .venv/installed-dev
	$(BIN)/pytest -n auto -m "not models and not robot and not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests start their own nats-server, so the service that its package enables is switched off.
programs:
	@command -v chromium >/dev/null || { $(APT) chromium >/dev/null; } \
		|| echo "Going on without Chromium, so without the browser tests."
	@PATH="$$PATH:/usr/sbin" command -v nats-server >/dev/null \
		|| { $(APT) nats-server >/dev/null && { systemctl disable --now nats-server 2>/dev/null; true; }; } \
		|| echo "Going on without nats-server, so without the workers' tests."

# The last two extras do not exist for every platform, and all else works without them.
.venv/installed: $(PINS)
	$(PYTHON) -m venv .venv
	@echo "Installing tourgraph. The first time, this takes some minutes."
	$(INSTALL) --editable '.[openai,google,mcp]'
	$(INSTALL) --editable '.[pepper]' || echo "Going on without qi, so without Pepper."
	@echo "Compiling llama.cpp."
	SKBUILD_CMAKE_ARGS="$(LLAMA_OPTIONS)" $(INSTALL) --editable '.[llama]' \
		|| echo "Going on without llama.cpp: language models will run through transformers."
	$(BIN)/python -m compileall -q agent graph_store modules prompts verbalizer
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	touch $@
