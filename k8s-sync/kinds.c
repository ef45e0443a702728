#include "k8s-sync/kinds.h"

#include <string.h>

#include "common/base/text.h"
#include "common/model/action.h"
#include "common/model/alarm.h"
#include "common/model/device-group.h"
#include "common/model/maintenance.h"
#include "k8s-sync/codec.h"

#define APPLY_CRDS "kubectl apply -f " UF_DATADIR "/crds"

/* clang-format off */
const struct uf_kind
	uf_host_kind = { UF_API, "FabricNode", "fabricnodes", .schema = &uf_host_schema },
	uf_group_kind = { UF_API, "ScaleoutLeafGroup", "scaleoutleafgroups", .schema = &uf_group_schema },
	uf_switch_kind = { UF_API, "SwitchEndpoint", "switchendpoints", .schema = &uf_switch_schema, .bulky = true },
	uf_fabric_kind = { UF_API, "Fabric", "fabrics", .schema = &uf_fabric_schema },
	uf_alarm_kind = { UF_API, "FabricAlarm", "fabricalarms", .schema = &uf_alarm_schema },
	uf_device_group_kind = { UF_API, "DeviceGroup", "devicegroups", .schema = &uf_device_group_schema },
	uf_maintenance_kind = { UF_API, "FabricMaintenance", "fabricmaintenances", .schema = &uf_maintenance_schema, .bulky = true },
	uf_action_kind = { UF_API, "FabricAction", "fabricactions", .schema = &uf_action_schema },
	uf_node_kind = { "v1", "Node", "nodes", &uf_node_schema, .metadata_only = true },
	uf_lease_kind = { "coordination.k8s.io/v1", "Lease", "leases", &uf_lease_schema, .namespaced = true },
	uf_config_map_kind = { "v1", "ConfigMap", "configmaps", &uf_config_map_schema, .namespaced = true },
	/* It has the shape of a ConfigMap, with its values in base64. */
	uf_secret_kind = { "v1", "Secret", "secrets", &uf_config_map_schema, .namespaced = true };
/* clang-format on */

char *uf_kind_path(struct uf_arena *arena, const struct uf_kind *kind, const char *namespace,
		   const char *name)
{
	return uf_sprintf(arena, "/%s/%s%s%s/%s%s%s",
			  strchr(kind->api_version, '/') ? "apis" : "api", kind->api_version,
			  kind->namespaced ? "/namespaces/" : "", kind->namespaced ? namespace : "",
			  kind->plural, name ? "/" : "", uf_or(name, ""));
}

cJSON *uf_kind_wrap(const struct uf_kind *kind, cJSON *members)
{
	cJSON *json = cJSON_CreateObject();
	bool ok = members && cJSON_AddStringToObject(json, "apiVersion", kind->api_version) &&
		  cJSON_AddStringToObject(json, "kind", kind->name);

	while (ok && members->child)
		cJSON_AddItemToArray(json, cJSON_DetachItemViaPointer(members, members->child));
	cJSON_Delete(members);
	if (!ok) {
		cJSON_Delete(json);
		return NULL;
	}
	return json;
}

cJSON *uf_kind_encode(const struct uf_kind *kind, const void *object)
{
	return uf_kind_wrap(kind, uf_encode(kind->schema, object, UF_ENCODE_PLAIN));
}

bool uf_is_in_our_category(const cJSON *names)
{
	const cJSON *category;

	cJSON_ArrayForEach (category, cJSON_GetObjectItemCaseSensitive(names, "categories"))
		if (uf_same(cJSON_GetStringValue(category), "unifabric"))
			return true;
	return false;
}

void uf_kind_explain(const struct uf_kind *kind, const struct uf_client *client,
		     const struct uf_reply *reply, struct uf_error *err)
{
	const char *server = uf_client_server(client), *problem = reply->problem.text;
	bool ours = uf_same(kind->api_version, UF_API);

	if (!reply->status)
		uf_error_set(err, "cannot reach %s: %s", server, problem);
	else if (reply->status == UF_STATUS_FOREIGN_KIND)
		uf_error_set(
			err,
			"the %s CRD of %s is another product's, such as the Go Unifabric's, and "
			"is left alone. The two cannot share a cluster: docs/upgrade.md says how "
			"to move",
			kind->name, server);
	else if (reply->status == 401)
		uf_error_set(err, "%s does not accept our credentials: %s", server, problem);
	else if (reply->status == 403 && strstr(problem, "ValidatingAdmissionPolicy"))
		uf_error_set(err, "%s", problem);
	else if (reply->status == 403 && !kind->schema)
		uf_error_set(err, "%s; this takes an administrator's kubeconfig", problem);
	else if (reply->status == 403)
		uf_error_set(err, "%s; grant it as " UF_DATADIR "/rbac.yaml does", problem);
	else if (ours && reply->status == 404 && !reply->json)
		uf_error_set(err, "%s has no %s CRD: run '" APPLY_CRDS "'", server, kind->name);
	else if (ours &&
		 (strstr(problem, "not declared in schema") || strstr(problem, "unknown field")))
		uf_error_set(err,
			     "the %s CRD is older than this program: run '" APPLY_CRDS "' (%s)",
			     kind->name, problem);
	else
		uf_error_set(err, "%s answered %ld about %s: %s", server, reply->status,
			     kind->plural, problem);
}
