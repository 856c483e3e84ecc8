# The test and lint targets. tests/README.md says what each covers.

# Debian's python3-* packages belong to the system's interpreter.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
SYSTEM_TESTS ?= tests/system
CLANG_FORMAT ?= $(or $(shell command -v clang-format-14),clang-format)
CLANG_TIDY ?= $(or $(shell command -v clang-tidy-14),clang-tidy)

$(BUILD)/support.a: $(call objects_of,$(call sources_in,tests/support tests/reference))
TEST_LIBS := $(DAEMON_LIBS) $(CLIENT_LIBS) -lcriterion

$(BUILD)/unit-tests: $(call objects_of,$(call sources_in,tests/unit)) $(BUILD)/support.a \
		$(BUILD)/daemon.a $(BUILD)/client.a
	$(LINK) -o $@ $^ $(TEST_LIBS)

$(BUILD)/kernel-tests: $(call objects_of,$(call sources_in,tests/kernels)) $(BUILD)/support.a \
		$(BUILD)/daemon.a
	$(LINK) -o $@ $^ $(TEST_LIBS)

.PHONY: test test-unit test-kernels test-races test-system test-sanitized sanitized lint format
.PHONY: test-programs
test-programs: all $(BUILD)/unit-tests $(BUILD)/kernel-tests
test: test-unit test-kernels test-system

test-unit: $(BUILD)/unit-tests
	$< --jobs $(JOBS)

test-kernels: $(BUILD)/kernel-tests
	$< --jobs $(JOBS) $(if $(ONLY),--filter '$(ONLY)')

# A second compiler: Intel's CPU runtime, in the conda environment INTEL_RUNTIME.
.PHONY: test-intel
test-intel: $(BUILD)/kernel-tests
	$(if $(INTEL_RUNTIME),,$(error give INTEL_RUNTIME=DIR: see tests/README.md))
	OCL_ICD_VENDORS='$(INTEL_RUNTIME)/etc/OpenCL/vendors' LD_LIBRARY_PATH='$(INTEL_RUNTIME)/lib' \
		LGD_TEST_DEVICE=cpu $< --jobs $(JOBS) $(if $(ONLY),--filter '$(ONLY)')

# Oclgrind exits 0 after finding a fault, so its log is what counts. Each test process reopens
# the log, so it goes through standard error.
test-races: $(BUILD)/kernel-tests
	LGD_TEST_SMALL=1 oclgrind --data-races --check-api $< --jobs $(JOBS) \
		$(if $(ONLY),--filter '$(ONLY)') > $(BUILD)/oclgrind.log 2>&1; \
		status=$$?; tail -n 40 $(BUILD)/oclgrind.log; exit $$status
	@! grep -E -m 5 'data race|Invalid (read|write)|divergence|Oclgrind - |FATAL|Unaligned' \
		$(BUILD)/oclgrind.log

test-system: all
	LGD_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -rfEs -p no:cacheprovider \
		$(SYSTEM_TESTS) $(PYTEST)

# The short run takes the system tests that feed lgd other people's bytes, or make threads meet.
SANITIZED_FIRST := input_* cases_input requests faults_damage compatibility shipping teach edits \
	reading export lgctl_* bulk fairness giving_way jobs grammars daemon
test-sanitized: SANITIZED ?= test-unit test-system
test-sanitized: SYSTEM_TESTS = $(wildcard $(SANITIZED_FIRST:%=tests/system/test_%.py))
# The long run leaves out those that are slow and run no code of ours that the others do not.
SANITIZED_SKIPS := quality packaging units quickstart
sanitized: SANITIZED ?= test-unit test-kernels test-system
sanitized: SYSTEM_TESTS = tests/system $(SANITIZED_SKIPS:%=--ignore tests/system/test_%.py)

SANITIZED_MAKE = $(MAKE) SANITIZE=1 BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g' \
	SYSTEM_TESTS='$(SYSTEM_TESTS)'
sanitized test-sanitized: export G_SLICE = always-malloc
# Without abort_on_error, Criterion passes a test that leaks. Tracking the thread-local storage of
# loaded kernels can crash the leak check at exit.
sanitized test-sanitized: export ASAN_OPTIONS = abort_on_error=1:intercept_tls_get_addr=0
sanitized test-sanitized: export UBSAN_OPTIONS = abort_on_error=1:print_stacktrace=1
sanitized test-sanitized: export LSAN_OPTIONS = \
	suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0
sanitized test-sanitized:
	+@status=0; for tests in $(SANITIZED); do \
		$(SANITIZED_MAKE) $$tests || status=1; done; exit $$status

C_FILES = $(sort $(shell find proto kernels daemon client tests -name '*.[ch]' -o -name '*.cl'))
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

# How far the analyser follows one function's paths. Its own 225,000 takes over twice as long.
TIDY_NODES ?= 40000

$(BUILD)/tidy/client/examples/%.ok: SOURCE_FLAGS += -Iclient/lib
$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "  TIDY $<"
	@$(CLANG_TIDY) --quiet $< -- $(SOURCE_FLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) 2> $@.log || { cat $@.log; false; }
	@touch $@

.PHONY: lint-format lint-tidy lint-python lint-shell
lint: lint-format lint-python lint-shell lint-tidy

# Other releases lay some lines out differently, and no text would satisfy them all.
lint-format:
	@if $(CLANG_FORMAT) --version | grep -q 'version 14\.'; \
		then $(CLANG_FORMAT) --dry-run --Werror $(C_FILES); \
		else echo "The layout is not checked: that takes clang-format 14"; fi

lint-tidy: $(TIDY_STAMPS)

lint-python:
	$(PYTHON) -m flake8 client config tests
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(shell find client config -name '*.py')

lint-shell:
	shellcheck .ci/run $(shell find client config kernels systemd tests -name '*.sh' -o -name '*.bash.in')

format:
	@$(CLANG_FORMAT) -i $(C_FILES)
