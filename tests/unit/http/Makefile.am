check_PROGRAMS += tests/unit/http/test-pages tests/unit/http/test-server
TESTS += tests/unit/http/test-pages tests/unit/http/test-server
tests_unit_http_test_pages_LDADD = k8s-sync/libhttp.la k8s-sync/libsync.la $(CMOCKA_LIBS)
tests_unit_http_test_server_LDADD = k8s-sync/libhttp.la k8s-sync/libsync.la $(CMOCKA_LIBS)
