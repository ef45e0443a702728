/* Carries the web view's exchanges over HTTP, on the caller's thread. */
#pragma once

#include "contrib/cli/ui/exchange.h"

enum {
	UF_HTTPD_CONNECTIONS = 128,
	UF_HTTPD_HEADER_LIMIT = 32 << 10,
	UF_HTTPD_IDLE_SECONDS = 30,
};

/* It must not move. */
struct uf_httpd {
	/* The owner sets these three, and zeroes the rest. 'admit' sees a request before its body,
	 * and must refuse one whose length is too great. 'answer' may leave the reply for later. */
	bool (*admit)(void *context, struct uf_exchange *exchange);
	void (*answer)(void *context, struct uf_exchange *exchange);
	void *context;

	char authority[64]; /* As in "127.0.0.1:8080". */
	int fd;		    /* It is readable when there is work. */

	struct MHD_Daemon *daemon;
	struct uf_visit *waiting;
	unsigned int connections;
};

/* 'where' is ADDRESS:PORT, in which port 0 is any. Returns -EINVAL unless that is on loopback. */
int uf_httpd_open(struct uf_httpd *httpd, const char *where, struct uf_error *err);

/* Reads requests, and calls back. */
void uf_httpd_run(struct uf_httpd *httpd);

/* Takes up the replies that have been given since. Returns how long the caller may wait for 'fd'.
 */
int64_t uf_httpd_flush(struct uf_httpd *httpd);

/* Ends every exchange. */
void uf_httpd_close(struct uf_httpd *httpd);
