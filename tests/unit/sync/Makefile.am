check_PROGRAMS += tests/unit/sync/test-codec
TESTS += tests/unit/sync/test-codec
tests_unit_sync_test_codec_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)
