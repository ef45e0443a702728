config_tests = \
	tests/unit/config/test-config \
	tests/unit/config/test-filter \
	tests/unit/config/test-values \
	tests/unit/config/test-yaml
check_PROGRAMS += $(config_tests)
TESTS += $(config_tests)
