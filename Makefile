# Each target sets up what it needs in .venv. To choose the interpreter: make test PYTHON=python3.12
RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c '$(RECENT)' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
UNITS := --attacker mech --attacker vehicle --target mech --target vehicle
KERNEL_TESTS := tests/kernel tests/moves/test_random.py tests/tables/test_among.py tests/tables/test_culling.py

.PHONY: demo reference pictures notebooks screenshot test test-bounds lint bench wheel
.PRECIOUS: .venv/.with-%

demo: .venv/.with-plot
	@mkdir -p demo
	$(BIN)/arenalos matrix factory -o demo/factory.npz
	$(BIN)/arenalos los factory 0610@8 0512@4
	$(BIN)/arenalos show factory --from 1414@0 -o demo/factory.png
	$(BIN)/arenalos show factory $(UNITS) -o demo/factory.html

# docs/reference, from the docstrings.
reference: .venv/.with-docs
	$(BIN)/python tools/reference.py

# docs/images, but for the screenshot.
pictures: .venv/.with-plot
	$(BIN)/python tools/pictures.py

# Run each notebook, and save it with its output.
notebooks: .venv/.with-test
	$(BIN)/arenalos compile
	$(BIN)/python -m tests.pictures.notebooks

# The manual's picture of the page. It needs Chromium.
screenshot: demo .venv/.with-test
	$(BIN)/python -m tests.page.screenshot demo/factory.html docs/images/page.png

test: .venv/.with-test
	$(BIN)/arenalos compile
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile $(ARGS)

# The kernels' tests again, with every index into an array checked.
test-bounds: .venv/.with-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile $(KERNEL_TESTS)

lint: .venv/.with-lint .venv/.with-test .venv/.with-docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python tools/reference.py --check

bench: .venv/.with-bench
	$(BIN)/pytest -q bench $(ARGS)

# A wheel in dist/ that carries the compiled kernels.
wheel: .venv/.with-plot
	$(BIN)/python tools/build_wheel.py

$(BIN)/pip:
	$(if $(PYTHON),,$(error arenalos needs Python 3.11 or newer, and none was found))
	$(PYTHON) -m venv .venv

.venv/.with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
