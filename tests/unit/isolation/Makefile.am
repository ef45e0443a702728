check_PROGRAMS += tests/unit/isolation/test-detours
TESTS += tests/unit/isolation/test-detours
tests_unit_isolation_test_detours_SOURCES = tests/unit/isolation/test-detours.c \
	tests/unit/isolation/net.c tests/unit/isolation/net.h

# The manager stands in for OpenSM, and the test for the sync.
if OPENSM_PLUGIN
check_PROGRAMS += tests/unit/isolation/test-keeper
TESTS += tests/unit/isolation/test-keeper
tests_unit_isolation_test_keeper_SOURCES = tests/unit/isolation/test-keeper.c \
	tests/unit/memory/manager.c tests/unit/memory/shortage.c tests/unit/scratch.c \
	k8s-sync/orders/desk.c opensm-plugin/drain-file.c opensm-plugin/engines.c \
	opensm-plugin/isolator.c opensm-plugin/keeper.c \
	opensm-plugin/steering.c opensm-plugin/tables.c
tests_unit_isolation_test_keeper_CPPFLAGS = $(AM_CPPFLAGS) $(OPENSM_CFLAGS)
tests_unit_isolation_test_keeper_LDADD = k8s-sync/libsync.la -losmcomp $(CMOCKA_LIBS)
tests_unit_isolation_test_keeper_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=uf_child_start_fed
endif
