export_tests = tests/unit/export/test-drain tests/unit/export/test-export
check_PROGRAMS += $(export_tests)
TESTS += $(export_tests)
tests_unit_export_test_export_SOURCES = tests/unit/export/test-export.c \
	tests/unit/memory/shortage.c
