#include "k8s-sync/latency/matchmaker.h"

#include "common/base/text.h"
#include "common/derive/latency-peers.h"
#include "k8s-sync/clock.h"

/* Longer than the wait for a regrouping, so that a new host has its group by then. */
#define QUIET_MS (2 * UF_SECOND)
#define LONGEST_WAIT_MS UF_MINUTE

static const struct uf_latency_peers *chosen_for(const struct uf_matchmaker *matchmaker,
						 const struct uf_host *host)
{
	static const struct uf_latency_peers nobody;

	return uf_map_get(&matchmaker->chosen, host->meta.name) ?: &nobody;
}

static bool differs(const struct uf_matchmaker *matchmaker, const struct uf_host *host)
{
	return !uf_equal(&uf_latency_peers_schema, chosen_for(matchmaker, host),
			 &host->latency_peers);
}

static void plan(void *context, const char *name UF_UNUSED, const void *stored,
		 struct uf_write *write)
{
	const struct uf_host *host = stored;

	if (host && differs(context, host))
		uf_write_merge_status(write, &host->meta, &uf_latency_peers_schema,
				      chosen_for(context, host));
}

void uf_matchmaker_open(struct uf_matchmaker *matchmaker, struct uf_cluster *cluster)
{
	*matchmaker = (struct uf_matchmaker){
		.queue = uf_cluster_queue(cluster, UF_HOSTS, plan, matchmaker),
	};
}

void uf_matchmaker_close(struct uf_matchmaker *matchmaker)
{
	uf_queue_clear(&matchmaker->queue);
	uf_map_clear(&matchmaker->chosen, NULL);
	uf_arena_free(&matchmaker->arena);
	matchmaker->settle = (struct uf_settle){ 0 };
}

static bool bears_on_choice(const struct uf_host *before, const struct uf_host *after)
{
	if (!uf_latency_takes_part(before) || !uf_latency_takes_part(after))
		return uf_latency_takes_part(before) != uf_latency_takes_part(after);
	return !uf_same(before->verdict.group, after->verdict.group) ||
	       !uf_equal(&uf_latency_probe_schema, &before->latency_probe, &after->latency_probe);
}

void uf_matchmaker_notice(struct uf_matchmaker *matchmaker, const struct uf_kind *kind,
			  const void *before, const void *after)
{
	const struct uf_host *host = after;

	if (!matchmaker->leading || kind != &uf_host_kind)
		return;
	if (bears_on_choice(before, after))
		uf_settle_touch(&matchmaker->settle, uf_monotonic_ms());
	/* Somebody else has changed it, or a write that met a newer version waits for this. */
	else if (host && !matchmaker->settle.pending && differs(matchmaker, host))
		uf_queue_add(&matchmaker->queue, host->meta.name, false);
}

/* Returns false if memory ran out. */
static bool choose(struct uf_matchmaker *matchmaker)
{
	struct uf_arena *arena = &matchmaker->arena;
	struct uf_host_refs hosts = { 0 };

	uf_map_clear(&matchmaker->chosen, NULL);
	uf_arena_free(arena);
	UF_MAP_EACH (each, &matchmaker->queue.cache->objects) {
		const struct uf_host *host = each->value;

		if (uf_latency_takes_part(host) || host->latency_peers.n)
			UF_APPEND(arena, &hosts, host);
	}
	if (!hosts.n)
		return !arena->failed;

	struct uf_latency_peers *peers = uf_latency_choose(arena, hosts);

	for (size_t i = 0; !arena->failed && i < hosts.n; i++) {
		const char *name = hosts.items[i]->meta.name;

		if (peers[i].n && uf_map_put(&matchmaker->chosen, name, &peers[i]) < 0)
			return false;
		if (differs(matchmaker, hosts.items[i]))
			uf_queue_add(&matchmaker->queue, name, false);
	}
	return !arena->failed;
}

int64_t uf_matchmaker_run(struct uf_matchmaker *matchmaker, bool leading, int64_t now_ms)
{
	struct uf_settle *settle = &matchmaker->settle;
	bool restart = leading != matchmaker->leading;

	matchmaker->leading = leading;
	if (!restart && now_ms >= uf_settle_due(settle, QUIET_MS, LONGEST_WAIT_MS)) {
		*settle = (struct uf_settle){ 0 };
		restart = !choose(matchmaker);
	}
	if (restart || matchmaker->queue.overflowed) {
		uf_matchmaker_close(matchmaker);
		if (leading)
			uf_settle_touch(settle, now_ms);
	}
	return uf_settle_due(settle, QUIET_MS, LONGEST_WAIT_MS);
}
