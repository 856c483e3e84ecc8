# `make quality TREEBANKS=folder LEARN='--classes 100'`: see tests/quality/README.md.

TREEBANKS ?= ../shared/data/treebanks

.PHONY: quality
quality: all
	@LGD_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/system $(PYTHON) -B tests/quality/quality.py \
		$(if $(EACH_ROUND),--each-round) '$(TREEBANKS)' -- $(LEARN)
