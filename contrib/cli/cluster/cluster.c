#include "contrib/cli/cluster/cluster.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
	const char *plugins = cli->config->infiniband.kubeconfig;

	/* A subnet manager's host may have no kubeconfig but the plugin's, which is root's alone.
	 */
	if (path || getenv("KUBECONFIG") || (plugins && access(plugins, R_OK) && errno == EACCES))
		return path;
	return plugins;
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

static int list_into(struct uf_cli *cli, const struct uf_kind *kind, struct uf_list *list)
{
	struct uf_listing listing = {
		.client = cli->client,
		.kind = kind,
		.namespace = cli->namespace,
		.on_item = take_another,
		.context = &(struct wanted){ &cli->arena, kind->schema, list },
	};
	int rc = uf_listing_run(&listing, &cli->err);

	if (!rc)
		uf_list_sort(list->items, list->n, kind->schema->size, uf_meta_compare);
	return rc;
}

int uf_cluster_list(struct uf_cli *cli, const struct uf_kind *kind, struct uf_list *list)
{
	return list_into(cli, kind, list) < 0 ? UF_EXIT_UNREACHABLE : 0;
}

int uf_cluster_list_if_known(struct uf_cli *cli, const struct uf_kind *kind, struct uf_list *list)
{
	int rc = list_into(cli, kind, list);

	if (rc < 0 && rc != -ENOENT)
		return UF_EXIT_UNREACHABLE;
	*cli->err.text = '\0';
	return 0;
}

/* Returns the HTTP status, and unless that is a success leaves the reason in 'cli->err'. */
static long call(struct uf_cli *cli, const struct uf_kind *kind, struct uf_request request)
{
	struct uf_reply reply;

	if (cli->rehearsing && request.path)
		request.path = uf_sprintf(&cli->arena, "%s%cdryRun=All", request.path,
					  strchr(request.path, '?') ? '&' : '?');
	if (cli->arena.failed) {
		uf_error_set(&cli->err, "out of memory");
		return 0;
	}
	uf_client_call(cli->client, &request, &reply);
	if (!uf_reply_ok(&reply))
		uf_kind_explain(kind, cli->client, &reply, &cli->err);
	cJSON_Delete(reply.json);
	return reply.status;
}

/* The same with 'json' as the body, which it deletes. */
static long call_with(struct uf_cli *cli, const struct uf_kind *kind, struct uf_request request,
		      cJSON *json)
{
	char *text = cJSON_PrintUnformatted(json);

	cli->arena.failed |= !text;
	request.body = text;

	long http_status = call(cli, kind, request);

	cJSON_free(text);
	cJSON_Delete(json);
	return http_status;
}

static int exit_status(long http_status)
{
	return uf_reply_ok(&(struct uf_reply){ .status = http_status }) ? 0 : UF_EXIT_UNREACHABLE;
}

static int unless_gone(struct uf_cli *cli, long http_status)
{
	if (http_status != HTTP_NOT_FOUND)
		return exit_status(http_status);
	*cli->err.text = '\0';
	return 0;
}

int uf_cluster_send(struct uf_cli *cli, const struct uf_kind *kind, const char *method,
		    const char *path, cJSON *body, bool *conflict)
{
	const char *type = uf_same(method, "PATCH") ? UF_MERGE_PATCH : NULL;
	long http_status = call_with(
		cli, kind, (struct uf_request){ method, path, .content_type = type }, body);

	if (conflict)
		*conflict = http_status == HTTP_CONFLICT;
	return exit_status(http_status);
}

int uf_cluster_amend(struct uf_cli *cli, const struct uf_kind *kind, const char *name, cJSON *patch,
		     bool *gone)
{
	struct uf_request request = {
		.method = "PATCH",
		.path = uf_kind_path(&cli->arena, kind, cli->namespace, name),
		.accept = kind->metadata_only ? UF_ACCEPT_METADATA("") : NULL,
		.content_type = UF_MERGE_PATCH,
	};
	long http_status = call_with(cli, kind, request, patch);

	if (gone)
		*gone = http_status == HTTP_NOT_FOUND;
	return unless_gone(cli, http_status);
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

	cli->arena.failed |= !whole;
	return uf_cluster_send(cli, kind, "PATCH",
			       uf_kind_path(&cli->arena, kind, NULL, meta->name), json, conflict);
}

/* Makes 'patch' remove what only 'stored' has. */
static bool add_removals(cJSON *patch, const cJSON *stored)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, stored) {
		cJSON *wanted = cJSON_GetObjectItemCaseSensitive(patch, item->string);

		if (wanted ? cJSON_IsObject(item) && !add_removals(wanted, item)
			   : !cJSON_AddNullToObject(patch, item->string))
			return false;
	}
	return true;
}

cJSON *uf_merge_patch(const struct uf_schema *schema, const void *stored, const void *wanted)
{
	cJSON *patch = uf_encode(schema, wanted, UF_ENCODE_PLAIN);
	cJSON *old = uf_encode(schema, stored, UF_ENCODE_PLAIN);
	bool whole = patch && old && add_removals(patch, old);

	cJSON_Delete(old);
	if (whole)
		return patch;
	cJSON_Delete(patch);
	return NULL;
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

	return unless_gone(cli, call(cli, kind, request));
}

int uf_cluster_delete(struct uf_cli *cli, const struct uf_kind *kind, const char *name)
{
	struct uf_request request = {
		.method = "DELETE", .path = uf_kind_path(&cli->arena, kind, cli->namespace, name)
	};

	return unless_gone(cli, call(cli, kind, request));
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

	return unless_gone(cli, call(cli, kind, request));
}

int uf_cluster_remove_labels(struct uf_cli *cli, const char *node, struct uf_strings keys)
{
	cJSON *json = cJSON_CreateObject();
	cJSON *labels =
		cJSON_AddObjectToObject(cJSON_AddObjectToObject(json, "metadata"), "labels");
	bool whole = true;

	UF_EACH (key, keys)
		whole = whole && cJSON_AddNullToObject(labels, *key);

	cli->arena.failed |= !whole;
	return uf_cluster_amend(cli, &uf_node_kind, node, json, NULL);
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
