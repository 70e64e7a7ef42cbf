# make            builds build/hbsh                make demo      copies a table between two real clusters
# make install    takes PREFIX and DESTDIR         make sandbox   leaves those clusters up at a prompt
# make test       runs the everyday tests          make bench     times hbsh beside the stock tools
# make test-all   adds faults, routes and releases make lint      checks format, layers and warnings

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON := $(abspath build/venv/bin/python)
JOBS := $(shell nproc)
SAY := $(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo)

LIBRARIES := glib-2.0 jansson libprotobuf-c libxml-2.0 libcurl libmicrohttpd libssh2 libisal readline zlib snappy liblz4 libzstd \
	krb5 krb5-gssapi libcrypto
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wconversion -Wvla -Wundef \
	-Wno-missing-field-initializers
FLAGS = -std=gnu23 -pthread -D_GNU_SOURCE -DHBSH_VERSION='"$(VERSION)"' -I. -Istorage-client -isystem $(BUILD)/gen \
	$(LIBRARY_FLAGS) $(CPPFLAGS)
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(LIBRARIES)))
# Most of a start is the loader's search for symbols, in the order of the libraries. These have the most, and are loaded
# anyway. Naming them first saves about 1 ms.
SOUGHT_FIRST := -Wl,--push-state,--no-as-needed $(shell pkg-config --silence-errors --libs libcrypto gnutls nettle) -lc \
	-Wl,--pop-state
LIBS := -lmruby $(SOUGHT_FIRST) -lm -lcsv $(shell pkg-config --silence-errors --libs $(LIBRARIES))

# The tests run a second build, with sanitizers and with warnings as errors.
CHECKED := build/checked
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
MAKE_CHECKED := $(MAKE) -s -j$(JOBS) BUILD=$(CHECKED) CFLAGS='-O1 -g -Werror $(SANITIZE)'
REQUIRE := tests/tools/require

