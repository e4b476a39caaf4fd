# qi, which Pepper needs, exists for Python 3.11 and 3.12, and on macOS for 3.12 alone.
WITH_QI := $(if $(filter Darwin,$(shell uname)),3.12,3.11 3.12)
PYTHON ?= $(shell deployments/find-python.sh $(WITH_QI) || echo python3)
VENV := .venv
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --disable-pip-version-check --constraint constraints.txt
# nkeys has no wheel, but is plain Python.
WHEELS := $(INSTALL) --only-binary :all: --no-binary nkeys
TORCH := $(shell sed -n 's/^torch==//p' constraints.txt)
APT := apt-get update -qq && apt-get install -qq -y --no-install-recommends
LLAMA_OPTIONS := -DLLAVA_BUILD=OFF;-DCMAKE_PROJECT_llama.cpp_INCLUDE=$(CURDIR)/deployments/llama-build.cmake
QUICK := $(BIN)/pytest -n auto --dist worksteal -m "not models and not robot and not slow"

.PHONY: demo install test quick quick-light endurance lint programs

demo: $(VENV)/installed-demo
	$(BIN)/tourgraph demo

install: $(VENV)/installed

test: $(VENV)/installed-dev programs
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

endurance: $(VENV)/installed-dev programs
	TOURGRAPH_ROUNDS=20 $(BIN)/pytest tests/durability tests/agent/workers tests/graph_store/test_recover.py

quick: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(QUICK)

# Without torch and llama.cpp, to try another Python: make quick-light PYTHON=... VENV=...
quick-light: $(VENV)/installed-light-dev
	OMP_NUM_THREADS=1 $(QUICK)

lint: $(VENV)/installed-dev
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

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "tourgraph needs Python 3.11 or newer. Name one: make PYTHON=python3.12"; false; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-light: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing tourgraph for $$($(BIN)/python --version). The first time, this takes some minutes."
	$(BIN)/python deployments/light_requirements.py > $(VENV)/requirements.txt
	$(WHEELS) --requirement $(VENV)/requirements.txt
	$(WHEELS) --no-deps silero-vad --editable .
	$(BIN)/python -m compileall -q agent graph_store modules prompts verbalizer
	@$(WHEELS) qi || echo "Going on without qi, so without Pepper and its stand-in. qi needs" \
		"Python 3.11 or 3.12 on Linux x86_64, or 3.12 on macOS arm64. With such a Python," \
		"delete $(VENV) and run make again."
	@touch $@

# On Linux, the usual build of torch brings CUDA. pip's own sources may hold the CPU build too.
$(VENV)/installed-demo: $(VENV)/installed-light
	@echo "Looking for the CPU build of torch."
	@take() { $(BIN)/pip index versions torch "$$@" 2>/dev/null | grep -qF $(TORCH)+cpu \
		&& $(WHEELS) --no-deps "$$@" torch==$(TORCH)+cpu; }; \
	if [ "$$(uname)" != Linux ] || $(BIN)/pip show torch 2>/dev/null | grep -q '^Version: $(TORCH)' \
		|| take || take --index-url $(TORCH_INDEX) --retries 1 --timeout 10; \
	then $(WHEELS) torch; \
	else echo "$(TORCH_INDEX) did not give it. The demo runs without torch, but cannot look at" \
		"pictures, hear speech, make how-to plans or run a local language model." \
		"'make install' takes the CUDA build, which is a download of nearly 3 GB."; fi
	@touch $@

$(VENV)/installed: $(VENV)/installed-demo
	$(WHEELS) --editable '.[openai,google,mcp]'
	@echo "Compiling llama.cpp. The first time, this takes some minutes."
	SKBUILD_CMAKE_ARGS="$(LLAMA_OPTIONS)" $(INSTALL) --editable '.[llama]' \
		|| echo "Going on without llama.cpp: language models will run through transformers."
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(INSTALL) --editable '.[dev]'
	@touch $@

$(VENV)/installed-light-dev: $(VENV)/installed-light
	$(BIN)/python deployments/light_requirements.py openai google mcp dev > $(VENV)/requirements.txt
	$(WHEELS) --requirement $(VENV)/requirements.txt
	@touch $@
