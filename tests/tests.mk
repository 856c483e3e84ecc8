# The test and lint targets. tests/README.md says what each covers.

# Debian's python3-* packages belong to the system's interpreter.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
$(BUILD)/support.a: $(call objects_of,$(call sources_in,tests/support tests/reference))
TEST_LIBS := $(DAEMON_LIBS) $(CLIENT_LIBS) -lcriterion

$(BUILD)/unit-tests: $(call objects_of,$(call sources_in,tests/unit)) $(BUILD)/support.a \
		$(BUILD)/daemon.a $(BUILD)/client.a
	$(LINK) -o $@ $^ $(TEST_LIBS)

$(BUILD)/kernel-tests: $(call objects_of,$(call sources_in,tests/kernels)) $(BUILD)/support.a \
		$(BUILD)/daemon.a
	$(LINK) -o $@ $^ $(TEST_LIBS)

.PHONY: test test-unit test-kernels test-races test-system test-sanitized lint format
test: test-unit test-kernels test-system

test-unit: $(BUILD)/unit-tests
	$< --jobs $(JOBS)

test-kernels: $(BUILD)/kernel-tests
	$< --jobs $(JOBS) $(if $(ONLY),--filter '$(ONLY)')

# Oclgrind exits 0 after finding a fault, so its log is what counts. Each test process reopens
# the log, so it goes through standard error.
test-races: $(BUILD)/kernel-tests
	LGD_TEST_SMALL=1 oclgrind --data-races --check-api $< --jobs $(JOBS) \
		$(if $(ONLY),--filter '$(ONLY)') > $(BUILD)/oclgrind.log 2>&1; \
		status=$$?; tail -n 40 $(BUILD)/oclgrind.log; exit $$status
	@! grep -E -m 5 'data race|Invalid (read|write)|divergence|Oclgrind - |FATAL|Unaligned' \
		$(BUILD)/oclgrind.log

test-system: all
	LGD_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -p no:cacheprovider tests/system $(PYTEST)

C_FILES = $(sort $(shell find proto kernels daemon client tests -name '*.[ch]' -o -name '*.cl'))
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) 2> $@.log || { cat $@.log; false; }
	@touch $@

lint: $(TIDY_STAMPS)
	@clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m flake8 client tests
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(shell find client -name '*.py')
	shellcheck .ci/run $(shell find client config kernels systemd tests -name '*.sh')

format:
	@clang-format -i $(C_FILES)
