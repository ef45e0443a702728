bin_PROGRAMS += contrib/cli/unifabric
contrib_cli_unifabric_CPPFLAGS = $(AM_CPPFLAGS) -DUF_LIBDIR='"$(libdir)"'
contrib_cli_unifabric_LDADD = $(cli_lldpd) common/libhost.la common/libplan.la \
	common/libreport.la k8s-sync/libstation.la k8s-sync/libsync.la $(NETDISC_LIBS)
contrib_cli_unifabric_SOURCES = \
	contrib/cli/cli.h \
	contrib/cli/accept.c \
	contrib/cli/accounts.c contrib/cli/accounts.h \
	contrib/cli/actions.c contrib/cli/actions.h \
	contrib/cli/alarm-actions.c contrib/cli/alarm-actions.h \
	contrib/cli/alarms.c \
	contrib/cli/api-client.c contrib/cli/api-client.h \
	contrib/cli/bulletin.c contrib/cli/bulletin.h contrib/cli/bulletin-health.c \
	contrib/cli/bulletin-news.c contrib/cli/bulletin-style.c contrib/cli/bulletin-traffic.c \
	contrib/cli/bundle.c contrib/cli/bundle.h \
	contrib/cli/bundle-sources.c contrib/cli/bundle-sources.h \
	contrib/cli/cables.c \
	contrib/cli/canvas.c contrib/cli/canvas.h \
	contrib/cli/catalog.c contrib/cli/catalog.h \
	contrib/cli/capture.c contrib/cli/capture.h \
	contrib/cli/ceph.c \
	contrib/cli/check.c \
	contrib/cli/checkup.c contrib/cli/checkup.h \
	contrib/cli/cluster.c contrib/cli/cluster.h \
	contrib/cli/commands.c contrib/cli/commands.h \
	contrib/cli/consult.c contrib/cli/consult.h \
	contrib/cli/cordon.c contrib/cli/cordon.h \
	contrib/cli/credentials.c \
	contrib/cli/criteria.c contrib/cli/criteria.h \
	contrib/cli/daemons.c contrib/cli/daemons.h \
	contrib/cli/details.c contrib/cli/details.h \
	contrib/cli/devices.c \
	contrib/cli/diff.c \
	contrib/cli/discover.c contrib/cli/discover.h \
	contrib/cli/diagnoses.c contrib/cli/diagnoses.h \
	contrib/cli/doctor.c \
	contrib/cli/doctor-cluster.c contrib/cli/doctor-cluster.h \
	contrib/cli/doctor-crds.c \
	contrib/cli/doctor-opensm.c contrib/cli/doctor-opensm.h \
	contrib/cli/doctor-rights.c \
	contrib/cli/document.c contrib/cli/document.h \
	contrib/cli/drain.c \
	contrib/cli/drain-view.c contrib/cli/drain-view.h \
	contrib/cli/drains.c contrib/cli/drains.h \
	contrib/cli/env.c \
	contrib/cli/errand.c contrib/cli/errand.h \
	contrib/cli/events.c \
	contrib/cli/export.c \
	contrib/cli/fabrics.c \
	contrib/cli/farewell.c contrib/cli/farewell.h \
	contrib/cli/feed.c contrib/cli/feed.h \
	contrib/cli/firmware.c contrib/cli/firmware.h \
	contrib/cli/firmware-command.c \
	contrib/cli/flags.c contrib/cli/flags.h \
	contrib/cli/flaws.c contrib/cli/flaws.h \
	contrib/cli/follow.c contrib/cli/follow.h \
	contrib/cli/forecast.c contrib/cli/forecast.h \
	contrib/cli/forget.c \
	contrib/cli/forward.h \
	contrib/cli/forwarding.c contrib/cli/forwarding.h \
	contrib/cli/gids.c \
	contrib/cli/groups.c \
	contrib/cli/here.c contrib/cli/here.h \
	contrib/cli/import.c \
	contrib/cli/inventory.c contrib/cli/inventory.h \
	contrib/cli/journey.c contrib/cli/journey.h \
	contrib/cli/libraries.c contrib/cli/libraries.h \
	contrib/cli/links.c \
	contrib/cli/lister.c contrib/cli/lister.h \
	contrib/cli/main.c \
	contrib/cli/meter.c contrib/cli/meter.h $(reader_sources) \
	contrib/cli/names.c \
	contrib/cli/neighbors.h \
	contrib/cli/nodes.c \
	contrib/cli/opensm-files.c contrib/cli/opensm-files.h \
	contrib/cli/outcome.c contrib/cli/outcome.h \
	contrib/cli/pkeys.c \
	contrib/cli/path.c \
	contrib/cli/place.c \
	contrib/cli/ports.c \
	contrib/cli/plan.c contrib/cli/plan.h \
	contrib/cli/restore.c \
	contrib/cli/rename.c \
	contrib/cli/recent-errors.c contrib/cli/recent-errors.h \
	contrib/cli/report.c \
	contrib/cli/review.c contrib/cli/review.h \
	contrib/cli/retire.c contrib/cli/retire.h \
	contrib/cli/rollout.c contrib/cli/rollout.h contrib/cli/rollout-choice.c \
	contrib/cli/saved.c contrib/cli/saved.h \
	contrib/cli/scanner.c contrib/cli/scanner.h \
	contrib/cli/scout.c contrib/cli/scout.h \
	contrib/cli/scrape.c contrib/cli/scrape.h \
	contrib/cli/screen.c contrib/cli/screen.h \
	contrib/cli/selection.c contrib/cli/selection.h \
	contrib/cli/shortlist.c contrib/cli/shortlist.h \
	contrib/cli/sieve.c contrib/cli/sieve.h \
	contrib/cli/slurm-jobs.c contrib/cli/slurm-jobs.h \
	contrib/cli/slurm-sync.c \
	contrib/cli/snapshot.c \
	contrib/cli/snapshot-file.c contrib/cli/snapshot-file.h \
	contrib/cli/support-bundle.c \
	contrib/cli/switches.c \
	contrib/cli/table.c contrib/cli/table.h \
	contrib/cli/terminal.c contrib/cli/terminal.h \
	contrib/cli/top.c \
	contrib/cli/traces.c contrib/cli/traces.h \
	contrib/cli/traffic.c contrib/cli/traffic.h \
	contrib/cli/tree.c \
	contrib/cli/undrain.c \
	contrib/cli/uninstall.c \
	contrib/cli/vports.c \
	contrib/cli/words.c contrib/cli/words.h \
	opensm-plugin/options.c opensm-plugin/options.h

if LLDPD_HOOK
cli_lldpd = lldpd-hook/liblldpd.la
contrib_cli_unifabric_SOURCES += contrib/cli/neighbors.c
else
contrib_cli_unifabric_SOURCES += contrib/cli/no-neighbors.c
endif

# kubectl runs a program of this name for "kubectl unifabric". Ceph's hook is one path, with no
# arguments of its own.
install-exec-local:
	$(MKDIR_P) '$(DESTDIR)$(bindir)'
	cd '$(DESTDIR)$(bindir)' && rm -f kubectl-unifabric && $(LN_S) unifabric kubectl-unifabric
	printf '#!/bin/sh\nexec "%s" ceph crush-location "$$@"\n' '$(bindir)/unifabric' \
		>'$(DESTDIR)$(bindir)/unifabric-crush-location'
	chmod 755 '$(DESTDIR)$(bindir)/unifabric-crush-location'

uninstall-local:
	rm -f '$(DESTDIR)$(bindir)/kubectl-unifabric' '$(DESTDIR)$(bindir)/unifabric-crush-location'
