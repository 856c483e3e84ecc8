# `make bench CORPUS=file`: see tests/bench/README.md.

BENCH_OPTIONS = $(foreach name,RUNS LARGE_CORPUS SMALL_CORPUS GLOVE CLUSTERCAT WORD2VEC \
	GENSIM_PYTHON PROTOTYPES ATOMSPACE_GPU TORCH_PYTHON UDPIPE TREEBANK,\
	$(if $($(name)),'--$(shell echo $(name) | tr A-Z_ a-z-)=$($(name))'))

$(BUILD)/bench-device: $(call objects_of,$(call sources_in,tests/bench)) $(BUILD)/daemon.a
	$(LINK) -o $@ $^ $(DAEMON_LIBS)

test-programs: $(BUILD)/bench-device

.PHONY: bench
bench: all $(BUILD)/bench-device
	$(if $(CORPUS),,$(error name a tokenized corpus: make bench CORPUS=FILE))
	@LGD_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/system $(PYTHON) -B tests/bench/bench.py \
		$(BENCH_OPTIONS) '$(CORPUS)' $(if $(PARTS),--parts $(PARTS))
