# The full form of the fault tests, whose quick form is part of test-system.

.PHONY: faults
faults: all
	LGD_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/system $(PYTHON) tests/faults/kills.py
	LGD_FAULTS=full LGD_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -p no:cacheprovider \
		tests/system/test_faults_*.py $(PYTEST)
