#include "contrib/cli/cluster/cluster.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/libraries.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/list.h"

enum { HTTP_NOT_FOUND = 404, HTTP_CONFLICT = 409 };

const struct uf_kind uf_kubernetes_event_kind = {
	"v1", "Event", "events", &uf_node_schema, .namespaced = true, .metadata_only = true,
};

const struct uf_cluster_config *uf_cluster_choose(const struct uf_cli *cli)
{
	UF_EACH (cluster, cli->config->clusters)
		if (uf_same(cluster->kubeconfig, uf_cli_flag(cli, UF_FLAG_KUBECONFIG)))
			return cluster;
	return cli->config->clusters.items;
}

const char *uf_cluster_kubeconfig(const struct uf_cli *cli)
{
	const char *path =
		uf_cli_flag(cli, UF_FLAG_KUBECONFIG) ?: uf_cluster_choose(cli)->kubeconfig;

	/* A subnet manager's host may have no kubeconfig but the plugin's. */
	return path || getenv("KUBECONFIG") ? path : cli->config->infiniband.kubeconfig;
}

int uf_cluster_connect(struct uf_cli *cli)
{
	const struct uf_cluster_config *cluster = uf_cluster_choose(cli);
	struct uf_client_options options = {
		.kubeconfig = uf_cluster_kubeconfig(cli),
		.context = uf_cli_flag(cli, UF_FLAG_CONTEXT),
		.program = "unifabric",
		.interactive = true,
	};

	if (cli->client)
		return 0;
	if (uf_libraries_load(&cli->err) < 0)
		return UF_EXIT_UNREACHABLE;
	cli->namespace = cluster->namespace;
	if (!uf_client_open(&options, &cli->client, &cli->err))
		return 0;
	if (!options.kubeconfig && cli->command->takes[UF_FLAG_FROM])
		uf_error_set(&cli->err, "%s; or read a saved scan with --from FILE", cli->err.text);
	return UF_EXIT_USAGE;
}

struct wanted {
	struct uf_arena *arena;
	const struct uf_schema *schema;
	void *object;
};

static int take_wanted(void *context, const cJSON *item)
{
	const struct wanted *wanted = context;

	uf_decode(wanted->arena, wanted->schema, item, wanted->object);
	return wanted->arena->failed ? -ENOMEM : 0;
}

/* A list of one name, since the daemons' roles grant 'list' but not 'get'. */
int uf_cluster_get(struct uf_cli *cli, const struct uf_kind *kind, const char *name, void *object)
{
	struct uf_listing listing = {
		.client = cli->client,
		.kind = kind,
		.namespace = cli->namespace,
		.only = name,
		.on_item = take_wanted,
		.context = &(struct wanted){ &cli->arena, kind->schema, object },
	};

	memset(object, 0, kind->schema->size);
	return uf_listing_run(&listing, &cli->err) < 0 ? UF_EXIT_UNREACHABLE : 0;
}

static int take_another(void *context, const cJSON *item)
{
	struct wanted one = *(const struct wanted *)context;

	one.object = uf_list_push(one.arena, one.object, one.schema->size);
	return one.object ? take_wanted(&one, item) : -ENOMEM;
}

int uf_cluster_list(struct uf_cli *cli, const struct uf_kind *kind, struct uf_list *list)
{
	struct uf_listing listing = {
		.client = cli->client,
		.kind = kind,
		.namespace = cli->namespace,
		.on_item = take_another,
		.context = &(struct wanted){ &cli->arena, kind->schema, list },
	};

	if (uf_listing_run(&listing, &cli->err) < 0)
		return UF_EXIT_UNREACHABLE;
	uf_list_sort(list->items, list->n, kind->schema->size, uf_meta_compare);
	return 0;
}

/* Returns the HTTP status, and unless that is a success leaves the reason in 'cli->err'. */
static long call(struct uf_cli *cli, const struct uf_kind *kind, struct uf_request request)
{
	struct uf_reply reply;

	uf_client_call(cli->client, &request, &reply);
	if (!uf_reply_ok(&reply))
		uf_kind_explain(kind, cli->client, &reply, &cli->err);
	cJSON_Delete(reply.json);
	return reply.status;
}

static int exit_status(long http_status)
{
	return uf_reply_ok(&(struct uf_reply){ .status = http_status }) ? 0 : UF_EXIT_UNREACHABLE;
}

static int patch(struct uf_cli *cli, const struct uf_kind *kind, struct uf_request request,
		 bool *conflict)
{
	if (!request.path || !request.body)
		return uf_cli_no_memory(cli);
	request.method = "PATCH";

	long http_status = call(cli, kind, request);

	if (conflict)
		*conflict = http_status == HTTP_CONFLICT;
	return exit_status(http_status);
}

int uf_cluster_write(struct uf_cli *cli, const struct uf_kind *kind, const char *name, cJSON *json)
{
	return uf_cluster_send(cli, kind, name ? "PATCH" : "POST",
			       uf_kind_path(&cli->arena, kind, cli->namespace, name), json, NULL);
}

