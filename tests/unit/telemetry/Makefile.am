telemetry_tests = \
	tests/unit/telemetry/test-ledger \
	tests/unit/telemetry/test-map \
	tests/unit/telemetry/test-monitor \
	tests/unit/telemetry/test-rules \
	tests/unit/telemetry/test-shortage
check_PROGRAMS += $(telemetry_tests)
TESTS += $(telemetry_tests)

telemetry_pod = tests/unit/telemetry/pod.c tests/unit/telemetry/pod.h

tests_unit_telemetry_test_ledger_SOURCES = tests/unit/telemetry/test-ledger.c $(telemetry_pod)
tests_unit_telemetry_test_map_SOURCES = tests/unit/telemetry/test-map.c $(telemetry_pod)
tests_unit_telemetry_test_rules_SOURCES = tests/unit/telemetry/test-rules.c $(telemetry_pod)

tests_unit_telemetry_test_monitor_SOURCES = tests/unit/telemetry/test-monitor.c $(telemetry_pod)
tests_unit_telemetry_test_monitor_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_telemetry_test_shortage_SOURCES = tests/unit/telemetry/test-shortage.c \
	tests/unit/memory/shortage.c $(telemetry_pod)
