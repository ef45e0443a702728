/* The clients of a server, and who must go when there are too many. Nothing here reads a clock. */
#pragma once

#include <sys/socket.h>

#include "common/base/util.h"

enum {
	UF_HTTP_MOST_CLIENTS = 32,
	/* The other places are kept for those who have yet to ask, so that probes get in. */
	UF_HTTP_MOST_READERS = 24,
	UF_HTTP_MOST_HELD = 8 << 20,
	UF_HTTP_STALLED_MS = 2000,
};

/* All zero is a free place. */
struct uf_http_client {
	uint64_t number; /* In the order of arrival, from 1. */
	int fd;
	struct sockaddr_storage peer;
	struct MHD_Connection *connection; /* NULL until its first byte has come. */
	bool handed_over;		   /* The library owns the descriptor. */
	bool encrypted;
	bool reading;	  /* It has asked, and is being answered. */
	int64_t moved_ms; /* When it arrived, asked, or last took a block. */
	uint64_t taken;	  /* Bytes. */
	size_t held;	  /* Bytes of its answer that wait in our memory. */
};

/* All zero is empty. */
struct uf_crowd {
	struct uf_http_client clients[UF_HTTP_MOST_CLIENTS];
	uint64_t arrivals, moves;
};

#define UF_CROWD_EACH(client, crowd)                                     \
	for (struct uf_http_client *client = (crowd)->clients;           \
	     client < (crowd)->clients + UF_HTTP_MOST_CLIENTS; client++) \
		if (client->number)

/* Takes 'fd'. With no place free, the oldest client that has not asked is cut off. */
struct uf_http_client *uf_crowd_admit(struct uf_crowd *crowd, int fd, int64_t now_ms);

/* Returns NULL for one that was cut off. */
struct uf_http_client *uf_crowd_find(struct uf_crowd *crowd,
				     const struct MHD_Connection *connection);

/* Notes that 'client' is being answered. If that is a reader or a byte too many, others are cut
 * off: first those that have stalled, then those that have got the least far. */
void uf_crowd_seat(struct uf_crowd *crowd, struct uf_http_client *client, size_t held,
		   int64_t now_ms);

/* Cuts off those that have not moved for 'patience_ms'. Returns when the next one is due. */
int64_t uf_crowd_thin(struct uf_crowd *crowd, int64_t patience_ms, int64_t now_ms);

void uf_http_cut_off(struct uf_http_client *client);
