# The C client library, build/liblgd.so (its header is client/lib/lgd.h), and the files in lgctl.

LIBRARY_SONAME := liblgd.so.1

all: $(BUILD)/liblgd.so

$(BUILD)/$(LIBRARY_SONAME): $(call objects_of,$(call sources_in,client/lib)) $(PROTO_OBJECTS) \
		client/lib/lgd.map
	$(LINK) -shared -Wl,-soname,$(LIBRARY_SONAME) -Wl,--version-script,client/lib/lgd.map \
		-o $@ $(filter %.o,$^) $(COMMON_LIBS)

$(BUILD)/liblgd.so: $(BUILD)/$(LIBRARY_SONAME)
	ln -sf $(LIBRARY_SONAME) $@

$(call objects_of,client/output/report/page.c): client/output/report/report.css client/output/report/report.js
