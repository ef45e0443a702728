check_PROGRAMS += tests/unit/sync/test-codec
TESTS += tests/unit/sync/test-codec
tests_unit_sync_test_codec_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/sync/test-reload
TESTS += tests/unit/sync/test-reload
tests_unit_sync_test_reload_SOURCES = tests/unit/sync/test-reload.c tests/unit/scratch.c
tests_unit_sync_test_reload_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)
tests_unit_sync_test_reload_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=uf_file_read,--wrap=uf_file_stamp
