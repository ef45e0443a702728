#include "lldpd-hook/latency/answer.h"

#include <string.h>

enum { MOST_FROM_ONE = 3, REST_MS = 1000 };

bool uf_guest_is_expected(const struct rdma_cm_event *request)
{
	const struct rdma_conn_param *said = &request->param.conn;

	return said->private_data_len >= sizeof(UF_LATENCY_GREETING) &&
	       !memcmp(said->private_data, UF_LATENCY_GREETING, sizeof(UF_LATENCY_GREETING));
}

static struct in6_addr origin_of(const struct rdma_cm_id *id)
{
	const struct rdma_addr *ends = &id->route.addr;

	if (ends->dst_addr.sa_family == AF_INET6)
		return ends->dst_sin6.sin6_addr;
	return (struct in6_addr){ .s6_addr32[3] = ends->dst_sin.sin_addr.s_addr };
}

static struct uf_guest *find_place(struct uf_guests *guests, const struct in6_addr *from,
				   int64_t now_ns)
{
	struct uf_guest *vacant = NULL;
	int taken = 0;

	for (size_t i = 0; i < UF_COUNT(guests->places); i++) {
		struct uf_guest *place = &guests->places[i];

		if (!place->end.id && now_ns >= place->rested_ns)
			vacant = place;
		else
			taken += !memcmp(&place->from, from, sizeof(*from));
	}
	return taken < MOST_FROM_ONE ? vacant : NULL;
}

/* A message that is not empty, or one too many, fails the connection. */
static bool welcome(struct uf_connection_end *end)
{
	struct ibv_recv_wr nothing = { 0 }, *bad;

	if (!uf_connection_equip(end, false))
		return false;
	for (int i = 0; i < UF_LATENCY_MESSAGES; i++)
		if (ibv_post_recv(end->id->qp, &nothing, &bad))
			return false;
	return !rdma_accept(end->id, &(struct rdma_conn_param){ 0 });
}

void uf_guests_admit(struct uf_guests *guests, struct rdma_cm_id *id, bool expected)
{
	int64_t now_ns = uf_monotonic_ns();
	struct uf_guest new = {
		.end = { id, .deadline_ns = now_ns + UF_LATENCY_VISIT_MS * UF_NS_PER_MS },
		.from = origin_of(id),
		.rested_ns = now_ns + REST_MS * UF_NS_PER_MS,
	};
	struct uf_guest *place = expected ? find_place(guests, &new.from, now_ns) : NULL;

	if (!place || !welcome(&new.end)) {
		rdma_reject(id, NULL, 0);
		uf_connection_close(&new.end);
	}
	if (place)
		*place = new;
}

void uf_guests_notice(struct uf_guests *guests, const struct rdma_cm_event *event)
{
	for (size_t i = 0; i < UF_COUNT(guests->places); i++)
		if (guests->places[i].end.id == event->id &&
		    event->event != RDMA_CM_EVENT_ESTABLISHED)
			uf_connection_close(&guests->places[i].end);
}

int64_t uf_guests_expire(struct uf_guests *guests, int64_t now_ns)
{
	int64_t next_ns = INT64_MAX;

	for (size_t i = 0; i < UF_COUNT(guests->places); i++) {
		struct uf_connection_end *end = &guests->places[i].end;

		if (end->id && now_ns >= end->deadline_ns)
			uf_connection_close(end);
		else if (end->id)
			next_ns = MIN(next_ns, end->deadline_ns);
	}
	return next_ns;
}