LAYERS := shell commands tabular replication storage-client
RUBY_COMPILER := shell/ruby/library/compile.c
SOURCES := $(filter-out $(RUBY_COMPILER),$(sort $(shell find $(LAYERS) -name '*.c')))
HEADERS := $(sort $(shell find $(LAYERS) tests -name '*.h' -o -name '*.def'))
PROTOS := $(sort $(shell find storage-client -name '*.proto'))
UNIT_SOURCES := $(sort $(shell find tests/unit -name '*.c'))
GENERATED := $(PROTOS:storage-client/%.proto=$(BUILD)/gen/%.pb-c.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(GENERATED:.c=.o) $(BUILD)/gen/ruby_library.o $(BUILD)/gen/ruby_optional.o
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
SCRIPTS := .ci/run tests/lab/lab tests/lab/demo shell/completion/hbsh.bash $(wildcard tests/lab/*.sh tests/lab/extras/*.sh tests/tools/*)

.PHONY: all program install test test-all test-unit test-integration test-releases demo sandbox bench lint format tidy clean
.SECONDARY: $(GENERATED) $(GENERATED:.c=.h)
.DELETE_ON_ERROR:

all:
	@pkg-config --print-errors --exists $(LIBRARIES) || { echo "Run $(REQUIRE) build to install these." >&2; exit 1; }
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) program

program: $(BUILD)/hbsh $(BUILD)/hbsh.1
	@:

$(BUILD)/hbsh: $(OBJECTS)
	@$(SAY) "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBS)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out %/shell/main.o,$(OBJECTS))
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBS) -lcriterion

$(BUILD)/hbsh.1: man/hbsh.1.in $(BUILD)/hbsh
	@$(BUILD)/hbsh --man-commands | sed -e '/^@COMMANDS@$$/{r /dev/stdin' -e 'd}' -e 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@$(SAY) "CC $<"
	@$(CC) $(FLAGS) $(WARNINGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(GENERATED)
	@$(CC) $(FLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.pb-c.c $(BUILD)/gen/%.pb-c.h: storage-client/%.proto
	@mkdir -p $(BUILD)/gen
	@protoc-c -Istorage-client --c_out=$(BUILD)/gen $<

$(BUILD)/compile-ruby: $(RUBY_COMPILER)
	@mkdir -p $(BUILD)/gen
	@$(CC) -std=gnu23 $(CPPFLAGS) $(WARNINGS) $(LDFLAGS) -o $@ $< -lmruby -lm

$(BUILD)/gen/ruby_library.c: $(sort $(wildcard shell/ruby/library/*.rb))
$(BUILD)/gen/ruby_optional.c: $(sort $(wildcard shell/ruby/library/optional/*.rb))
$(BUILD)/gen/ruby_library.c $(BUILD)/gen/ruby_optional.c: $(BUILD)/compile-ruby
	@$(BUILD)/compile-ruby $(basename $(@F)) $(filter %.rb,$^) >$@

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)

install: all
	install -D -m 755 $(BUILD)/hbsh '$(DESTDIR)$(PREFIX)/bin/hbsh'
	install -D -m 644 $(BUILD)/hbsh.1 '$(DESTDIR)$(PREFIX)/share/man/man1/hbsh.1'
	install -D -m 644 man/hbsh.conf.5 '$(DESTDIR)$(PREFIX)/share/man/man5/hbsh.conf.5'
	install -D -m 644 shell/completion/hbsh.bash '$(DESTDIR)$(PREFIX)/share/bash-completion/completions/hbsh'
	install -D -m 644 shell/completion/hbsh.zsh '$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_hbsh'
	sed 's|@PREFIX@|$(PREFIX)|' shell/systemd/hbsh-serve@.service.in >$(BUILD)/hbsh-serve@.service
	install -D -m 644 $(BUILD)/hbsh-serve@.service '$(DESTDIR)$(PREFIX)/lib/systemd/system/hbsh-serve@.service'

test:
	@$(REQUIRE) build lab test
	@$(MAKE) --no-print-directory test-unit
	@$(MAKE) --no-print-directory test-integration

test-all:
	@$(MAKE) --no-print-directory test MARKS=
	@$(MAKE) --no-print-directory test-releases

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
# The tests mostly wait, so two labs share them if memory allows.
LABS ?= $(if $(LAB_REUSE)$(TESTS),1,$(shell awk '/MemAvailable/ {print 1 + ($$2 > 14000000)}' /proc/meminfo))
test-integration:
	@$(REQUIRE) build lab test
	@$(MAKE_CHECKED) $(CHECKED)/hbsh
	HBSH=$(CHECKED)/hbsh $(PYTHON) -B -m pytest -c tests/pyproject.toml tests/integration -m '$(MARKS)' \
		$(if $(filter-out 1,$(LABS)),-n $(LABS) --dist loadgroup) $(TESTS)

demo sandbox:
	@$(REQUIRE) build lab
	@$(MAKE) --no-print-directory all
	@tests/lab/demo $@ $(BUILD)/hbsh

# CASES picks some of the benchmarks, as in CASES='start export'.
bench:
	@$(REQUIRE) build lab test bench
	@$(MAKE) --no-print-directory all
	cd tests && HBSH=$(abspath $(BUILD)/hbsh) $(PYTHON) -B -m bench $(CASES)

lint:
	@$(REQUIRE) build unit lint
	@clang-format-22 --dry-run -Werror $(SOURCES) $(RUBY_COMPILER) $(filter %.h,$(HEADERS)) $(UNIT_SOURCES) tests/lab/*.java tests/lab/old/*.java
	tests/tools/check-layers
	shellcheck -x $(SCRIPTS)
	cd tests && ../build/venv/bin/ruff format --check . && ../build/venv/bin/ruff check . && ../build/venv/bin/mypy
	@$(MAKE_CHECKED) $(CHECKED)/hbsh $(CHECKED)/hbsh.1
	! groff -man -ww -z $(CHECKED)/hbsh.1 man/hbsh.conf.5 2>&1 | grep .
	@$(MAKE) -s -k -j$(JOBS) tidy

tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(SOURCES) $(RUBY_COMPILER) $(UNIT_SOURCES))

$(BUILD)/tidy/%.ok: %.c $(HEADERS) .clang-tidy | $(GENERATED)
	@mkdir -p $(@D)
	@clang-tidy-22 --quiet $< -- $(FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

format:
	@$(REQUIRE) lint
	@clang-format-22 -i $(SOURCES) $(RUBY_COMPILER) $(filter %.h,$(HEADERS)) $(UNIT_SOURCES) tests/lab/*.java tests/lab/old/*.java
	cd tests && ../build/venv/bin/ruff format .

clean:
	for lab in $(wildcard build/lab*); do LAB_DIR=$$lab tests/lab/lab down; done
	rm -rf build
