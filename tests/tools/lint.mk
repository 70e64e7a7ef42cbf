# Format, layers and warnings. Files are found by their kind, so a new one needs no line here.

find_files = $(sort $(shell find $(LAYERS) packaging tests -name '$1'))
C_FILES := $(call find_files,*.c)
HEADERS := $(call find_files,*.h)
FORMATTED = $(C_FILES) $(HEADERS) $(call find_files,*.java)
SCRIPTS = $(shell grep -rlIE '^.(!/.*sh$$| shellcheck shell=)' .ci packaging shell tests)

.PHONY: lint tidy format

lint:
	@$(REQUIRE) build unit lint
	@clang-format-22 --dry-run -Werror $(FORMATTED)
	tests/tools/check-layers
	shellcheck -x $(SCRIPTS)
	cd tests && ../build/venv/bin/ruff format --check . && ../build/venv/bin/ruff check . && ../build/venv/bin/mypy
	@$(MAKE_CHECKED) $(CHECKED)/hbsh $(CHECKED)/hbsh.1
	! groff -man -ww -z $(CHECKED)/hbsh.1 man/hbsh.conf.5 2>&1 | grep .
	@$(MAKE) -s -k -j$(JOBS) tidy

tidy: $(C_FILES:%.c=$(BUILD)/tidy/%.ok)

$(BUILD)/tidy/%.ok: %.c $(HEADERS) $(call find_files,*.def) .clang-tidy | $(GENERATED)
	@mkdir -p $(@D)
	@clang-tidy-22 --quiet $< -- $(FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

format:
	@$(REQUIRE) lint
	@clang-format-22 -i $(FORMATTED)
	cd tests && ../build/venv/bin/ruff format .
