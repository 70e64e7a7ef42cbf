# make            builds build/hbsh                  make demo      copies a table between two real clusters
# make install    takes PREFIX and DESTDIR           make sandbox   leaves those clusters up at a prompt
# make uninstall  takes the same                     make test      runs the everyday tests
# make deb        builds a Debian package            make test-all  adds faults, routes, releases and packages
# make tarball    builds hbsh with its libraries     make bench     times hbsh beside the stock tools
# make clean      stops the lab and removes build/   make lint      checks format, layers and warnings

# With no built-in rules to try for each header, make starts twice as fast.
MAKEFLAGS += -r

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g -fstack-protector-strong -fstack-clash-protection -D_FORTIFY_SOURCE=2
# A GCC that is newer than the system's often comes without a cc.
ifeq ($(origin CC),default)
CC := gcc
endif
REQUIRE := tests/tools/require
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
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBS)

LAYERS := shell commands tabular replication storage-client
RUBY_COMPILER := shell/ruby/library/compile.c
SOURCES := $(filter-out $(RUBY_COMPILER),$(sort $(shell find $(LAYERS) -name '*.c')))
PROTOS := $(sort $(shell find storage-client -name '*.proto'))
GENERATED := $(PROTOS:storage-client/%.proto=$(BUILD)/gen/%.pb-c.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(GENERATED:.c=.o) $(BUILD)/gen/ruby_library.o $(BUILD)/gen/ruby_optional.o

.PHONY: all program clean
.SECONDARY: $(GENERATED) $(GENERATED:.c=.h)
.DELETE_ON_ERROR:

all:
	@pkg-config --print-errors --exists $(LIBRARIES) || { echo "Run $(REQUIRE) build to install these." >&2; exit 1; }
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) program

program: $(BUILD)/hbsh $(BUILD)/hbsh.1
	@:

$(BUILD)/hbsh: $(OBJECTS)
	@$(SAY) "LD $@"
	@$(LINK)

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

-include $(OBJECTS:.o=.d)

clean:
	for lab in $(wildcard build/lab*); do LAB_DIR=$$lab tests/lab/lab down; done
	rm -rf build

include packaging/packaging.mk tests/tests.mk tests/tools/lint.mk
