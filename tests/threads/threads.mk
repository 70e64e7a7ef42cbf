# make test-threads takes TESTS, as test-integration does. By default they are these, which between them start every
# kind of thread that needs no special cluster.
THREADED := in_every_pairing or both_halves_of_a_file or identical_cells or any_bytes_survive or regions_and_wide_rows \
	or outgrow_the_memory or test_count_names or scans_agree or none_beyond_its_cap or test_200_clients \
	or share_one_login or carries_all_the_workers or comes_back_through_webhdfs or from_its_indexes \
	or rows_that_differ or cancel_job_stops_it
THREAD_SOURCES := $(wildcard tests/threads/*.c)
ANNOTATIONS := $(BUILD)/obj/tests/threads/annotations.o
LINK_WATCHED = $(CC) $(CFLAGS) $(LDFLAGS) -pthread $(call wrapping,$(ANNOTATIONS)) -o $@ $^ $(LIBS)

.PHONY: test-threads
test-threads:
	@$(REQUIRE) build lab test
	@$(MAKE) -s -j$(JOBS) BUILD=build/threads CFLAGS='-O0 -g1 -fsanitize=thread' build/threads/watched build/threads/planted
	HBSH=build/threads/watched tests/threads/run build/threads \
		$(PYTHON) -B -m pytest -c tests/pyproject.toml tests/integration $(or $(TESTS),-k '$(THREADED)')

$(BUILD)/watched: $(OBJECTS) $(ANNOTATIONS)
	@$(LINK_WATCHED)

$(BUILD)/planted: $(addprefix $(BUILD)/obj/,tests/threads/planted.o $(addprefix storage-client/base/,parallel.o retry.o interrupt.o error.o)) \
		$(ANNOTATIONS)
	@$(LINK_WATCHED)

$(ANNOTATIONS): CPPFLAGS += -DRACE_REPORTS='"$(abspath $(BUILD))/reports"'
