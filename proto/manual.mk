# Rewrites the tables of methods and settings in the READMEs. The same test checks them otherwise.
.PHONY: manual
manual: $(BUILD)/unit-tests
	LGD_WRITE_MANUAL=1 $< --filter 'manual/*'
