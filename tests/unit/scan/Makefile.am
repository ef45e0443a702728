check_PROGRAMS += tests/unit/scan/test-scan tests/unit/scan/test-hostlist
TESTS += tests/unit/scan/test-scan tests/unit/scan/test-hostlist
