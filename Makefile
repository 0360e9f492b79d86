PREFIX ?= /usr/local
# Debian's own, which sees Debian's Python packages.
PYTHON ?= /usr/bin/python3
PACKAGES = scripts/install-packages
THREADED_TESTS = backup batches bench commands durability hot hot_counter http import_export \
                 index_definitions index_reads metrics overload query_property rights scale_out \
                 shard_faults streams tables transactions two_phase

.PHONY: cleave sanitized run test lint install deb demo clean \
        test-threads test-clients mutants torture bench bench-cluster
.NOTPARALLEL:

cleave: build/build.ninja
	cmake --build build --target cleave

build/build.ninja:
	cmake -S . -B build -G Ninja

build/sanitized/build.ninja:
	cmake -S . -B build/sanitized -G Ninja -DCLEAVE_SANITIZE=ON -DCLEAVE_TESTS=ON

sanitized: build/sanitized/build.ninja
	cmake --build build/sanitized

packages-%:
	@$(PACKAGES) build $(subst +, ,$*)

run: packages-build cleave
	build/cleave serve --shards 4

test: packages-test sanitized
	ctest --test-dir build/sanitized --parallel $$(nproc) --output-on-failure
	CLEAVE_BIN=build/sanitized/cleave $(PYTHON) -m pytest -q -n $$(($$(nproc) + 1)) --dist loadfile

build/lint/bin/ruff:
	$(PYTHON) -m venv build/lint
	build/lint/bin/pip install -q ruff==0.17.8 mypy==2.5.0

lint: packages-test+lint build/sanitized/build.ninja build/lint/bin/ruff
	scripts/lint

install: build/build.ninja
	cmake --build build
	cmake --install build --prefix $(PREFIX)

deb: packages-deb cleave
	cd build && cpack

demo: packages-python cleave
	$(PYTHON) examples/demo/demo.py

test-threads: packages-test
	cmake -S . -B build/threads -G Ninja -DCLEAVE_SANITIZE_THREADS=ON
	cmake --build build/threads --target cleave
	TSAN_OPTIONS=suppressions=$(CURDIR)/tests/system/races.supp CLEAVE_BIN=build/threads/cleave \
	    $(PYTHON) -m pytest -q -n $$(nproc) --dist loadfile $(THREADED_TESTS:%=tests/system/test_%.py)

test-clients: packages-test cleave
	CLEAVE_BIN=$(CURDIR)/build/cleave tests/clients/run

mutants: packages-test+mutants
	$(PYTHON) tests/mutants/run.py

torture: packages-cluster+torture cleave
	$(PYTHON) tests/torture/torture.py

bench: packages-python cleave
	cmake --build build --target floor
	$(PYTHON) -m bench.embedded

bench-cluster: packages-python+bench-cluster cleave
	cmake build
	cmake --build build --target mongodb_client
	$(PYTHON) -m bench.cluster

clean:
	rm -rf build
