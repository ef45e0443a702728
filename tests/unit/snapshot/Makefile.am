snapshot_tests = \
	tests/unit/snapshot/test-diff \
	tests/unit/snapshot/test-file
check_PROGRAMS += $(snapshot_tests)
TESTS += $(snapshot_tests)

moment = tests/unit/snapshot/moment.c tests/unit/snapshot/moment.h $(infiniband_site)
tests_unit_snapshot_test_diff_SOURCES = tests/unit/snapshot/test-diff.c $(moment)

tests_unit_snapshot_test_file_SOURCES = tests/unit/snapshot/test-file.c contrib/cli/cluster/snapshot-file.c \
	$(moment)
tests_unit_snapshot_test_file_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)
