check_PROGRAMS += tests/unit/check/test-check
TESTS += tests/unit/check/test-check

tests_unit_check_test_check_SOURCES = tests/unit/check/test-check.c tests/unit/memory/shortage.c
