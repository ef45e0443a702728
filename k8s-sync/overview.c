#include "k8s-sync/overview.h"

#include "common/base/text.h"
#include "common/model/alarm.h"
#include "k8s-sync/clock.h"

/* The wall clock may be set. */
#define LONGEST_TRUST_MS UF_MINUTE

static void expire_in(struct uf_overview *overview, int64_t left_ms, int64_t now_ms)
{
	overview->expires_ms = MIN(overview->expires_ms, now_ms + MIN(left_ms, LONGEST_TRUST_MS));
}

static bool is_held(struct uf_overview *overview, const struct uf_cluster *cluster,
		    const char *name, int64_t now_ms)
{
	const struct uf_lease *lease = uf_cluster_get(cluster, UF_LEASES, name);

	if (!lease || !lease->spec.holder)
		return false;

	int64_t left_ms = uf_lease_expiry(&cluster->caches[UF_LEASES], lease) - now_ms;

	if (!uf_cache_saw_change(lease)) {
		int64_t own_ms = uf_lease_own_expiry(lease) - uf_wall_ms();

		left_ms = MIN(left_ms, own_ms);
	}
	if (left_ms > 0)
		expire_in(overview, left_ms, now_ms);
	return left_ms > 0;
}

static void add_leases(struct uf_overview *overview, const struct uf_cluster *cluster,
		       int64_t now_ms)
{
	struct uf_arena *arena = &overview->arena;

	overview->sees_leases = true;
	overview->has_leader = is_held(overview, cluster, UF_LEADER_NAME, now_ms);
	UF_MAP_EACH (each, &cluster->caches[UF_FABRICS].objects) {
		const struct uf_fabric *fabric = each->value;
		const char *lease = uf_sprintf(arena, UF_FABRIC_LEASE_PREFIX "%s", each->key);

		if (!uf_same(each->key, UF_ETHERNET))
			UF_APPEND(arena, &overview->fabrics,
				  { uf_strdup(arena, each->key),
				    is_held(overview, cluster, lease, now_ms),
				    uf_condition_holds(fabric->status.conditions, UF_HELD) });
	}
	if (cluster->n_gnmi_switches)
		UF_APPEND(arena, &overview->fabrics,
			  { UF_ETHERNET, is_held(overview, cluster, UF_SWITCHES_NAME, now_ms),
			    false });
}

static void add_alarms(struct uf_overview *overview, const struct uf_cluster *cluster,
		       int64_t now_ms)
{
	int64_t wall_ms = uf_wall_ms();

	overview->sees_alarms = true;
	UF_MAP_EACH (each, &cluster->caches[UF_ALARMS].objects) {
		const struct uf_alarm *alarm = each->value;
		enum uf_alarm_rule rule = uf_rule_named(alarm->status.rule);
		enum uf_alarm_handling handling = alarm->spec.silenced_until_ms > wall_ms
							  ? UF_SILENCED
						  : alarm->spec.acknowledged ? UF_ACKNOWLEDGED
									     : UF_UNHANDLED;

		if (alarm->status.state != UF_ALARM_ACTIVE)
			continue;
		if (handling == UF_SILENCED)
			expire_in(overview, alarm->spec.silenced_until_ms - wall_ms, now_ms);
		overview->alarms[alarm->status.severity][handling]++;
		if (rule < UF_N_RULES)
			overview->alarms_by_rule[rule]++;
	}
}

struct uf_overview *uf_overview_take(const struct uf_cluster *cluster, bool is_hook,
				     const struct uf_standings *standings, int64_t now_ms)
{
	const struct uf_host *own =
		is_hook ? uf_cluster_get(cluster, UF_HOSTS, cluster->host_name) : NULL;
	struct uf_arena arena = { 0 };
	struct uf_overview *overview = UF_NEW(&arena, struct uf_overview, 1);

	if (!overview)
		return NULL;
	overview->arena = arena;
	overview->index = cluster->index;
	overview->cluster_name = uf_strdup(&overview->arena, cluster->name);
	overview->expires_ms = UF_NEVER;
	overview->standings = standings;
	overview->lists_hosts = cluster->config->telemetry.detail >= UF_DETAIL_DEVICES;
	if (own) {
		overview->own = (struct uf_host_facts){ .compute = own->facts.compute,
							.storage = own->facts.storage };
		overview->latency_peers = own->latency_peers;
	}
	uf_adopt(&overview->arena, &uf_host_facts_schema, &overview->own);
	uf_adopt(&overview->arena, &uf_latency_peers_schema, &overview->latency_peers);
	if (cluster->caches[UF_LEASES].current)
		add_leases(overview, cluster, now_ms);
	if (standings && cluster->caches[UF_ALARMS].current)
		add_alarms(overview, cluster, now_ms);
	if (!overview->arena.failed)
		return overview;
	uf_overview_free(overview);
	return NULL;
}

void uf_overview_free(struct uf_overview *overview)
{
	if (overview)
		uf_arena_free(&overview->arena);
}
