# Everything is installed under this folder: uv in .tools, trodden and its libraries in .venv.
UV := $(shell command -v uv || echo .tools/bin/uv)
BIN := .venv/bin
# uv does not see pyenv's inactive versions, so they go at the end of its search path.
PYENV_PATH := $(shell printf ':%s' "$${PYENV_ROOT:-$$HOME/.pyenv}"/versions/3.1[2-9]*/bin)
# An editable install compiles the libraries only.
COMPILE := $(BIN)/python -m compileall -q src capture graph indexer workers

.PHONY: demo quick test lint install clients sdk constraints

demo: .venv/.installed
	@$(BIN)/trodden demo

install: .venv/.installed

quick: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist worksteal -q -m quick

# Three workers for two cores, since many tests wait for a browser, a server or the disk.
test: .venv/.installed-dev
	@.ci/system-packages
	@$(MAKE) -s clients sdk/node_modules
	$(BIN)/pytest -n 3 --dist worksteal -q

# Other people's clients, with which tests/adapters calls trodden.
clients: tests/adapters/node_modules tests/adapters/browser_use/.venv

%/.venv: %/requirements.txt | $(BIN)/python
	$(UV) venv -q --clear --no-project --python $(BIN)/python $@
	$(UV) pip install -q --python $@/bin/python --no-deps -r $< -e .
	@touch $@

# The TypeScript SDK, as a file that npm installs.
sdk: sdk/node_modules
	mkdir -p dist && cd sdk && npm pack --silent --pack-destination ../dist

%/node_modules: %/package-lock.json
	cd $* && npm ci --silent --ignore-scripts --no-audit --no-fund
	@touch $@

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

constraints: | $(UV)
	$(UV) pip compile -q --universal --python-version 3.12 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml -o constraints.txt
	cd tests/adapters/browser_use && $(abspath $(UV)) pip compile -q --python-version 3.12 --no-header --no-annotate \
		requirements.in -o requirements.txt

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install -q --disable-pip-version-check uv

$(BIN)/python: | $(UV)
	PATH="$$PATH$(PYENV_PATH)"; $(UV) venv -q --no-project --no-python-downloads --python 3.12 .venv 2>/dev/null \
		|| $(UV) venv -q --no-project --python '>=3.12' .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(UV) pip install -q --python $(BIN)/python --compile-bytecode -c constraints.txt -e .
	@$(COMPILE)
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(UV) pip install -q --python $(BIN)/python --compile-bytecode -c constraints.txt -e '.[semantic]' --group dev
	@$(COMPILE)
	@touch $@ .venv/.installed
