infiniband_tests = \
	tests/unit/infiniband/test-cuts \
	tests/unit/infiniband/test-description \
	tests/unit/infiniband/test-guid-map \
	tests/unit/infiniband/test-hosts \
	tests/unit/infiniband/test-inquiry \
	tests/unit/infiniband/test-memory \
	tests/unit/infiniband/test-plot \
	tests/unit/infiniband/test-plugin \
	tests/unit/infiniband/test-registers
check_PROGRAMS += $(infiniband_tests)
TESTS += $(infiniband_tests)

infiniband_site = tests/unit/infiniband/site.c tests/unit/infiniband/site.h
tests_unit_infiniband_test_cuts_SOURCES = tests/unit/infiniband/test-cuts.c $(infiniband_site)
tests_unit_infiniband_test_guid_map_SOURCES = tests/unit/infiniband/test-guid-map.c $(infiniband_site)
tests_unit_infiniband_test_hosts_SOURCES = tests/unit/infiniband/test-hosts.c $(infiniband_site)
tests_unit_infiniband_test_inquiry_SOURCES = tests/unit/infiniband/test-inquiry.c \
	$(infiniband_site) opensm-plugin/inquiry.c opensm-plugin/leads.c
tests_unit_infiniband_test_memory_SOURCES = tests/unit/infiniband/test-memory.c $(infiniband_site)
tests_unit_infiniband_test_plot_SOURCES = tests/unit/infiniband/test-plot.c $(infiniband_site) \
	tests/unit/memory/shortage.c
tests_unit_infiniband_test_plugin_SOURCES = tests/unit/infiniband/test-plugin.c $(infiniband_site) \
	opensm-plugin/options.c opensm-plugin/rereads.c opensm-plugin/tally.c opensm-plugin/traps.c
