# Installing, the Debian package and the tarball. See docs/install.md.

PREFIX ?= /usr/local
DEB := $(BUILD)/hbsh_$(VERSION)_$(shell dpkg --print-architecture 2>/dev/null).deb
TARBALL := $(BUILD)/hbsh-$(VERSION)-linux-$(shell uname -m).tar.gz
INSTALLED := $(BUILD)/hbsh $(BUILD)/hbsh.1 man/hbsh.conf.5 $(wildcard shell/completion/* shell/systemd/* docs/*.md) \
	README.md CHANGELOG.md LICENSE NOTICE packaging/install

.PHONY: install uninstall deb tarball

# The scripts read these from the environment, where a path needs no quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: all
	@packaging/install $(BUILD)

uninstall:
	@packaging/install --remove

deb: PACKAGE := $(DEB)
tarball: PACKAGE := $(TARBALL)
deb tarball:
	@$(REQUIRE) build package
	@$(MAKE) -s -j$(JOBS) $(PACKAGE)
	@echo $(PACKAGE)

$(DEB): $(INSTALLED) packaging/deb packaging/control packaging/release.sh
	@packaging/deb $(BUILD) $(VERSION) $@

$(TARBALL): $(INSTALLED) $(BUILD)/tree packaging/tarball packaging/licences.txt packaging/release.sh
	@packaging/tarball $(BUILD) $(VERSION) $@

# The part of the tarball that runs: bin/hbsh and lib/hbsh/.
$(BUILD)/tree: packaging/bundle $(BUILD)/launcher $(BUILD)/relocatable
	@$^ $@

$(BUILD)/launcher: packaging/launcher.c
	@$(CC) -std=gnu23 -D_GNU_SOURCE $(WARNINGS) -O2 -static -s -o $@ $<

# An RPATH, unlike the newer RUNPATH, also serves the libraries' own needs, and comes before LD_LIBRARY_PATH.
$(BUILD)/relocatable: $(OBJECTS)
	@$(LINK) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN'
