/* What the roles that one thread plays in one cluster share. */
#pragma once

#include "common/config/config.h"
#include "common/model/names.h"
#include "k8s-sync/lease.h"
#include "k8s-sync/writer.h"

enum uf_cache_id {
	UF_HOSTS,
	UF_LEASES,
	UF_NODES,
	UF_FABRICS,
	UF_SWITCHES,
	UF_GROUPS,
	UF_CONFIG_MAPS,
	/* Labels never wait for the rest, whose CRDs or rights an upgrade may not have added. A
	 * role that reads one of them must see for itself that it is current. */
	UF_N_VITAL_CACHES,
	UF_ALARMS = UF_N_VITAL_CACHES,
	UF_DEVICE_GROUPS,
	UF_MAINTENANCES,
	UF_ACTIONS,
	UF_SECRETS, /* The endpoint's alone. */
	UF_N_CACHES,
};

struct uf_cluster {
	struct uf_arena arena;
	const struct uf_config *config;
	const char *name; /* NULL if the config gives it none. */
	size_t index;	  /* In the config. */
	const char *namespace;
	const char *host_name; /* Ours. */
	const char *identity;  /* Of this process, as the holder of Leases. */
	int wake_fd;	       /* An eventfd, with which another thread can wake this one. */
	struct uf_journal *journal;
	struct uf_monitors *monitors; /* NULL in a program that keeps no counters. */
	struct uf_plotter *plotter;   /* May be NULL. */
	struct uf_client *client;
	struct uf_writer writer;
	struct uf_cache caches[UF_N_CACHES]; /* Those that no role needs are all zero. */
	struct uf_name_index nodes;	     /* Follows the cache of Nodes. */
	size_t n_gnmi_switches;		     /* In their cache. */
};

static inline const void *uf_cluster_get(const struct uf_cluster *cluster, enum uf_cache_id cache,
					 const char *name)
{
	return uf_cache_get(&cluster->caches[cache], name);
}

static inline struct uf_queue uf_cluster_queue(struct uf_cluster *cluster, enum uf_cache_id cache,
					       uf_planner *plan, void *context)
{
	return (struct uf_queue){ &cluster->writer, &cluster->caches[cache], plan,
				  .context = context };
}

/* Returns a link for the Lease whose name is 'prefix' and 'name'. A failure shows in the arena. */
static inline struct uf_lease_link uf_cluster_lease(struct uf_cluster *cluster, const char *prefix,
						    const char *name)
{
	return (struct uf_lease_link){ cluster->client, cluster->namespace,
				       uf_sprintf(&cluster->arena, "%s%s", prefix, name),
				       .identity = cluster->identity };
}
