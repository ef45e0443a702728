check_PROGRAMS += tests/unit/scan/test-scan tests/unit/scan/test-hostlist
TESTS += tests/unit/scan/test-scan tests/unit/scan/test-hostlist
tests_unit_scan_test_hostlist_SOURCES = tests/unit/scan/test-hostlist.c contrib/cli/hostlist.c
