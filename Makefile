PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-quick test-windows lint clean

demo: .venv/.grade
	$(BIN)/grade assignment/samples/keeps-last-card

# Each file goes to one worker, so its fixtures are built once. tests/conftest.py sets the order.
test: .venv/.test
	$(BIN)/python -m pytest -n auto --dist loadfile --no-loadscope-reorder

test-quick: .venv/.test
	$(BIN)/python -m pytest -n auto --dist worksteal -m 'not slow'

test-windows: .venv/.test
	tests/windows/run

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf .venv grade-report

.venv/.grade: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[cpp]'
	touch $@

# pip is upgraded because the install tests also run it on newer Pythons, where an old pip fails.
.venv/.test .venv/.lint: .venv/.%: .venv/.grade
	$(INSTALL) '.[$*]' pip
	touch $@
