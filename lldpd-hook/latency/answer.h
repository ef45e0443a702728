/* Lets other hosts measure. The NIC acknowledges their messages by itself, so all there is to do is
 * to admit a bounded number of connections, and to end them. */
#pragma once

#include "lldpd-hook/latency/connection.h"

enum { UF_LATENCY_MOST_GUESTS = 16 };

struct uf_guest {
	struct uf_connection_end end;
	struct in6_addr from;
	int64_t rested_ns; /* The place is not taken again before, which bounds the rate. */
};

/* All zero is empty. */
struct uf_guests {
	struct uf_guest places[UF_LATENCY_MOST_GUESTS];
};

/* Whether a request for a connection comes from a hook. */
bool uf_guest_is_expected(const struct rdma_cm_event *request);

/* Takes the ID of a request, and accepts or rejects it. */
void uf_guests_admit(struct uf_guests *guests, struct rdma_cm_id *id, bool expected);

/* Takes any other event, and ignores it unless it is a guest's. */
void uf_guests_notice(struct uf_guests *guests, const struct rdma_cm_event *event);

/* Ends the connections whose time is over at 'now_ns', and returns when the next one's is. */
int64_t uf_guests_expire(struct uf_guests *guests, int64_t now_ns);
