memory_tests = \
	tests/unit/memory/test-agent \
	tests/unit/memory/test-parts \
	tests/unit/memory/test-publisher \
	tests/unit/memory/test-telemetry \
	tests/unit/memory/test-timing
check_PROGRAMS += $(memory_tests)
TESTS += $(memory_tests)

shortage = tests/unit/memory/shortage.c tests/unit/memory/shortage.h $(infiniband_site)

# The stand-in defines all that client.c and clock.c do, so the linker leaves those in the library.
stand_in = tests/unit/memory/stand-in.c tests/unit/memory/stand-in.h \
	tests/unit/memory/store.c tests/unit/memory/store.h $(shortage)

tests_unit_memory_test_timing_SOURCES = tests/unit/memory/test-timing.c $(stand_in)
tests_unit_memory_test_timing_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_memory_test_publisher_SOURCES = tests/unit/memory/test-publisher.c $(stand_in)
tests_unit_memory_test_publisher_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_memory_test_telemetry_SOURCES = tests/unit/memory/test-telemetry.c $(stand_in)
tests_unit_memory_test_telemetry_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)
tests_unit_memory_test_telemetry_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=uf_liaison_open,--wrap=uf_liaison_close,--wrap=uf_liaison_has_news \
	-Wl,--wrap=uf_liaison_take,--wrap=uf_liaison_restore \
	-Wl,--wrap=uf_liaison_set_groups,--wrap=uf_liaison_set_alarms

tests_unit_memory_test_agent_SOURCES = tests/unit/memory/test-agent.c $(stand_in)
tests_unit_memory_test_agent_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

tests_unit_memory_test_parts_SOURCES = tests/unit/memory/test-parts.c $(shortage) $(loopback) \
	opensm-plugin/options.c opensm-plugin/rereads.c
tests_unit_memory_test_parts_LDADD = k8s-sync/libsync.la $(CMOCKA_LIBS)

# It defines all that agent.c does, and what the plugin needs of OpenSM but for its containers.
if OPENSM_PLUGIN
memory_tests += tests/unit/memory/test-plugin
tests_unit_memory_test_plugin_SOURCES = tests/unit/memory/test-plugin.c \
	tests/unit/memory/manager.c tests/unit/memory/manager.h \
	tests/unit/memory/shortage.c tests/unit/scratch.c \
	tests/unit/memory/turns.c tests/unit/memory/turns.h \
	$(opensm_plugin_libosmunifabric_la_SOURCES)
tests_unit_memory_test_plugin_CPPFLAGS = $(AM_CPPFLAGS) $(OPENSM_CFLAGS)
tests_unit_memory_test_plugin_LDADD = k8s-sync/libstation.la k8s-sync/libsync.la -losmcomp $(CMOCKA_LIBS)
tests_unit_memory_test_plugin_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=poll,--wrap=pthread_create,--wrap=pthread_join,--wrap=uf_child_start_fed
endif
