events_tests = \
	tests/unit/events/test-backlog \
	tests/unit/events/test-journal \
	tests/unit/events/test-shortage
check_PROGRAMS += $(events_tests)
TESTS += $(events_tests)

events_rig = tests/unit/events/rig.c tests/unit/events/rig.h \
	tests/unit/scratch.c tests/unit/scratch.h

tests_unit_events_test_backlog_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_events_test_journal_SOURCES = tests/unit/events/test-journal.c $(events_rig)
tests_unit_events_test_journal_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_events_test_shortage_SOURCES = tests/unit/events/test-shortage.c $(events_rig) \
	tests/unit/memory/shortage.c tests/unit/memory/shortage.h
tests_unit_events_test_shortage_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)
tests_unit_events_test_shortage_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=pthread_create,--wrap=uf_client_send,--wrap=uf_transfer_open

# For the integration tests.
check_PROGRAMS += tests/unit/events/emitter
tests_unit_events_emitter_LDADD = k8s-sync/libsync.la
