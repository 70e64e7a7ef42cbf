# make fuzz takes TARGETS, as in TARGETS='manifest http', and the SECONDS for each.
SECONDS ?= 30
FUZZ_SOURCES := $(sort $(wildcard tests/fuzz/*.c))
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(BUILD)/obj/%.o)
FUZZED := $(filter $(BUILD)/obj/storage-client/% $(BUILD)/obj/replication/% $(BUILD)/obj/tabular/text/% %.pb-c.o,$(OBJECTS))
# The linker's options for the functions that some objects stand in for. See tests/wrap.h.
wrapping = $$(nm --defined-only $1 | sed -n 's/.* __wrap_/-Wl,--wrap=/p')

.PHONY: fuzz
fuzz:
	@$(REQUIRE) build fuzz
	@$(MAKE) -s -j$(JOBS) BUILD=build/fuzz CC=clang-22 CFLAGS='-O1 -g1 $(SANITIZE) -fsanitize=fuzzer-no-link' build/fuzz/fuzzer
	@tests/fuzz/run build/fuzz/fuzzer $(SECONDS) $(TARGETS)

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(FUZZED)
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -pthread $(call wrapping,$(FUZZ_OBJECTS)) -o $@ $^ $(LIBS)

-include $(FUZZ_OBJECTS:.o=.d)
