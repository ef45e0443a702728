/* How one cluster stands, as read from an agent's caches at one moment, for other threads. */
#pragma once

#include <stdio.h>

#include "common/model/rules.h"
#include "k8s-sync/standings.h"

struct uf_overview_fabric {
	const char *name;
	bool has_publisher, held;
};

enum uf_alarm_handling { UF_UNHANDLED, UF_ACKNOWLEDGED, UF_SILENCED, UF_N_HANDLINGS };

struct uf_overview {
	struct uf_arena arena; /* Holds the overview itself too. */
	struct uf_overview *next;
	size_t index; /* Of the cluster, in the config. */
	const char *cluster_name;
	int64_t expires_ms;	  /* Leases lapse and silences end with no change in any cache. */
	struct uf_host_facts own; /* The NICs in a hook's FabricNode. */
	struct uf_latency_peers latency_peers;

	bool sees_leases; /* Else the rest is not known. */
	bool has_leader;
	struct uf_overview_fabrics UF_LIST(struct uf_overview_fabric) fabrics;

	/* The courier's own, which it changes only through the board. NULL unless we lead. */
	const struct uf_standings *standings;
	bool lists_hosts; /* The detail allows a series for each. */

	bool sees_alarms; /* Else the rest is not known. Only active ones are counted. */
	size_t alarms[UF_CRITICAL + 1][UF_N_HANDLINGS], alarms_by_rule[UF_N_RULES];
};

/* The caches that labels need must be current. Returns NULL if memory ran out. */
struct uf_overview *uf_overview_take(const struct uf_cluster *cluster, bool is_hook,
				     const struct uf_standings *standings, int64_t now_ms);

/* Accepts NULL. */
void uf_overview_free(struct uf_overview *overview);

/* Writes those that 'next' links, in Prometheus's text format. */
void uf_overviews_write_metrics(const struct uf_overview *overviews, FILE *out);
