#include "k8s-sync/survey.h"

#include "common/base/text.h"
#include "common/model/alarm.h"
#include "k8s-sync/clock.h"

static bool is_held(const struct uf_cluster *cluster, const char *name, int64_t now_ms)
{
	const struct uf_lease *lease = uf_cluster_get(cluster, UF_LEASES, name);

	if (!lease || !lease->spec.holder)
		return false;
	if (!uf_cache_saw_change(lease) && uf_lease_looks_lapsed(lease, uf_wall_ms()))
		return false;
	return now_ms < uf_lease_expiry(&cluster->caches[UF_LEASES], lease);
}

static void survey_leases(struct uf_survey *survey, const struct uf_cluster *cluster,
			  int64_t now_ms)
{
	struct uf_arena *arena = &survey->arena;

	survey->sees_leases = true;
	survey->has_leader = is_held(cluster, UF_LEADER_NAME, now_ms);
	UF_MAP_EACH (each, &cluster->caches[UF_FABRICS].objects) {
		const struct uf_fabric *fabric = each->value;
		const char *lease = uf_sprintf(arena, UF_FABRIC_LEASE_PREFIX "%s", each->key);

		if (!uf_same(each->key, UF_ETHERNET))
			UF_APPEND(arena, &survey->fabrics,
				  { uf_strdup(arena, each->key), is_held(cluster, lease, now_ms),
				    uf_condition_holds(fabric->status.conditions, UF_HELD) });
	}
	UF_MAP_EACH (each, &cluster->caches[UF_SWITCHES].objects)
		if (uf_is_gnmi_switch(each->value)) {
			UF_APPEND(
				arena, &survey->fabrics,
				{ UF_ETHERNET, is_held(cluster, UF_SWITCHES_NAME, now_ms), false });
			break;
		}
}

static void survey_health(struct uf_survey *survey, const struct uf_cluster *cluster)
{
	struct uf_arena *arena = &survey->arena;

	survey->leading = true;
	UF_MAP_EACH (each, &cluster->caches[UF_GROUPS].objects) {
		const struct uf_group *group = each->value;

		UF_APPEND(arena, &survey->groups,
			  { uf_strdup(arena, each->key), group->status.total_nodes,
			    group->status.healthy_nodes });
	}
	UF_MAP_EACH (each, &cluster->caches[UF_HOSTS].objects) {
		const struct uf_host_verdict *verdict = &((struct uf_host *)each->value)->verdict;
		const struct uf_condition *ready = uf_condition_find(verdict->conditions, UF_READY);

		if (!ready)
			continue;
		survey->n_healthy += ready->status == UF_TRUE;
		survey->n_unhealthy += ready->status != UF_TRUE;
		survey->n_stale += uf_condition_holds(verdict->conditions, UF_STALE);
		if (cluster->config->telemetry.detail >= UF_DETAIL_DEVICES)
			UF_APPEND(arena, &survey->hosts,
				  { uf_strdup(arena, each->key), uf_strdup(arena, verdict->group),
				    uf_strdup(arena, ready->reason), ready->status == UF_TRUE });
	}
}

static void survey_alarms(struct uf_survey *survey, const struct uf_cluster *cluster)
{
	int64_t wall_ms = uf_wall_ms();

	survey->sees_alarms = true;
	UF_MAP_EACH (each, &cluster->caches[UF_ALARMS].objects) {
		const struct uf_alarm *alarm = each->value;
		enum uf_alarm_rule rule = uf_rule_named(alarm->status.rule);
		enum uf_alarm_handling handling = alarm->spec.silenced_until_ms > wall_ms
							  ? UF_SILENCED
						  : alarm->spec.acknowledged ? UF_ACKNOWLEDGED
									     : UF_UNHANDLED;

		if (alarm->status.state != UF_ALARM_ACTIVE)
			continue;
		survey->alarms[alarm->status.severity][handling]++;
		if (rule < UF_N_RULES)
			survey->alarms_by_rule[rule]++;
	}
}

struct uf_survey *uf_survey_take(const struct uf_cluster *cluster, bool is_hook, bool leading,
				 int64_t now_ms)
{
	const struct uf_host *own =
		is_hook ? uf_cluster_get(cluster, UF_HOSTS, cluster->host_name) : NULL;
	struct uf_arena arena = { 0 };
	struct uf_survey *survey = UF_NEW(&arena, struct uf_survey, 1);

	if (!survey)
		return NULL;
	survey->arena = arena;
	survey->index = cluster->index;
	survey->cluster_name = uf_strdup(&survey->arena, cluster->name);
	if (own) {
		survey->own = (struct uf_host_facts){ .compute = own->facts.compute,
						      .storage = own->facts.storage };
		survey->latency_peers = own->latency_peers;
	}
	uf_adopt(&survey->arena, &uf_host_facts_schema, &survey->own);
	uf_adopt(&survey->arena, &uf_latency_peers_schema, &survey->latency_peers);
	if (cluster->caches[UF_LEASES].current)
		survey_leases(survey, cluster, now_ms);
	if (leading)
		survey_health(survey, cluster);
	if (leading && cluster->caches[UF_ALARMS].current)
		survey_alarms(survey, cluster);
	if (!survey->arena.failed)
		return survey;
	uf_survey_free(survey);
	return NULL;
}

void uf_survey_free(struct uf_survey *survey)
{
	if (survey)
		uf_arena_free(&survey->arena);
}
