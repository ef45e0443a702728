check_PROGRAMS += tests/unit/machine/test-environment
TESTS += tests/unit/machine/test-environment
