bin_PROGRAMS += contrib/cli/unifabric
contrib_cli_unifabric_CPPFLAGS = $(AM_CPPFLAGS) -DUF_LIBDIR='"$(libdir)"'
contrib_cli_unifabric_LDADD = $(cli_lldpd) common/libhost.la common/libplan.la \
	common/libreport.la k8s-sync/libstation.la k8s-sync/libsync.la $(NETDISC_LIBS)
contrib_cli_unifabric_SOURCES = \
	contrib/cli/cli.h \
	contrib/cli/commands.c contrib/cli/commands.h \
	contrib/cli/flags.c contrib/cli/flags.h \
	contrib/cli/forward.h \
	contrib/cli/libraries.c contrib/cli/libraries.h \
	contrib/cli/main.c \
	contrib/cli/program.c contrib/cli/program.h \
	contrib/cli/signals.c contrib/cli/signals.h \
	contrib/cli/terminal.c contrib/cli/terminal.h \
	contrib/cli/words.c contrib/cli/words.h \
	opensm-plugin/options.c opensm-plugin/options.h $(reader_sources)

contrib_cli_unifabric_SOURCES += \
	contrib/cli/output/canvas.c contrib/cli/output/canvas.h \
	contrib/cli/output/criteria.c contrib/cli/output/criteria.h \
	contrib/cli/output/diagnoses.c contrib/cli/output/diagnoses.h \
	contrib/cli/output/document.c contrib/cli/output/document.h \
	contrib/cli/output/flaws.c contrib/cli/output/flaws.h \
	contrib/cli/output/link.c contrib/cli/output/link.h \
	contrib/cli/output/outcome.c contrib/cli/output/outcome.h \
	contrib/cli/output/screen.c contrib/cli/output/screen.h \
	contrib/cli/output/table.c contrib/cli/output/table.h \
	contrib/cli/output/traffic.c contrib/cli/output/traffic.h

contrib_cli_unifabric_SOURCES += \
	contrib/cli/cluster/accounts.c contrib/cli/cluster/accounts.h \
	contrib/cli/cluster/cluster.c contrib/cli/cluster/cluster.h \
	contrib/cli/cluster/echo.c contrib/cli/cluster/echo.h \
	contrib/cli/cluster/farewell.c contrib/cli/cluster/farewell.h \
	contrib/cli/cluster/follow.c contrib/cli/cluster/follow.h \
	contrib/cli/cluster/inventory.c contrib/cli/cluster/inventory.h \
	contrib/cli/cluster/lister.c contrib/cli/cluster/lister.h \
	contrib/cli/cluster/reading.c contrib/cli/cluster/reading.h \
	contrib/cli/cluster/retire.c contrib/cli/cluster/retire.h \
	contrib/cli/cluster/saved.c contrib/cli/cluster/saved.h \
	contrib/cli/cluster/scrape.c contrib/cli/cluster/scrape.h \
	contrib/cli/cluster/selection.c contrib/cli/cluster/selection.h \
	contrib/cli/cluster/shortlist.c contrib/cli/cluster/shortlist.h \
	contrib/cli/cluster/snapshot-file.c contrib/cli/cluster/snapshot-file.h \
	contrib/cli/cluster/standing.c contrib/cli/cluster/standing.h \
	contrib/cli/cluster/traces.c contrib/cli/cluster/traces.h

contrib_cli_unifabric_SOURCES += \
	contrib/cli/daemons/api-client.c contrib/cli/daemons/api-client.h \
	contrib/cli/daemons/capture.c contrib/cli/daemons/capture.h \
	contrib/cli/daemons/catalog.c contrib/cli/daemons/catalog.h \
	contrib/cli/daemons/consult.c contrib/cli/daemons/consult.h \
	contrib/cli/daemons/daemons.c contrib/cli/daemons/daemons.h \
	contrib/cli/daemons/details.c contrib/cli/daemons/details.h \
	contrib/cli/daemons/feed.c contrib/cli/daemons/feed.h \
	contrib/cli/daemons/feed-sources.c contrib/cli/daemons/feed-sources.h \
	contrib/cli/daemons/forecast.c contrib/cli/daemons/forecast.h \
	contrib/cli/daemons/forwarding.c contrib/cli/daemons/forwarding.h \
	contrib/cli/daemons/journey.c contrib/cli/daemons/journey.h \
	contrib/cli/daemons/managers.c contrib/cli/daemons/managers.h \
	contrib/cli/daemons/recent-errors.c contrib/cli/daemons/recent-errors.h \
	contrib/cli/daemons/scout.c contrib/cli/daemons/scout.h \
	contrib/cli/daemons/sieve.c contrib/cli/daemons/sieve.h

contrib_cli_unifabric_SOURCES += \
	contrib/cli/host/discover.c contrib/cli/host/discover.h \
	contrib/cli/host/doctor-cluster.c contrib/cli/host/doctor-cluster.h \
	contrib/cli/host/doctor-crds.c \
	contrib/cli/host/doctor-opensm.c contrib/cli/host/doctor-opensm.h \
	contrib/cli/host/doctor-rights.c \
	contrib/cli/host/errand.c contrib/cli/host/errand.h \
	contrib/cli/host/firmware.c contrib/cli/host/firmware.h \
	contrib/cli/host/here.c contrib/cli/host/here.h \
	contrib/cli/host/meter.c contrib/cli/host/meter.h \
	contrib/cli/host/neighbors.h \
	contrib/cli/host/opensm-files.c contrib/cli/host/opensm-files.h \
	contrib/cli/host/process.c contrib/cli/host/process.h \
	contrib/cli/host/scanner.c contrib/cli/host/scanner.h

