# The CLI has this too, with or without the plugin.
reader_sources = opensm-plugin/reader.c opensm-plugin/reader.h

if OPENSM_PLUGIN
dist_man_MANS += opensm-plugin/osmunifabric.8
lib_LTLIBRARIES += opensm-plugin/libosmunifabric.la
opensm_plugin_libosmunifabric_la_SOURCES = \
	opensm-plugin/actor.c opensm-plugin/actor.h \
	opensm-plugin/burner.c opensm-plugin/burner.h \
	opensm-plugin/describer.c opensm-plugin/describer.h \
	opensm-plugin/drain-file.c opensm-plugin/drain-file.h \
	opensm-plugin/engines.c opensm-plugin/engines.h \
	opensm-plugin/inquiry.c opensm-plugin/inquiry.h \
	opensm-plugin/isolator.c opensm-plugin/isolator.h \
	opensm-plugin/keeper.c opensm-plugin/keeper.h \
	opensm-plugin/leads.c opensm-plugin/leads.h \
	opensm-plugin/lookup-drain.c \
	opensm-plugin/lookup-inventory.c \
	opensm-plugin/lookup-log.c \
	opensm-plugin/lookup-manager.c \
	opensm-plugin/lookup-routes.c \
	opensm-plugin/lookups.c opensm-plugin/lookups.h \
	opensm-plugin/mailbox.c opensm-plugin/mailbox.h \
	opensm-plugin/namer.c opensm-plugin/namer.h \
	opensm-plugin/options.c opensm-plugin/options.h \
	opensm-plugin/osm.h \
	opensm-plugin/perfmgr.c opensm-plugin/perfmgr.h \
	opensm-plugin/plugin.c \
	opensm-plugin/prober.c opensm-plugin/prober.h \
	opensm-plugin/programs.c opensm-plugin/programs.h \
	opensm-plugin/question.h \
	opensm-plugin/rereads.c opensm-plugin/rereads.h \
	opensm-plugin/runner.c opensm-plugin/runner.h \
	opensm-plugin/scene.h \
	opensm-plugin/steering.c opensm-plugin/steering.h \
	opensm-plugin/supervisor.c opensm-plugin/supervisor.h \
	opensm-plugin/sweep.h \
	opensm-plugin/tables.c opensm-plugin/tables.h \
	opensm-plugin/tally.c opensm-plugin/tally.h \
	opensm-plugin/telemetry.c opensm-plugin/telemetry.h \
	opensm-plugin/traps.c opensm-plugin/traps.h
opensm_plugin_libosmunifabric_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENSM_CFLAGS) \
	-DUF_LIBDIR_TO_LIBEXECDIR="\"`realpath -ms --relative-to='$(libdir)' '$(pkglibexecdir)'`\""
opensm_plugin_libosmunifabric_la_LIBADD = k8s-sync/libstation.la k8s-sync/libsync.la
# OpenSM unloads the plugin before it exits, but libcurl and OpenSSL leave exit handlers behind.
opensm_plugin_libosmunifabric_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version \
	-export-symbols-regex '^osm_event_plugin$$' -Wl,-z,nodelete

pkglibexec_PROGRAMS += opensm-plugin/probe
opensm_plugin_probe_SOURCES = opensm-plugin/probe.c opensm-plugin/question.h $(reader_sources) \
	k8s-sync/clock.c
opensm_plugin_probe_CPPFLAGS = $(AM_CPPFLAGS)
opensm_plugin_probe_LDADD = common/libcommon.la $(NETDISC_LIBS)

pkglibexec_PROGRAMS += opensm-plugin/act
opensm_plugin_act_SOURCES = opensm-plugin/act.c $(reader_sources) k8s-sync/client/buffer.c \
	k8s-sync/client/child.c k8s-sync/clock.c
opensm_plugin_act_CPPFLAGS = $(AM_CPPFLAGS)
opensm_plugin_act_LDADD = common/libcommon.la $(NETDISC_LIBS)

# Nothing links against the plugin, so libtool's file would only be litter.
install-exec-hook: remove-plugin-la
remove-plugin-la:
	rm -f '$(DESTDIR)$(libdir)/libosmunifabric.la'

uninstall-hook: remove-plugin
remove-plugin:
	rm -f '$(DESTDIR)$(libdir)/libosmunifabric.so'
endif
