# `make quality DATA=folder`: see tests/quality/README.md.

DATA ?= $(TREEBANKS)

.PHONY: quality
quality: all
	$(if $(DATA),,$(error name the data's folder: make quality DATA=FOLDER; see tests/quality/README.md))
	@LGD_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/quality/quality.py \
		$(if $(ROWS),--rows='$(ROWS)') $(if $(SEEDS),--seeds='$(SEEDS)') \
		$(if $(DAEMONS),--jobs='$(DAEMONS)') '$(DATA)' $(if $(LEARN),-- $(LEARN))
