# Apart from libsync, so that only a program that listens needs libmicrohttpd.
noinst_LTLIBRARIES += k8s-sync/libhttp.la
k8s_sync_libhttp_la_LIBADD = $(HTTP_LIBS)
k8s_sync_libhttp_la_SOURCES = \
	k8s-sync/http/endpoint.c k8s-sync/http/endpoint.h \
	k8s-sync/http/pages.c k8s-sync/http/pages.h \
	k8s-sync/http/server.c k8s-sync/http/server.h
