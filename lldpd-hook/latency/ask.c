#include "lldpd-hook/latency/ask.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { RESOLVE_MS = 3000, MOST_RETRIES = 7 };

/* Waking from an interrupt takes longer than a round trip, so a message is awaited awake at first.
 * In a time that is longer than this, waking up is a small part. */
#define AWAKE_NS UF_NS_PER_MS

static void fail(struct uf_visit *visit, enum uf_latency_cause cause, const char *what,
		 const char *why)
{
	visit->over = true;
	visit->report.cause = cause;
	snprintf(visit->report.detail, sizeof(visit->report.detail), "%s: %s", what, why);
}

static const char *doing(const struct uf_visit *visit)
{
	if (visit->stage == UF_LATENCY_RESOLVE)
		return "resolving its address";
	return visit->stage == UF_LATENCY_CONNECT ? "connecting" : "sending";
}

static void give_up(struct uf_visit *visit, const char *why)
{
	fail(visit, visit->stage, doing(visit), why);
}

static void send_one(struct uf_visit *visit)
{
	struct ibv_send_wr message = { .opcode = IBV_WR_SEND }, *bad;

	visit->n_sent++;
	visit->sent_ns = uf_monotonic_ns();

	int rc = ibv_post_send(visit->end.id->qp, &message, &bad);

	if (rc)
		fail(visit, UF_LATENCY_LOCAL, doing(visit), strerror(rc));
}

/* Returns as ibv_poll_cq() does. After 0, the completion will raise an event. */
static int await(struct uf_visit *visit, struct ibv_wc *completion)
{
	int n;

	while (!(n = ibv_poll_cq(visit->end.cq, 1, completion)))
		if (uf_monotonic_ns() - visit->sent_ns > AWAKE_NS)
			return ibv_req_notify_cq(visit->end.cq, 0)
				       ? -1
				       : ibv_poll_cq(visit->end.cq, 1, completion);
	return n;
}

static void measure(struct uf_visit *visit)
{
	struct uf_latency_report *report = &visit->report;
	struct ibv_wc completion;

	for (int n; !visit->over && (n = await(visit, &completion));) {
		int64_t took_ns = uf_monotonic_ns() - visit->sent_ns;

		if (n < 0) {
			fail(visit, UF_LATENCY_LOCAL, doing(visit), "the completion queue failed");
		} else if (completion.status != IBV_WC_SUCCESS) {
			give_up(visit, ibv_wc_status_str(completion.status));
		} else {
			if (visit->n_sent > 1)
				report->samples_ns[report->n_samples++] = took_ns;
			visit->over = visit->n_sent == UF_LATENCY_MESSAGES;
		}
		if (!visit->over)
			send_one(visit);
	}
}

static void connect_to_peer(struct uf_visit *visit)
{
	struct rdma_conn_param request = { .private_data = UF_LATENCY_GREETING,
					   .private_data_len = sizeof(UF_LATENCY_GREETING),
					   .retry_count = MOST_RETRIES };

	visit->stage = UF_LATENCY_CONNECT;
	if (!uf_connection_equip(&visit->end, true))
		fail(visit, UF_LATENCY_LOCAL, "making a queue pair", strerror(errno));
	else if (rdma_connect(visit->end.id, &request))
		give_up(visit, strerror(errno));
}

void uf_visit_begin(struct uf_visit *visit, struct rdma_event_channel *channel,
		    struct uf_latency_order order)
{
	*visit = (struct uf_visit){
		.end.deadline_ns = uf_monotonic_ns() + UF_LATENCY_VISIT_MS * UF_NS_PER_MS,
		.stage = UF_LATENCY_RESOLVE,
		.report.ticket = order.ticket,
	};
	if (rdma_create_id(channel, &visit->end.id, NULL, RDMA_PS_TCP) ||
	    rdma_bind_addr(visit->end.id, &order.source.any))
		fail(visit, UF_LATENCY_LOCAL, "binding our address", strerror(errno));
	else if (rdma_resolve_addr(visit->end.id, NULL, &order.target.any, RESOLVE_MS))
		give_up(visit, strerror(errno));
}

void uf_visit_notice(struct uf_visit *visit, const struct rdma_cm_event *event)
{
	if (visit->over)
		return;
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		if (rdma_resolve_route(visit->end.id, RESOLVE_MS))
			give_up(visit, strerror(errno));
		break;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		connect_to_peer(visit);
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		visit->stage = UF_LATENCY_TRANSFER;
		send_one(visit);
		measure(visit);
		break;
	case RDMA_CM_EVENT_REJECTED:
		fail(visit, UF_LATENCY_REFUSED, doing(visit),
		     "refused; is its probe running, on that port?");
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
	case RDMA_CM_EVENT_ADDR_CHANGE:
		fail(visit, UF_LATENCY_LOCAL, doing(visit), rdma_event_str(event->event));
		break;
	default:
		give_up(visit, event->status < 0 ? strerror(-event->status)
						 : rdma_event_str(event->event));
	}
}

void uf_visit_wake(struct uf_visit *visit)
{
	struct ibv_cq *cq;
	void *context;

	if (ibv_get_cq_event(visit->end.completions, &cq, &context)) {
		if (errno != EAGAIN)
			fail(visit, UF_LATENCY_LOCAL, doing(visit), strerror(errno));
		return;
	}
	ibv_ack_cq_events(cq, 1);
	measure(visit);
}

void uf_visit_expire(struct uf_visit *visit)
{
	if (!visit->over)
		give_up(visit, "no answer in time");
}

void uf_visit_close(struct uf_visit *visit)
{
	uf_connection_close(&visit->end);
	*visit = (struct uf_visit){ 0 };
}
