counter_tests = \
	tests/unit/counters/test-module \
	tests/unit/counters/test-workload
if LLDPD_HOOK
counter_tests += tests/unit/counters/test-sample tests/unit/counters/test-tally
endif
check_PROGRAMS += $(counter_tests)
TESTS += $(counter_tests)

tests_unit_counters_test_sample_LDADD = common/libhost.la $(LDADD)
tests_unit_counters_test_sample_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=ioctl,--wrap=mnl_socket_open2,--wrap=uf_netlink_ask
tests_unit_counters_test_sample_SOURCES = tests/unit/counters/test-sample.c \
	tests/unit/counters/driver.c tests/unit/counters/driver.h \
	lldpd-hook/layout.c lldpd-hook/series.c $(sysfs_tree)
tests_unit_counters_test_tally_SOURCES = tests/unit/counters/test-tally.c lldpd-hook/latency/tally.c
