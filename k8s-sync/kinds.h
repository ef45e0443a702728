/* The kinds of object that we read or write, and where the API server keeps them. */
#pragma once

#include "common/base/error.h"
#include "common/model/schemas.h"
#include "k8s-sync/client/client.h"

#define UF_API "unifabric.io/v1beta1"
#define UF_API_PATH "/apis/" UF_API

#define UF_LEADER_NAME "unifabric-leader"     /* The Lease, and the ConfigMap. */
#define UF_SWITCHES_NAME "unifabric-switches" /* The Lease, and its holder as a field manager. */
#define UF_SLURM_NAME "unifabric-slurm" /* A Lease that nobody holds: the cluster has Slurm. */
#define UF_FABRIC_LEASE_PREFIX "unifabric-fabric-"
#define UF_HOST_LEASE_PREFIX "unifabric-host-"
#define UF_CLASH_LEASE_PREFIX "unifabric-clash-" /* Of a storage host whose name is taken. */

/* Field managers. The leader's is UF_LEADER_NAME, and a fabric's is the name of its Lease. */
#define UF_HOOK_MANAGER "unifabric-hook"
#define UF_TELEMETRY_MANAGER "unifabric-telemetry" /* Shared, so that a successor replaces all. */

#define UF_MERGE_PATCH "application/merge-patch+json"
#define UF_APPLY_PATCH "application/apply-patch+yaml"
#define UF_ACCEPT_METADATA(suffix) \
	"application/json;as=PartialObjectMetadata" suffix ";g=meta.k8s.io;v=v1"

struct uf_kind {
	const char *api_version, *name, *plural;
	const struct uf_schema *schema; /* NULL if only an administrator deals with it. */
	bool namespaced;
	bool metadata_only; /* We ask for nothing else of it. */
	bool bulky;	    /* One can be 100 kB, so fewer are listed at a time. */
};

extern const struct uf_kind uf_host_kind, uf_group_kind, uf_switch_kind, uf_fabric_kind;
extern const struct uf_kind uf_alarm_kind, uf_device_group_kind, uf_maintenance_kind,
	uf_action_kind;
extern const struct uf_kind uf_node_kind, uf_lease_kind, uf_config_map_kind, uf_secret_kind;

/* Returns the path of the object 'name', or with NULL that of the collection. 'namespace' counts
 * only for kinds that have one. */
char *uf_kind_path(struct uf_arena *arena, const struct uf_kind *kind, const char *namespace,
		   const char *name);

/* Returns 'object' as JSON with its apiVersion and kind, for the caller to delete, or NULL. */
cJSON *uf_kind_encode(const struct uf_kind *kind, const void *object);

/* The same for an object that is JSON already, which this deletes. 'members' may be NULL. */
cJSON *uf_kind_wrap(const struct uf_kind *kind, cJSON *members);

/* Whether 'names', from a CRD or from discovery, has the category that only our CRDs have. */
bool uf_is_in_our_category(const cJSON *names);

/* In place of an HTTP status: the kind of that name in the cluster is another product's. */
enum { UF_STATUS_FOREIGN_KIND = -1 };

/* Says why a request about 'kind' failed and, where that is known, what mends it. */
void uf_kind_explain(const struct uf_kind *kind, const struct uf_client *client,
		     const struct uf_reply *reply, struct uf_error *err);
