# `build/bench-matrices CORPUS [DIRECTORY]` times cosines, neighbours and the bitset matrix.

$(BUILD)/bench-matrices: $(call objects_of,tests/bench/matrices.c) $(BUILD)/daemon.a
	$(LINK) -o $@ $^ $(DAEMON_LIBS)
