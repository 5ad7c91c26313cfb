PYTHON ?= python3.11
BIN := .venv/bin

# PyPI's torch for x86-64 Linux brings gigabytes of CUDA. To avoid that, set TORCH_INDEX to PyTorch's CPU index.
TORCH := torch==2.13.0
TORCH_INDEX ?=
EXTENSION := $(BIN)/python -m tools.extension $(if $(TORCH_INDEX),--index $(TORCH_INDEX))

OLDEST := 'bpy==4.2.*' 'numpy==1.24.*'
NEWEST := 'bpy==5.3.*' 'numpy==2.5.*' 'scipy==1.17.*' numba threadpoolctl
DEBIAN := build/debian
# The tests that lean most on Blender itself, and so are run again in other versions of it.
BAKE_TESTS := $(addprefix tests/blender/,bake/test_bake.py bake/test_figure_objects.py bake/test_movements.py film/test_film.py)
REAL_TESTS := $(BAKE_TESTS) tests/blender/ui/test_panel.py tests/blender/read/test_read.py
# This one starts a Python and imports bpy there, which an executable's Python cannot do.
REAL_TESTS += --deselect tests/blender/ui/test_panel.py::test_nothing_heavy_loads_before_a_cast_is_known_to_be_valid
KERNELS := $(shell grep -rl --include='*.py' '^@kernel' mammos_blender)
SHARED_PARTS := mammos_blender/core/compiled.py $(shell grep -rl --include='*.py' '^@inline' mammos_blender)
WINDOWS := build/windows
# The solver and the bake from end to end, and all that deals with files and processes. Any others can be named.
WINDOWS_TESTS := $(BAKE_TESTS) $(addprefix tests/,actions batch body core scene worker physics \
	test_any_room.py test_cli.py test_end_to_end.py test_story.py blender/test_exit.py blender/test_fill_scene.py)
PYTEST := -m pytest --quiet -p no:cacheprovider

.PHONY: setup libraries demo extension lint test test-elsewhere test-wheel test-zip test-oldest test-newest test-real \
	test-windows wardrobe
.DELETE_ON_ERROR:

setup: .venv/prepared libraries

libraries:
	@sh tools/system_libraries.sh

$(BIN)/python:
	@command -v $(PYTHON) >/dev/null || { echo "bpy 4.5 needs Python 3.11: make PYTHON=/path/to/python3.11"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(if $(TORCH_INDEX),$(BIN)/pip install --quiet --index-url $(TORCH_INDEX) $(TORCH))
	$(BIN)/pip install --quiet $(TORCH) --editable '.[dev]'
	@touch $@

# What a first Populate would otherwise wait for: the compiled loops, and the bodies.
.venv/prepared: .venv/installed $(KERNELS) $(SHARED_PARTS) | wardrobe
	$(if $(filter $(SHARED_PARTS),$?),find mammos_blender -name '*.nb[ci]' -delete)
	$(BIN)/python -m tools.kernels
	$(BIN)/python -m compileall -q mammos_blender
	@touch $@

demo: setup
	$(BIN)/python examples/demo.py --out out

extension: .venv/installed
	$(EXTENSION) --out dist

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint test-wheel
	@echo "make test-elsewhere, as root on Debian, adds the zip's offline install, other versions and a real Blender."

test-elsewhere: test-zip test-oldest test-newest test-real

test-wheel: setup
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile

test-zip: setup build/oldest/installed
	$(BIN)/python $(PYTEST) tests/installed/check_zip.py

test-oldest: setup build/oldest/installed
	PYTHONPATH="$(CURDIR)/build/oldest/lib/python3.11/site-packages:$(CURDIR)/build/oldest/spare" \
		$(BIN)/python $(PYTEST) $(BAKE_TESTS) tests/blender/bake/test_keys.py tests/blender/test_exit.py

# Debian's Python is the one that this bpy needs, and has a torch.
test-newest: wardrobe build/newest/installed $(DEBIAN)/blender
	PYTHONPATH=build/newest $(DEBIAN)/python3 $(PYTEST) $(BAKE_TESTS) tests/blender/bake/test_keys.py tests/blender/record/test_iterating.py

# Without --python-exit-code, a Blender that fails before the tests begin exits with 0.
test-real: wardrobe $(DEBIAN)/blender
	$(BIN)/python $(PYTEST) -o addopts= $(REAL_TESTS) --blender-executable $(DEBIAN)/blender -- --factory-startup --python-exit-code 1
	$(BIN)/python $(PYTEST) tests/installed/check_real.py

# Too slow for CI. tests/test_short_integers.py stands in for it there.
test-windows: $(WINDOWS)/python
	$(WINDOWS)/python $(PYTEST) $(WINDOWS_TESTS)

# Fills the cache of bodies, also for the Pythons that have no anny.
wardrobe: .venv/installed
	$(BIN)/python -c 'from mammos_blender.body.wardrobe.catalogue import stock_up; stock_up()'

# An environment with bpy, and with neither torch nor pip. The bake tests' scipy lies beside it, off its path.
build/oldest/installed: Makefile | .venv/installed
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(BIN)/pip --python $(@D)/bin/python install --quiet --no-compile $(OLDEST)
	$(BIN)/pip install --quiet --no-compile --no-deps --target $(@D)/spare 'scipy==1.15.*'
	@touch $@

build/newest/installed: Makefile | .venv/installed
	$(BIN)/pip install --quiet --no-compile --upgrade --target $(@D) \
		--only-binary :all: --python-version 3.13 --ignore-requires-python $(NEWEST)
	@touch $@

$(WINDOWS)/python: tools/windows_python.sh tools/extension.py .venv/installed
	sh tools/windows_python.sh $(@D)

# After the libraries, since only one apt runs at a time.
$(DEBIAN)/blender: tools/debian_blender.sh | libraries
	sh tools/debian_blender.sh $(@D)