int uf_cluster_set_spec(struct uf_cli *cli, const struct uf_kind *kind, const struct uf_meta *meta,
			const char *key, cJSON *value, bool *conflict)
{
	cJSON *json = cJSON_CreateObject();
	bool whole = uf_json_add(cJSON_AddObjectToObject(json, "spec"), key, value);

	if (whole && conflict)
		whole = cJSON_AddStringToObject(cJSON_AddObjectToObject(json, "metadata"),
						"resourceVersion", meta->resource_version);

	char *body = whole ? cJSON_PrintUnformatted(json) : NULL;
	struct uf_request request = {
		.path = uf_kind_path(&cli->arena, kind, NULL, meta->name),
		.content_type = UF_MERGE_PATCH,
		.body = body,
	};
	int status = patch(cli, kind, request, conflict);

	cJSON_free(body);
	cJSON_Delete(json);
	return status;
}

int uf_cluster_send(struct uf_cli *cli, const struct uf_kind *kind, const char *method,
		    const char *path, cJSON *body, bool *conflict)
{
	char *text = body && !cli->arena.failed ? cJSON_PrintUnformatted(body) : NULL;
	struct uf_request request = { method, path,
				      .content_type =
					      uf_same(method, "PATCH") ? UF_MERGE_PATCH : NULL,
				      .body = text };
	long http_status = text ? call(cli, kind, request) : 0;
	int status = text ? exit_status(http_status) : uf_cli_no_memory(cli);

	if (conflict)
		*conflict = http_status == HTTP_CONFLICT;
	cJSON_free(text);
	cJSON_Delete(body);
	return status;
}

static int take_away(struct uf_cli *cli, const struct uf_kind *kind, struct uf_request request)
{
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);

	long http_status = call(cli, kind, request);

	if (http_status != HTTP_NOT_FOUND)
		return exit_status(http_status);
	*cli->err.text = '\0';
	return 0;
}

/* An apply drops whatever its field manager owned and no longer names. */
int uf_cluster_withdraw(struct uf_cli *cli, const char *host, const char *fabric)
{
	const struct uf_kind *kind = &uf_host_kind;
	const char *path = uf_kind_path(&cli->arena, kind, NULL, host);
	const char *manager =
		uf_same(fabric, UF_ETHERNET)
			? UF_HOOK_MANAGER
			: uf_sprintf(&cli->arena, UF_FABRIC_LEASE_PREFIX "%s", fabric);

	if (!path || !manager)
		return uf_cli_no_memory(cli);

	struct uf_request request = {
		.method = "PATCH",
		.path = uf_sprintf(&cli->arena, "%s/status?force=true&fieldManager=%s", path,
				   manager),
		.content_type = UF_APPLY_PATCH,
		.body = uf_sprintf(&cli->arena,
				   "{apiVersion: %s, kind: %s, metadata: {name: \"%s\"},"
				   " status: {computeNics: [], storageNics: []}}",
				   kind->api_version, kind->name, host),
	};

	return take_away(cli, kind, request);
}

int uf_cluster_delete(struct uf_cli *cli, const struct uf_kind *kind, const char *name)
{
	struct uf_request request = {
		.method = "DELETE", .path = uf_kind_path(&cli->arena, kind, cli->namespace, name)
	};

	return take_away(cli, kind, request);
}

int uf_cluster_delete_labelled(struct uf_cli *cli, const struct uf_kind *kind, const char *key)
{
	const char *path = uf_kind_path(&cli->arena, kind, cli->namespace, NULL);
	struct uf_request request = {
		.method = "DELETE",
		.path = uf_sprintf(&cli->arena, "%s?labelSelector=%s", uf_or(path, ""), key),
		.accept = UF_ACCEPT_METADATA("List") ", application/json",
		.timeout_ms = UF_MINUTE,
	};

	return take_away(cli, kind, request);
}

int uf_cluster_remove_labels(struct uf_cli *cli, const char *node, struct uf_strings keys)
{
	cJSON *json = cJSON_CreateObject();
	cJSON *labels =
		cJSON_AddObjectToObject(cJSON_AddObjectToObject(json, "metadata"), "labels");
	bool whole = true;

	UF_EACH (key, keys)
		whole = whole && cJSON_AddNullToObject(labels, *key);

	char *body = whole ? cJSON_PrintUnformatted(json) : NULL;
	struct uf_request request = {
		.method = "PATCH",
		.path = uf_kind_path(&cli->arena, &uf_node_kind, NULL, node),
		.accept = UF_ACCEPT_METADATA(""),
		.content_type = UF_MERGE_PATCH,
		.body = body,
	};
	int status = body ? take_away(cli, &uf_node_kind, request) : uf_cli_no_memory(cli);

	cJSON_free(body);
	cJSON_Delete(json);
	return status;
}

const char *uf_cluster_holder_of(const struct uf_lease *lease)
{
	bool held = lease->spec.renewed_ms + lease->spec.duration_s * UF_SECOND > uf_wall_ms();

	return held ? uf_or(lease->spec.holder, NULL) : NULL;
}

int uf_cluster_lease_holder(struct uf_cli *cli, const char *prefix, const char *name,
			    const char **holder)
{
	const char *full_name = uf_sprintf(&cli->arena, "%s%s", prefix, name);
	struct uf_lease lease;
	int status = full_name ? uf_cluster_get(cli, &uf_lease_kind, full_name, &lease)
			       : uf_cli_no_memory(cli);

	*holder = status ? NULL : uf_cluster_holder_of(&lease);
	return status;
}
