http_tests = \
	tests/unit/http/test-api \
	tests/unit/http/test-crowd \
	tests/unit/http/test-pages \
	tests/unit/http/test-server
check_PROGRAMS += $(http_tests)
TESTS += $(http_tests)
http_test_libs = k8s-sync/libhttp.la k8s-sync/libsync.la $(CMOCKA_LIBS)
tests_unit_http_test_api_LDADD = $(http_test_libs)
tests_unit_http_test_crowd_LDADD = $(http_test_libs)
tests_unit_http_test_pages_LDADD = $(http_test_libs)
tests_unit_http_test_server_LDADD = $(http_test_libs)
