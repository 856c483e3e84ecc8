# `make` builds build/lgd and build/lgctl. Tests and linters: tests/tests.mk.

VERSION := 1.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

# `make SANITIZE=1 BUILD=build/sanitize` builds with AddressSanitizer and UBSan.
ifdef SANITIZE
SANITIZER_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

COMMON_PACKAGES := glib-2.0 libcjson libxxhash
DAEMON_PACKAGES := OpenCL libuv sqlite3 icu-uc icu-i18n libsystemd libzstd
CLIENT_PACKAGES := libarchive libxml-2.0 libisal libzstd
COMMON_LIBS := $(shell pkg-config --libs $(COMMON_PACKAGES)) -lnng -lm -pthread \
	$(shell pkg-config --libs msgpack-c 2>/dev/null || pkg-config --libs msgpack)
DAEMON_LIBS := $(shell pkg-config --libs $(DAEMON_PACKAGES)) $(COMMON_LIBS)
CLIENT_LIBS := $(shell pkg-config --libs $(CLIENT_PACKAGES)) -lcsv $(COMMON_LIBS)

# The oldest GLib that we support. A call of anything newer is a warning.
OLDEST_GLIB := GLIB_VERSION_2_72

# Other people's headers count as system headers, so that our warnings are about our code.
SOURCE_FLAGS := -std=c11 -I. -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 \
	-DGLIB_VERSION_MIN_REQUIRED=$(OLDEST_GLIB) -DGLIB_VERSION_MAX_ALLOWED=$(OLDEST_GLIB) \
	-DLGD_VERSION='"$(VERSION)"' $(patsubst -I%,-isystem %,\
	$(shell pkg-config --cflags $(COMMON_PACKAGES) $(DAEMON_PACKAGES) $(CLIENT_PACKAGES)))
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP
LINK = @echo "  LD $@"; $(CC) $(SANITIZER_FLAGS) $(LDFLAGS) -Wl,--as-needed

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

KERNEL_SOURCES := $(sort $(wildcard kernels/*/*.cl kernels/*/*.h))
PROTO_OBJECTS := $(call objects_of,$(call sources_in,proto))
DAEMON_OBJECTS := $(call objects_of,$(filter-out daemon/main.c,$(call sources_in,daemon))) \
	$(BUILD)/objects/kernel_sources.o
CLIENT_OBJECTS := $(call objects_of,\
	$(filter-out client/main.c client/examples/%,$(call sources_in,client)))

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/lgd $(BUILD)/lgctl

$(BUILD)/lgd: $(BUILD)/objects/daemon/main.o $(BUILD)/daemon.a
	$(LINK) -o $@ $^ $(DAEMON_LIBS)

$(BUILD)/lgctl: $(BUILD)/objects/client/main.o $(BUILD)/client.a
	$(LINK) -o $@ $^ $(CLIENT_LIBS)

$(BUILD)/daemon.a: $(DAEMON_OBJECTS) $(PROTO_OBJECTS)
$(BUILD)/client.a: $(CLIENT_OBJECTS) $(PROTO_OBJECTS)
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -c -o $@ $<

$(BUILD)/kernel_sources.c: kernels/embed.sh $(KERNEL_SOURCES)
	@mkdir -p $(@D)
	@sh kernels/embed.sh $(KERNEL_SOURCES) > $@

$(BUILD)/objects/kernel_sources.o: $(BUILD)/kernel_sources.c
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard */*.mk tests/*/*.mk))
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
