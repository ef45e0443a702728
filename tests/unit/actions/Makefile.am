actions_tests = tests/unit/actions/test-actor tests/unit/actions/test-procedure
check_PROGRAMS += $(actions_tests)
TESTS += $(actions_tests)

# It defines all that runner.c does, and what the actor needs of the journal and the plotter.
tests_unit_actions_test_actor_SOURCES = tests/unit/actions/test-actor.c $(shortage) \
	opensm-plugin/actor.c opensm-plugin/burner.c opensm-plugin/namer.c
tests_unit_actions_test_actor_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)
tests_unit_actions_test_actor_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=uf_journal_add,--wrap=uf_plotter_name
