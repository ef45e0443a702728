cli_tests = \
	tests/unit/cli/test-feed \
	tests/unit/cli/test-prometheus \
	tests/unit/cli/test-traffic \
	tests/unit/cli/test-web
check_PROGRAMS += $(cli_tests)
TESTS += $(cli_tests)

tests_unit_cli_test_feed_SOURCES = tests/unit/cli/test-feed.c contrib/cli/daemons/feed.c contrib/cli/daemons/sieve.c
tests_unit_cli_test_feed_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_cli_test_traffic_SOURCES = tests/unit/cli/test-traffic.c contrib/cli/output/canvas.c \
	contrib/cli/output/traffic.c contrib/cli/words.c
tests_unit_cli_test_traffic_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_cli_test_prometheus_SOURCES = tests/unit/cli/test-prometheus.c contrib/cli/ui/prometheus.c
tests_unit_cli_test_prometheus_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_cli_test_web_SOURCES = tests/unit/cli/test-web.c contrib/cli/ui/exchange.c \
	contrib/cli/ui/gate.c contrib/cli/ui/invocation.c contrib/cli/ui/sheet.c contrib/cli/ui/shelf.c \
	contrib/cli/ui/wishes.c contrib/cli/words.c
tests_unit_cli_test_web_LDADD = k8s-sync/libhttp.la k8s-sync/libsync.la $(CMOCKA_LIBS)
