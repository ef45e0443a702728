k8s_sync_libsync_la_SOURCES += \
	k8s-sync/events/backlog.c k8s-sync/events/backlog.h \
	k8s-sync/events/channel.c k8s-sync/events/channel.h \
	k8s-sync/events/file.c \
	k8s-sync/events/journal.c k8s-sync/events/journal.h \
	k8s-sync/events/kubernetes.c \
	k8s-sync/events/notice.c k8s-sync/events/notice.h \
	k8s-sync/events/output.c k8s-sync/events/output.h \
	k8s-sync/events/syslog.c \
	k8s-sync/events/webhook.c

# A library of its own, for the sake of its flags.
noinst_LTLIBRARIES += k8s-sync/events/libtraps.la
k8s_sync_libsync_la_LIBADD += k8s-sync/events/libtraps.la
k8s_sync_events_libtraps_la_SOURCES = k8s-sync/events/snmp.c k8s-sync/events/snmp.h
k8s_sync_events_libtraps_la_CPPFLAGS = $(AM_CPPFLAGS) \
	-DUF_LIBDIR_TO_LIBEXECDIR="\"`realpath -ms --relative-to='$(libdir)' '$(pkglibexecdir)'`\"" \
	-DUF_BINDIR_TO_LIBEXECDIR="\"`realpath -ms --relative-to='$(bindir)' '$(pkglibexecdir)'`\"" \
	-DUF_SBINDIR_TO_LIBEXECDIR="\"`realpath -ms --relative-to='$(sbindir)' '$(pkglibexecdir)'`\""

pkglibexec_PROGRAMS += k8s-sync/events/trap-sender
k8s_sync_events_trap_sender_SOURCES = k8s-sync/events/trap-sender.c k8s-sync/events/snmp.h
k8s_sync_events_trap_sender_CPPFLAGS = $(AM_CPPFLAGS) $(SNMP_CFLAGS)
k8s_sync_events_trap_sender_LDADD = k8s-sync/libsync.la $(SNMP_LIBS)
