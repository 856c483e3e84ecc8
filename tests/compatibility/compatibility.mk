# Once, for a release with a new store format: see tests/compatibility/README.md.
.PHONY: record-compatibility
record-compatibility: all
	LGD_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/system $(PYTHON) tests/compatibility/record.py \
		> $(BUILD)/record-compatibility.log
