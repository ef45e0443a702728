# Apart from libsync, so that only a program that listens needs libmicrohttpd.
noinst_LTLIBRARIES += k8s-sync/libhttp.la
k8s_sync_libhttp_la_LIBADD = $(HTTP_LIBS)
k8s_sync_libhttp_la_SOURCES = \
	k8s-sync/http/answer.c k8s-sync/http/answer.h \
	k8s-sync/http/api.c k8s-sync/http/api.h \
	k8s-sync/http/crowd.c k8s-sync/http/crowd.h \
	k8s-sync/http/endpoint.c k8s-sync/http/endpoint.h \
	k8s-sync/http/keys.c k8s-sync/http/keys.h \
	k8s-sync/http/listener.c k8s-sync/http/listener.h \
	k8s-sync/http/logbook.c k8s-sync/http/logbook.h \
	k8s-sync/http/loopback.c k8s-sync/http/loopback.h \
	k8s-sync/http/message.c k8s-sync/http/message.h \
	k8s-sync/http/office.c k8s-sync/http/office.h \
	k8s-sync/http/pages.c k8s-sync/http/pages.h \
	k8s-sync/http/server.c k8s-sync/http/server.h
