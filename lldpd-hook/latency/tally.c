#include "lldpd-hook/latency/tally.h"

#include <arpa/inet.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/model/schemas.h"

static const struct uf_histogram_metric latency = {
	{ "unifabric_rdma_latency_seconds",
	  "Time from sending an empty RDMA message to a peer until its NIC has acknowledged it." },
	{ 2e-6, 3e-6, 4e-6, 6e-6, 8e-6, 12e-6, 16e-6, 25e-6, 50e-6, 100e-6, 250e-6, 1e-3, 10e-3,
	  0.1, 1 },
};
static const struct uf_metric failures = { "unifabric_rdma_latency_failures_total",
					   "Visits to a peer that failed." };

static const char *const causes[UF_LATENCY_N_CAUSES] = {
	[UF_LATENCY_LOCAL] = "local",	    [UF_LATENCY_RESOLVE] = "resolve",
	[UF_LATENCY_CONNECT] = "connect",   [UF_LATENCY_REFUSED] = "refused",
	[UF_LATENCY_TRANSFER] = "transfer",
};

static bool parse(const char *text, uint16_t port, union uf_latency_socket *socket)
{
	socket->v6 = (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = htons(port) };
	if (inet_pton(AF_INET6, uf_or(text, ""), &socket->v6.sin6_addr) == 1)
		return true;
	socket->v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
	return inet_pton(AF_INET, uf_or(text, ""), &socket->v4.sin_addr) == 1;
}

static const struct uf_latency_target *find(const struct uf_latency_tally *tally, const char *name)
{
	for (size_t i = 0; i < tally->n_targets; i++)
		if (uf_same(tally->targets[i].peer.name, name))
			return &tally->targets[i];
	return NULL;
}

static void add_target(struct uf_latency_tally *next, const struct uf_latency_tally *old,
		       const struct uf_latency_peer *peer)
{
	const struct uf_latency_target *known = find(old, peer->name);
	struct uf_latency_target target = { 0 };

	if (known && uf_equal(&uf_latency_peer_schema, &known->peer, peer))
		target = *known;
	target.peer = *peer;
	if (peer->name && !find(next, peer->name) && peer->port > 0 && peer->port <= UINT16_MAX &&
	    parse(peer->source, 0, &target.order.source) &&
	    parse(peer->address, (uint16_t)peer->port, &target.order.target))
		next->targets[next->n_targets++] = target;
	else
		uf_log(UF_LOG_WARNING,
		       "ignoring '%s' in status.latencyPeers: it takes a name of its own, an "
		       "address, a port and a source",
		       uf_or(peer->name, ""));
}

bool uf_latency_tally_follow(struct uf_latency_tally *tally, struct uf_latency_peers peers)
{
	peers.n = MIN(peers.n, UF_LATENCY_MOST_PEERS);
	if (uf_equal(&uf_latency_peers_schema, &peers, &tally->given))
		return false;

	struct uf_latency_tally next = { .given = peers };

	uf_adopt(&next.arena, &uf_latency_peers_schema, &next.given);
	if (next.arena.failed) {
		uf_arena_free(&next.arena);
		return false;
	}
	UF_EACH (peer, next.given)
		add_target(&next, tally, peer);
	uf_latency_tally_clear(tally);
	*tally = next;
	return true;
}

void uf_latency_tally_add(struct uf_latency_target *target, const struct uf_latency_report *report)
{
	const struct uf_latency_peer *peer = &target->peer;
	bool failed = report->cause != UF_LATENCY_FINE;

	for (size_t i = 0; i < MIN(report->n_samples, UF_LATENCY_SAMPLES); i++)
		uf_histogram_observe(&latency, &target->times, (double)report->samples_ns[i] / 1e9);
	if (failed)
		target->failures[report->cause < UF_LATENCY_N_CAUSES ? report->cause
								     : UF_LATENCY_LOCAL]++;
	if (failed && !target->failing)
		uf_log(UF_LOG_WARNING, "cannot probe %s at %s from %s: %.*s", peer->name,
		       peer->address, peer->source, (int)sizeof(report->detail), report->detail);
	else if (!failed && target->failing)
		uf_log(UF_LOG_INFO, "can probe %s again", peer->name);
	target->failing = failed;
	target->order.ticket = 0;
}

enum { N_LABELS = 3 };

static void label(const struct uf_latency_peer *peer, struct uf_metric_label labels[N_LABELS])
{
	labels[0] = (struct uf_metric_label){ "peer", peer->name };
	labels[1] = (struct uf_metric_label){ "peer_group", peer->same_group ? "same" : "other" };
	labels[2] = (struct uf_metric_label){ "rdma_device", peer->device };
}

void uf_latency_tally_write(const struct uf_latency_tally *tally, FILE *out)
{
	const struct uf_latency_target *end = tally->targets + tally->n_targets;
	struct uf_metric_label labels[N_LABELS + 1];

	if (!tally->n_targets)
		return;
	uf_histogram_describe(out, &latency);
	for (const struct uf_latency_target *target = tally->targets; target < end; target++) {
		label(&target->peer, labels);
		uf_histogram_sample(out, &latency, labels, N_LABELS, &target->times);
	}
	uf_metric_describe(out, &failures);
	for (const struct uf_latency_target *target = tally->targets; target < end; target++) {
		label(&target->peer, labels);
		for (int cause = UF_LATENCY_LOCAL; cause < UF_LATENCY_N_CAUSES; cause++) {
			labels[N_LABELS] = (struct uf_metric_label){ "cause", causes[cause] };
			uf_metric_sample(out, &failures, labels, N_LABELS + 1,
					 target->failures[cause]);
		}
	}
}

void uf_latency_tally_clear(struct uf_latency_tally *tally)
{
	uf_arena_free(&tally->arena);
	*tally = (struct uf_latency_tally){ 0 };
}
