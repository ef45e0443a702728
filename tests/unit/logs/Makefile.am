check_PROGRAMS += tests/unit/logs/test-logs
TESTS += tests/unit/logs/test-logs
tests_unit_logs_test_logs_LDADD = $(http_test_libs)
