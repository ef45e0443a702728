ceph_tests = \
	tests/unit/ceph/test-checks \
	tests/unit/ceph/test-options \
	tests/unit/ceph/test-topology
check_PROGRAMS += $(ceph_tests) tests/unit/ceph/lookup
TESTS += $(ceph_tests)

tests_unit_ceph_test_checks_SOURCES = tests/unit/ceph/test-checks.c tests/unit/scratch.c
tests_unit_ceph_test_checks_LDADD = common/libhost.la $(LDADD)

# For tests/integration/test_ceph.py.
tests_unit_ceph_lookup_LDADD = common/libhost.la common/libcommon.la
