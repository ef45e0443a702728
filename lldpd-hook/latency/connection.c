#include "lldpd-hook/latency/connection.h"

#include <fcntl.h>
#include <time.h>

int64_t uf_monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * UF_NS_PER_MS + now.tv_nsec;
}

bool uf_connection_equip(struct uf_connection_end *end, bool asking)
{
	if (asking && (!(end->completions = ibv_create_comp_channel(end->id->verbs)) ||
		       fcntl(end->completions->fd, F_SETFL, O_NONBLOCK) < 0))
		return false;
	/* It has room for all that a connection can cause, so the answerer never polls it. */
	end->cq = ibv_create_cq(end->id->verbs, UF_LATENCY_MESSAGES + 1, NULL, end->completions, 0);

	struct ibv_qp_init_attr attributes = {
		.send_cq = end->cq,
		.recv_cq = end->cq,
		.cap = { .max_send_wr = 1,
			 .max_recv_wr = asking ? 1 : UF_LATENCY_MESSAGES,
			 .max_send_sge = 1,
			 .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
	};

	return end->cq && !rdma_create_qp(end->id, NULL, &attributes);
}

/* The kernel tells the peer when the ID is destroyed. */
void uf_connection_close(struct uf_connection_end *end)
{
	if (end->id && end->id->qp)
		rdma_destroy_qp(end->id);
	if (end->cq)
		ibv_destroy_cq(end->cq);
	if (end->completions)
		ibv_destroy_comp_channel(end->completions);
	if (end->id)
		rdma_destroy_id(end->id);
	*end = (struct uf_connection_end){ 0 };
}
