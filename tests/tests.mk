# The tests, the demo and the benchmarks.

PYTHON := $(abspath build/venv/bin/python)
# The tests run a second build, with sanitizers and with warnings as errors.
CHECKED := build/checked
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
MAKE_CHECKED := $(MAKE) -s -j$(JOBS) BUILD=$(CHECKED) CFLAGS='-O1 -g -Werror $(SANITIZE)'
UNIT_SOURCES := $(sort $(shell find tests/unit -name '*.c'))
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: test test-all test-releases test-unit test-integration test-packages test-yarn demo sandbox bench

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out %/shell/main.o,$(OBJECTS))
	@$(LINK) -lcriterion

-include $(UNIT_OBJECTS:.o=.d)

test:
	@$(REQUIRE) build lab test
	@$(MAKE) --no-print-directory test-unit
	@$(MAKE) --no-print-directory test-integration

test-all:
	@$(MAKE) --no-print-directory test MARKS=
	@$(MAKE) --no-print-directory test-yarn MARKS=
	@$(MAKE) --no-print-directory test-releases
	@$(MAKE) --no-print-directory test-threads
	@$(MAKE) --no-print-directory fuzz

# HBase 2.4 has no store file trackers, and the lab lacks these codecs for these releases.
TEST_CORE := $(MAKE) --no-print-directory test-integration MARKS='core and not rest'
test-releases:
	LAB_TRAITS=hbase2_5 $(TEST_CORE) TESTS='-k "not LZ4"'
	LAB_TRAITS=hbase2_4 $(TEST_CORE) TESTS='-k "not LZ4 and not SNAPPY and not tracker"'

test-unit:
	@$(REQUIRE) build unit
	@$(MAKE_CHECKED) $(CHECKED)/unit-tests
	G_SLICE=always-malloc $(CHECKED)/unit-tests

# TESTS takes pytest's arguments, as in TESTS='-k copy', and MARKS chooses by the markers in tests/pyproject.toml.
MARKS ?= $(if $(TESTS),,not slow and not matrix and not rest)
PYTEST = $(PYTHON) -B -m pytest -c tests/pyproject.toml -m '$(MARKS)'
# The tests mostly wait, so two labs share them if memory allows.
LABS ?= $(if $(LAB_REUSE)$(TESTS),1,$(shell awk '/MemAvailable/ {print 1 + ($$2 > 14000000)}' /proc/meminfo))
test-integration:
	@$(REQUIRE) build lab test
	@$(MAKE_CHECKED) $(CHECKED)/hbsh
	HBSH=$(CHECKED)/hbsh $(PYTEST) tests/integration $(if $(filter-out 1,$(LABS)),-n $(LABS) --dist loadgroup) $(TESTS)

# YARN listens on every address, so these tests get a lab of their own, in a network that has only loopback.
test-yarn:
	@$(REQUIRE) build lab test
	@$(MAKE_CHECKED) $(CHECKED)/hbsh
	HBSH=$(CHECKED)/hbsh tests/lab/lab isolate $(PYTEST) tests/integration/test_yarn.py $(TESTS)

test-packages:
	@$(MAKE) --no-print-directory test-integration TESTS='-k test_packages.py'

# The clean roots that those tests ask for, each with hbsh installed in one way.
$(BUILD)/roots/deb.tar: $(DEB)
$(BUILD)/roots/tarball.tar: $(TARBALL)
$(BUILD)/roots/source.tar: $(BUILD)/hbsh
$(BUILD)/roots/%.tar: tests/packages/make-root
	@mkdir -p $(@D)
	@tests/packages/make-root $@ $* $(filter $(DEB) $(TARBALL),$^)

demo sandbox:
	@$(REQUIRE) build lab
	@$(MAKE) --no-print-directory all
	@tests/lab/demo $@ $(BUILD)/hbsh

# CASES picks some of the benchmarks, as in CASES='start export'.
bench:
	@$(REQUIRE) build lab test bench
	@$(MAKE) --no-print-directory all
	cd tests && HBSH=$(abspath $(BUILD)/hbsh) $(PYTHON) -B -m bench $(CASES)

include tests/fuzz/fuzz.mk tests/threads/threads.mk
