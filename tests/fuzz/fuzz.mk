# The libFuzzer targets. tests/fuzz/README.md says what each covers.

FUZZ_CC ?= clang
SECONDS ?= 600
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ := $(abspath $(BUILD)/fuzz)
# clang 14 takes a variable that only has a cleanup for an unused one.
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link -Wno-unused-variable
FUZZ_LIMIT = -max_total_time=$(SECONDS)

.PHONY: fuzz test-fuzz fuzz-programs fuzz-seeds
fuzz test-fuzz: $(addprefix fuzz-run-,$(FUZZERS))
test-fuzz: FUZZ_LIMIT = -seed=1 -runs=2000

fuzz-programs:
	@$(MAKE) --no-print-directory SANITIZE=1 BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) \
		CFLAGS='$(FUZZ_CFLAGS)' $(addprefix $(BUILD)/fuzz/fuzz_,$(FUZZERS))

fuzz-seeds: all
	LGD_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/system $(PYTHON) tests/fuzz/seeds.py $(FUZZ)/seeds

# GLib's slice allocator would hide leaks and overruns.
fuzz-run-%: fuzz-programs fuzz-seeds
	@mkdir -p $(FUZZ)/runs/$*/corpus
	@cd $(FUZZ)/runs/$* && G_SLICE=always-malloc G_DEBUG=fatal-criticals $(FUZZ)/fuzz_$* \
		$(FUZZ_LIMIT) -timeout=120 -close_fd_mask=1 -dict=$(FUZZ)/seeds/$*.dict \
		corpus $(FUZZ)/seeds/$* > log 2>&1 \
		|| { tail -n 60 log; echo "$*: a finding, kept in $$PWD"; false; }
	@echo "$*: $$(tail -n 1 $(FUZZ)/runs/$*/log)"

$(BUILD)/fuzz_grammar: WRAPPED = buffer_from
$(BUILD)/fuzz_word_lists: WRAPPED = invocation_call
.PRECIOUS: $(BUILD)/objects/%.o
$(BUILD)/fuzz_%: $(BUILD)/objects/tests/fuzz/fuzz_%.o $(BUILD)/daemon.a $(BUILD)/client.a \
		$(call objects_of,tests/support/batch_text.c tests/support/memory_file.c)
	@$(LINK) -fsanitize=fuzzer $(WRAPPED:%=-Wl,--wrap=%) -o $@ -Wl,--start-group $^ -Wl,--end-group \
		$(DAEMON_LIBS) $(CLIENT_LIBS)
