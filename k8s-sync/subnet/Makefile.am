# What the plugin and import share to keep a subnet's counters.
k8s_sync_libsync_la_SOURCES += \
	k8s-sync/subnet/pass.h \
	k8s-sync/subnet/plotter.c k8s-sync/subnet/plotter.h \
	k8s-sync/subnet/poller.c k8s-sync/subnet/poller.h \
	k8s-sync/subnet/shelf.c k8s-sync/subnet/shelf.h

# Apart from libsync, since it listens.
noinst_LTLIBRARIES += k8s-sync/libstation.la
k8s_sync_libstation_la_LIBADD = k8s-sync/libhttp.la
k8s_sync_libstation_la_SOURCES = k8s-sync/subnet/station.c k8s-sync/subnet/station.h
