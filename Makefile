PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup constraints crawl test lint hooks browser bench

setup: .venv/ready

.venv/ready: pyproject.toml requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	$(BIN)/python -m compileall -q titlecrawl
	touch $@

# Upgrade every dependency to the latest version that requirements.txt allows, and record the result.
constraints: setup
	$(BIN)/python -m pip install --quiet --upgrade --upgrade-strategy eager --editable '.[test]'
	{ head -n 1 constraints.txt; $(BIN)/python -m pip freeze --exclude-editable; } > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt

# The shell reads URL from the environment, so no character in it needs quoting, and make does not echo it.
crawl: export TITLECRAWL_START = $(value URL)
crawl: setup
	@test -n "$$TITLECRAWL_START" || { echo "Usage: make crawl URL=example.com [ARGS='-a max_pages=100']" >&2; exit 2; }
	@$(BIN)/scrapy crawl titles -a url="$$TITLECRAWL_START" $(ARGS)

# The report fails below `fail_under` in pyproject.toml.
test: lint browser
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest --numprocesses 3
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

hooks: setup
	$(BIN)/pre-commit install

browser: setup
	@$(BIN)/python -m tests.support.browser || $(BIN)/playwright install chromium || echo "No browser: its tests will be skipped."

bench: setup
	$(BIN)/python -m benchmarks $(ONLY)
