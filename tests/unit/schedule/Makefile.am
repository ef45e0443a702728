domain_tests = \
	tests/unit/schedule/test-place \
	tests/unit/schedule/test-tree
check_PROGRAMS += $(domain_tests)
TESTS += $(domain_tests)
EXTRA_DIST += tests/unit/schedule/paths.h
