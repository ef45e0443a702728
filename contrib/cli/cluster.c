#include "contrib/cli/cluster.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/list.h"

enum { HTTP_CONFLICT = 409 };

/* Of several clusters, the one whose kubeconfig the flag names, and else the first. */
static const struct uf_cluster_config *choose_cluster(const struct uf_cli *cli)
{
	UF_EACH (cluster, cli->config->clusters)
		if (uf_same(cluster->kubeconfig, uf_cli_flag(cli, UF_FLAG_KUBECONFIG)))
			return cluster;
	return cli->config->clusters.items;
}

int uf_cluster_connect(struct uf_cli *cli)
{
	const struct uf_cluster_config *cluster = choose_cluster(cli);
	struct uf_client_options options = {
		.kubeconfig = uf_cli_flag(cli, UF_FLAG_KUBECONFIG) ?: cluster->kubeconfig,
		.context = uf_cli_flag(cli, UF_FLAG_CONTEXT),
		.program = "unifabric",
		.interactive = true,
	};

	if (cli->client)
		return 0;
	/* A subnet manager's host may have no kubeconfig but the plugin's. */
	if (!options.kubeconfig && !getenv("KUBECONFIG"))
		options.kubeconfig = cli->config->infiniband.kubeconfig;
	cli->namespace = cluster->namespace;
	if (!uf_client_open(&options, &cli->client, &cli->err))
		return 0;
	if (!options.kubeconfig && cli->command->flags & UF_TAKES(FROM))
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

static int patch(struct uf_cli *cli, const struct uf_kind *kind, struct uf_request request,
		 bool *conflict)
{
	struct uf_reply reply;

	if (!request.path || !request.body)
		return uf_cli_no_memory(cli);
	request.method = "PATCH";
	uf_client_call(cli->client, &request, &reply);
	if (conflict)
		*conflict = reply.status == HTTP_CONFLICT;
	if (!uf_reply_ok(&reply))
		uf_kind_explain(kind, cli->client, &reply, &cli->err);
	cJSON_Delete(reply.json);
	return uf_reply_ok(&reply) ? 0 : UF_EXIT_UNREACHABLE;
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

/* An apply drops whatever its field manager owned and no longer names. */
int uf_cluster_withdraw_hook(struct uf_cli *cli, const char *host)
{
	const struct uf_kind *kind = &uf_host_kind;
	const char *path = uf_kind_path(&cli->arena, kind, NULL, host);

	if (!path)
		return uf_cli_no_memory(cli);

	struct uf_request request = {
		.path = uf_sprintf(&cli->arena,
				   "%s/status?force=true&fieldManager=" UF_HOOK_MANAGER, path),
		.content_type = UF_APPLY_PATCH,
		.body = uf_sprintf(&cli->arena,
				   "{apiVersion: %s, kind: %s, metadata: {name: \"%s\"},"
				   " status: {computeNics: [], storageNics: []}}",
				   kind->api_version, kind->name, host),
	};

	return patch(cli, kind, request, NULL);
}

int uf_cluster_lease_is_held(struct uf_cli *cli, const char *prefix, const char *name, bool *held)
{
	const char *full_name = uf_sprintf(&cli->arena, "%s%s", prefix, name);
	struct uf_lease lease;
	int status = full_name ? uf_cluster_get(cli, &uf_lease_kind, full_name, &lease)
			       : uf_cli_no_memory(cli);

	if (!status)
		*held = uf_or(lease.spec.holder, NULL) &&
			lease.spec.renewed_ms + lease.spec.duration_s * UF_SECOND > uf_wall_ms();
	return status;
}