contrib_cli_unifabric_SOURCES += \
	contrib/cli/maintenance/actions.c contrib/cli/maintenance/actions.h \
	contrib/cli/maintenance/alarm-actions.c contrib/cli/maintenance/alarm-actions.h \
	contrib/cli/maintenance/cordon.c contrib/cli/maintenance/cordon.h \
	contrib/cli/maintenance/drain-effect.c contrib/cli/maintenance/drain-effect.h \
	contrib/cli/maintenance/drain-view.c contrib/cli/maintenance/drain-view.h \
	contrib/cli/maintenance/drains.c contrib/cli/maintenance/drains.h \
	contrib/cli/maintenance/group-spec.c contrib/cli/maintenance/group-spec.h \
	contrib/cli/maintenance/renames.c contrib/cli/maintenance/renames.h \
	contrib/cli/maintenance/rollout.c contrib/cli/maintenance/rollout.h \
	contrib/cli/maintenance/rollout-choice.c \
	contrib/cli/maintenance/slurm-jobs.c contrib/cli/maintenance/slurm-jobs.h

contrib_cli_unifabric_SOURCES += \
	contrib/cli/review/bulletin.c contrib/cli/review/bulletin.h \
	contrib/cli/review/bulletin-health.c \
	contrib/cli/review/bulletin-news.c \
	contrib/cli/review/bulletin-style.c \
	contrib/cli/review/bulletin-traffic.c \
	contrib/cli/review/bundle.c contrib/cli/review/bundle.h \
	contrib/cli/review/bundle-ibdiagnet.c \
	contrib/cli/review/bundle-opensm.c \
	contrib/cli/review/bundle-secrets.c \
	contrib/cli/review/bundle-sources.h \
	contrib/cli/review/checkup.c contrib/cli/review/checkup.h \
	contrib/cli/review/places.c contrib/cli/review/places.h \
	contrib/cli/review/plan.c contrib/cli/review/plan.h \
	contrib/cli/review/review.c contrib/cli/review/review.h

contrib_cli_unifabric_SOURCES += \
	contrib/cli/ui/archive.c contrib/cli/ui/archive.h \
	contrib/cli/ui/assets.c contrib/cli/ui/assets.h \
	contrib/cli/ui/board.c contrib/cli/ui/board.h \
	contrib/cli/ui/errands.c contrib/cli/ui/errands.h \
	contrib/cli/ui/exchange.c contrib/cli/ui/exchange.h \
	contrib/cli/ui/gate.c contrib/cli/ui/gate.h \
	contrib/cli/ui/httpd.c contrib/cli/ui/httpd.h \
	contrib/cli/ui/invocation.c contrib/cli/ui/invocation.h \
	contrib/cli/ui/leases.c contrib/cli/ui/leases.h \
	contrib/cli/ui/mirror.c contrib/cli/ui/mirror.h \
	contrib/cli/ui/prometheus.c contrib/cli/ui/prometheus.h \
	contrib/cli/ui/relay.c contrib/cli/ui/relay.h \
	contrib/cli/ui/roster.c contrib/cli/ui/roster.h \
	contrib/cli/ui/routes.c contrib/cli/ui/routes.h \
	contrib/cli/ui/runner.c contrib/cli/ui/runner.h \
	contrib/cli/ui/sheet.c contrib/cli/ui/sheet.h \
	contrib/cli/ui/shelf.c contrib/cli/ui/shelf.h \
	contrib/cli/ui/site.h \
	contrib/cli/ui/timeline.c contrib/cli/ui/timeline.h \
	contrib/cli/ui/topology.c contrib/cli/ui/topology.h \
	contrib/cli/ui/warnings.c contrib/cli/ui/warnings.h \
	contrib/cli/ui/wishes.c contrib/cli/ui/wishes.h

contrib_cli_unifabric_SOURCES += \
	contrib/cli/commands/accept.c \
	contrib/cli/commands/alarms.c \
	contrib/cli/commands/cables.c \
	contrib/cli/commands/ceph.c \
	contrib/cli/commands/check.c \
	contrib/cli/commands/credentials.c \
	contrib/cli/commands/device-group.c \
	contrib/cli/commands/devices.c \
	contrib/cli/commands/diff.c \
	contrib/cli/commands/doctor.c \
	contrib/cli/commands/drain.c \
	contrib/cli/commands/env.c \
	contrib/cli/commands/events.c \
	contrib/cli/commands/export.c \
	contrib/cli/commands/fabrics.c \
	contrib/cli/commands/firmware.c \
	contrib/cli/commands/forget.c \
	contrib/cli/commands/gids.c \
	contrib/cli/commands/groups.c \
	contrib/cli/commands/import.c \
	contrib/cli/commands/links.c \
	contrib/cli/commands/names.c \
	contrib/cli/commands/nodes.c \
	contrib/cli/commands/path.c \
	contrib/cli/commands/pkeys.c \
	contrib/cli/commands/place.c \
	contrib/cli/commands/ports.c \
	contrib/cli/commands/rename.c \
	contrib/cli/commands/report.c \
	contrib/cli/commands/restore.c \
	contrib/cli/commands/slurm-sync.c \
	contrib/cli/commands/snapshot.c \
	contrib/cli/commands/support-bundle.c \
	contrib/cli/commands/switches.c \
	contrib/cli/commands/top.c \
	contrib/cli/commands/tree.c \
	contrib/cli/commands/ui.c \
	contrib/cli/commands/undrain.c \
	contrib/cli/commands/uninstall.c \
	contrib/cli/commands/vports.c

if LLDPD_HOOK
cli_lldpd = lldpd-hook/liblldpd.la
contrib_cli_unifabric_SOURCES += contrib/cli/host/neighbors.c
else
contrib_cli_unifabric_SOURCES += contrib/cli/host/no-neighbors.c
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
