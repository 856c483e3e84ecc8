# `make install`, `make uninstall` and `make deb`: see config/README.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
IS_SYSTEM_PREFIX = $(filter /usr /usr/local,$(PREFIX:%/=%))
SYSCONFDIR ?= $(if $(IS_SYSTEM_PREFIX),,$(PREFIX))/etc
USER_UNITS = $(if $(IS_SYSTEM_PREFIX),$(PREFIX)/lib,$(DATADIR))/systemd/user
DOCDIR = $(DATADIR)/doc/lgd

GENERATED := $(addprefix $(BUILD)/package/,lgd.8 lgctl.1 lgd.json.5 lgctl.bash)

# One pattern for several targets: a single run writes them all.
$(addprefix %/package/,$(notdir $(GENERATED))): %/lgd %/lgctl config/README.md \
		$(wildcard config/package/*.in) config/package/manuals.py
	@echo "  GEN $(@D)"
	@$(PYTHON) config/package/manuals.py $* $(@D)

# Each entry is SOURCE:TARGET.
into = $(foreach source,$(2),$(source):$(1)/$(notdir $(source)))
SCRIPTS = $(wildcard config/cluster/*.sh)
PROGRAM_FILES = $(call into,$(BINDIR),$(BUILD)/lgd $(BUILD)/lgctl) \
	$(call into,$(DOCDIR)/config/cluster,$(SCRIPTS))
PLAIN_FILES = $(call into,$(LIBDIR),$(BUILD)/$(LIBRARY_SONAME)) \
	$(call into,$(INCLUDEDIR),client/lib/lgd.h) \
	$(BUILD)/package/lgctl.bash:$(DATADIR)/bash-completion/completions/lgctl \
	systemd/sysusers.conf:$(PREFIX)/lib/sysusers.d/lgd.conf \
	systemd/tmpfiles.conf:$(PREFIX)/lib/tmpfiles.d/lgd.conf \
	$(foreach file,$(filter-out $(SCRIPTS),$(shell config/package/documents.sh)),\
		$(file):$(DOCDIR)/$(file))
# These name /usr/bin/lg* and /etc/lgd, or have @FIELDS@.
RELOCATED_FILES = $(call into,$(PREFIX)/lib/systemd/system,$(wildcard systemd/lgd*)) \
	$(call into,$(USER_UNITS),systemd/user/lgd.service) \
	config/package/lgd.pc.in:$(LIBDIR)/pkgconfig/lgd.pc \
	$(call into,$(DATADIR)/man/man1,$(BUILD)/package/lgctl.1) \
	$(call into,$(DATADIR)/man/man5,$(BUILD)/package/lgd.json.5) \
	$(call into,$(DATADIR)/man/man8,$(BUILD)/package/lgd.8)
RELOCATE = sed -e 's|/usr/bin/lg|$(BINDIR)/lg|' -e 's|/etc/lgd|$(SYSCONFDIR)/lgd|' \
	-e 's|@DOCDIR@|$(DOCDIR)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
	-e 's|@VERSION@|$(VERSION)|'

for_each_file = for entry in $(1); do \
	source=$${entry%%:*} target='$(DESTDIR)'$${entry\#*:}; $(2) || exit; done
CONFIG_TARGET = '$(DESTDIR)$(SYSCONFDIR)/lgd/lgd.json'
# A library in a system directory is not found until the loader's cache knows it.
REFRESH_LOADER = $(if $(DESTDIR),,$(if $(IS_SYSTEM_PREFIX),-@ldconfig))

.PHONY: install uninstall deb
install: all $(GENERATED)
	$(if $(word 2,$(PREFIX)),$(error PREFIX may not hold a space))
	@echo "  INSTALL $(DESTDIR)$(PREFIX)"
	@$(call for_each_file,$(PROGRAM_FILES),install -D -m 755 $$source "$$target")
	@$(call for_each_file,$(PLAIN_FILES),install -D -m 644 $$source "$$target")
	@$(call for_each_file,$(RELOCATED_FILES),\
		$(RELOCATE) $$source | install -D -m 644 /dev/stdin "$$target")
	@ln -sf $(LIBRARY_SONAME) '$(DESTDIR)$(LIBDIR)/liblgd.so'
	@test -e $(CONFIG_TARGET) || install -D -m 644 config/lgd.json $(CONFIG_TARGET)
	$(REFRESH_LOADER)

# The models stay, and so does a configuration that was edited.
uninstall:
	@$(call for_each_file,$(PROGRAM_FILES) $(PLAIN_FILES) $(RELOCATED_FILES),rm -f "$$target")
	@rm -f '$(DESTDIR)$(LIBDIR)/liblgd.so'
	@! cmp -s config/lgd.json $(CONFIG_TARGET) || rm $(CONFIG_TARGET)
	@for folder in '$(DESTDIR)$(DOCDIR)' '$(DESTDIR)$(SYSCONFDIR)/lgd'; do \
		test ! -d "$$folder" || find "$$folder" -type d -empty -delete; done
	$(REFRESH_LOADER)

deb: all $(GENERATED)
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install DESTDIR=$(abspath $(BUILD))/deb/root PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH)
	@config/package/deb.sh $(BUILD) $(VERSION)
