/* How one cluster stands, as read from an agent's caches at one moment, for other threads. */
#pragma once

#include <stdio.h>

#include "common/model/rules.h"
#include "k8s-sync/cluster.h"

struct uf_surveyed_fabric {
	const char *name;
	bool has_publisher, held;
};

struct uf_surveyed_group {
	const char *name;
	int64_t hosts, healthy_hosts;
};

struct uf_surveyed_host {
	const char *name, *group, *reason;
	bool healthy;
};

enum uf_alarm_handling { UF_UNHANDLED, UF_ACKNOWLEDGED, UF_SILENCED, UF_N_HANDLINGS };

struct uf_survey {
	struct uf_arena arena; /* Holds the survey itself too. */
	struct uf_survey *next;
	size_t index; /* Of the cluster, in the config. */
	const char *cluster_name;
	struct uf_host_facts own; /* The NICs in a hook's FabricNode. */
	struct uf_latency_peers latency_peers;

	bool sees_leases; /* Else the rest is not known. */
	bool has_leader;
	struct uf_surveyed_fabrics UF_LIST(struct uf_surveyed_fabric) fabrics;

	bool leading; /* The same. */
	size_t n_healthy, n_unhealthy, n_stale;
	struct uf_surveyed_groups UF_LIST(struct uf_surveyed_group) groups;
	struct uf_surveyed_hosts UF_LIST(struct uf_surveyed_host) hosts; /* If the detail allows. */

	bool sees_alarms; /* The same. Only active ones are counted. */
	size_t alarms[UF_CRITICAL + 1][UF_N_HANDLINGS], alarms_by_rule[UF_N_RULES];
};

/* The caches that labels need must be current. Returns NULL if memory ran out. */
struct uf_survey *uf_survey_take(const struct uf_cluster *cluster, bool is_hook, bool leading,
				 int64_t now_ms);

/* Accepts NULL. */
void uf_survey_free(struct uf_survey *survey);

/* Writes those that 'next' links, in Prometheus's text format. */
void uf_surveys_write_metrics(const struct uf_survey *surveys, FILE *out);
