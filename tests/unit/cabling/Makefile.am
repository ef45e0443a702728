cabling_tests = \
	tests/unit/cabling/test-cables \
	tests/unit/cabling/test-shortage
check_PROGRAMS += $(cabling_tests)
TESTS += $(cabling_tests)

tests_unit_cabling_test_shortage_SOURCES = tests/unit/cabling/test-shortage.c $(shortage) \
	tests/unit/scratch.c
