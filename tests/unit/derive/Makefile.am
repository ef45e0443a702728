derive_tests = \
	tests/unit/derive/test-ceph-names \
	tests/unit/derive/test-grouping \
	tests/unit/derive/test-health \
	tests/unit/derive/test-latency \
	tests/unit/derive/test-link \
	tests/unit/derive/test-promises \
	tests/unit/derive/test-tiers
check_PROGRAMS += $(derive_tests)
TESTS += $(derive_tests)

world = tests/unit/derive/world.c tests/unit/derive/world.h
tests_unit_derive_test_grouping_SOURCES = tests/unit/derive/test-grouping.c $(world)
tests_unit_derive_test_health_SOURCES = tests/unit/derive/test-health.c $(world)
tests_unit_derive_test_promises_SOURCES = tests/unit/derive/test-promises.c $(world)
tests_unit_derive_test_tiers_SOURCES = tests/unit/derive/test-tiers.c \
	tests/unit/derive/tree.c tests/unit/derive/tree.h
