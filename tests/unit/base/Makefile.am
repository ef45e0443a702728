check_PROGRAMS += tests/unit/base/test-base
TESTS += tests/unit/base/test-base
