check_PROGRAMS += tests/unit/model/test-model
TESTS += tests/unit/model/test-model
