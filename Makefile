# Every target sets up what it needs. `make help` lists them.
PYTHON ?= python3
VENV ?= .venv
CONFIG ?= checkers
GAME ?= kalah

BIN := $(VENV)/bin
READY := $(VENV)/.ready
DEV_READY := $(VENV)/.dev-ready
BENCH_READY := $(VENV)/.bench-ready
FUZZ_READY := $(VENV)/.fuzz-ready
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
VIEW := build/view

# Without cached bytecode, each of the many processes that a run or the tests start would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.DEFAULT_GOAL := help
.PHONY: help tune play resume rerun plots export studies study-docs docs test test-slow test-lowest null soak fuzz bench lint clean needs-run

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' Makefile

tune: $(READY) ## Evolve weights and test them. CONFIG=kalah or a file; ARGS="--seed 2"
	@$(BIN)/plytune tune "$(CONFIG)" $(ARGS)

play: $(READY) ## Play the agents and watch runs in the browser. ARGS="--port 8080"
	@$(BIN)/plytune serve --open $(ARGS)

resume: needs-run $(READY) ## Finish the stopped run RUN=runs/...
	@$(BIN)/plytune resume "$(RUN)" $(ARGS)

rerun: needs-run $(READY) ## Play RUN again, and check that every game is the same
	@$(BIN)/plytune rerun "$(RUN)" $(ARGS)

plots: needs-run $(READY) ## Rebuild the tables, plots and report of RUN
	@$(BIN)/plytune report "$(RUN)"

export: needs-run $(READY) ## Ship RUN's weights as `tuned`, or with tables as `learned`, if they beat it. FORCE=1 ships them anyway
	@$(BIN)/plytune ship "$(RUN)" $(if $(filter-out 0,$(FORCE)),--force) $(ARGS)

studies: $(READY) ## Measure what depth and tuning are worth in Kalah. GAME=checkers or tridchess for another game
	@$(BIN)/plytune study depth "$(GAME)" $(ARGS)
	@$(BIN)/plytune study evaluation "$(GAME)" $(ARGS)

study-docs: $(READY) ## Run the Kalah studies again, and put their findings into the docs
	@$(BIN)/python docs/tools/refresh_studies.py

docs: $(DEV_READY) ## Fill in the reference from the code, and build the manual as a site in build/site
	@$(BIN)/python docs/tools/reference.py
	@$(BIN)/mkdocs build

# Many tests wait for other processes, so three at a time keep two cores busy. Idle BLAS threads spin in each new process.
test: $(DEV_READY) ## Run the tests
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

test-slow: $(DEV_READY) ## Run the deep checks that `make test` leaves out
	$(BIN)/pytest -m slow $(ARGS)

test-lowest: ## Install the lowest version of each dependency that pyproject.toml allows, and tune with those
	@.ci/lowest $(PYTHON)

fuzz: $(FUZZ_READY) ## Fuzz each parser for ten minutes. ARGS="pdn fen --seconds 30" for less
	@PYTHONPATH=tests $(BIN)/python -m fuzzing $(ARGS)

null: $(DEV_READY) ## Tune weights that carry no strength, 200 times for each kind of game, and count false verdicts
	@$(BIN)/python tests/null_verdicts.py $(ARGS)

soak: $(DEV_READY) ## Kill runs at 100 random moments, and check that each ends as an unbroken one does
	@$(BIN)/python tests/soak.py $(ARGS)

bench: $(BENCH_READY) ## Measure speed and strength beside the peers. ARGS="perft depth" runs some, --quick a smoke run
	@$(BIN)/python -m benchmarks $(ARGS)

# mypy cannot follow setuptools' package-dir, so it gets a folder of links in the installed shape.
lint: $(DEV_READY) ## Run ruff on all code and strict mypy on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@rm -rf $(VIEW)/plytune && mkdir -p $(VIEW)/plytune
	@ln -s "$(CURDIR)"/app/* $(foreach part,engines tuner analysis configs examples,"$(CURDIR)/$(part)") $(VIEW)/plytune/
	cd $(VIEW) && "$(abspath $(BIN))/mypy" --config-file "$(CURDIR)/pyproject.toml" -p plytune

clean: ## Remove the environment and build files. Runs stay
	rm -rf $(VENV) build dist *.egg-info

needs-run:
	@test -n "$(RUN)" || { echo "Name a run folder, as in: make $(MAKECMDGOALS) RUN=runs/checkers-..." >&2; exit 2; }

$(READY): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "plytune needs Python 3.11 or later: set PYTHON=...")'
	@echo "Setting up the environment in $(VENV)" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(PIP) -r requirements.txt -e .
	@touch $@

$(DEV_READY): $(READY) requirements-dev.txt
	@$(PIP) -r requirements.txt -r requirements-dev.txt
	@touch $@

$(BENCH_READY): $(DEV_READY) benchmarks/requirements.txt
	@$(PIP) -r requirements.txt -r benchmarks/requirements.txt
	@touch $@

$(FUZZ_READY): $(READY) tests/fuzzing/requirements.txt
	@$(PIP) -r tests/fuzzing/requirements.txt
	@touch $@
