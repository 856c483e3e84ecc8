# `build/bench-parsers CORPUS` times the parsers on a tokenized file.

$(BUILD)/bench-parsers: $(call objects_of,tests/bench/parsers.c) $(BUILD)/daemon.a
	$(LINK) -o $@ $^ $(DAEMON_LIBS)
