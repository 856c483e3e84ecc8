# `make teaching DATA=folder`: see daemon/learn/teach/README.md.

.PHONY: teaching
teaching: all
	$(if $(DATA),,$(error name the treebanks' folder: make teaching DATA=FOLDER))
	@LGD_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/quality/teaching.py $(if $(SUGGEST),--suggest) \
		$(if $(ROWS),--rows='$(ROWS)') $(if $(DAEMONS),--jobs='$(DAEMONS)') '$(DATA)' \
		$(if $(LEARN),-- $(LEARN))
