check_PROGRAMS += tests/unit/client/test-credentials
TESTS += tests/unit/client/test-credentials
tests_unit_client_test_credentials_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

# For the integration tests.
check_PROGRAMS += tests/unit/client/caller
tests_unit_client_caller_LDADD = k8s-sync/libsync.la

loopback = tests/unit/client/loopback.c tests/unit/client/loopback.h \
	tests/unit/scratch.c tests/unit/scratch.h
