#include "contrib/cli/maintenance/slurm-jobs.h"

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/schedule/hostlist.h"
#include "contrib/cli/maintenance/drains.h"
#include "contrib/cli/program.h"
#include "k8s-sync/codec.h"

/* An apply, since a role can confine that to one name, and a create not. */
bool uf_slurm_announce(struct uf_cli *cli)
{
	const char *path = uf_kind_path(&cli->arena, &uf_lease_kind, cli->namespace, UF_SLURM_NAME);
	struct uf_request request = {
		.method = "PATCH",
		.path = uf_sprintf(&cli->arena, "%s?fieldManager=" UF_SLURM_NAME, uf_or(path, "")),
		.content_type = UF_APPLY_PATCH,
		.body = "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: "
			"{name: " UF_SLURM_NAME "}}",
	};
	struct uf_reply reply;
	struct uf_error err;

	if (cli->arena.failed)
		return false;
	uf_client_call(cli->client, &request, &reply);
	if (!uf_reply_ok(&reply)) {
		uf_kind_explain(&uf_lease_kind, cli->client, &reply, &err);
		uf_log(UF_LOG_WARNING, "a drain may not wait for the Slurm jobs on a Node: %s",
		       err.text);
	}
	cJSON_Delete(reply.json);
	return uf_reply_ok(&reply);
}

struct sighting {
	const struct uf_map *names;
	struct uf_map nodes; /* By Slurm's name. */
	struct uf_strings suspended;
};

/* A node whose jobs are all suspended shows as idle. */
static int read_suspended(struct uf_cli *cli, struct uf_strings *nodes)
{
	const char *text;
	int status = uf_program_run(cli, "squeue",
				    (const char *[]){ "squeue", "--all", "--noheader",
						      "--states=SUSPENDED,STOPPED", "--format=%N",
						      NULL },
				    &text);

	if (status)
		return status;

	struct uf_strings lists = uf_strings_split(&cli->arena, text, "\n");

	uf_strings_make_set(&lists);
	UF_EACH (list, lists)
		if (uf_hostlist_expand(&cli->arena, *list, nodes, &cli->err) < 0)
			return uf_wrap(&cli->err, UF_EXIT_UNREACHABLE, "what squeue printed");
	return 0;
}

static struct uf_slurm_host judge(const struct sighting *sighting, const char *host)
{
	const char *name = uf_map_get(sighting->names, host);
	const struct uf_slurm_node *node = uf_map_get(&sighting->nodes, name);

	if (!node)
		return (struct uf_slurm_host){ host, .state = UF_SLURM_ABSENT };

	const char *why = uf_slurm_node_occupation(node);

	if (!why && uf_strings_have(sighting->suspended, name))
		why = "has a suspended Slurm job";
	return (struct uf_slurm_host){ host, why ? UF_SLURM_BUSY : UF_SLURM_IDLE, why };
}

static int answer(struct uf_cli *cli, const struct sighting *sighting,
		  const struct uf_maintenance *maintenance)
{
	const struct uf_kind *kind = &uf_maintenance_kind;
	const char *path = uf_kind_path(&cli->arena, kind, NULL, maintenance->meta.name);
	struct uf_maintenance patch = { .answers.slurm.request = maintenance->status.request };

	UF_EACH (host, maintenance->status.hosts)
		UF_APPEND(&cli->arena, &patch.answers.slurm.hosts, judge(sighting, *host));
	if (uf_equal(&uf_slurm_answer_schema, &patch.answers.slurm, &maintenance->answers.slurm))
		return 0;
	return uf_cluster_send(cli, kind, "PATCH",
			       uf_sprintf(&cli->arena, "%s/status", uf_or(path, "")),
			       uf_encode(&uf_maintenance_schema, &patch, UF_ENCODE_PLAIN), NULL);
}

static bool waits(const struct uf_maintenance *maintenance)
{
	const struct uf_maintenance_status *status = &maintenance->status;

	return status->hosts.n && (status->phase == UF_MAINTENANCE_WAITING || status->busy.n);
}

/* The answer must be there already when an unchecked host's link comes up. */
static bool needs_answer(const struct uf_maintenance *maintenance)
{
	return waits(maintenance) || maintenance->status.unchecked.n;
}

int uf_slurm_answer(struct uf_cli *cli, const struct uf_map *names, uf_slurm_reader *read_nodes,
		    bool *awaited)
{
	struct sighting sighting = { .names = names };
	struct uf_slurm_nodes nodes = { 0 };
	struct uf_maintenances all;
	bool needed = false;
	int status = uf_drains_fetch(cli, &all);

	UF_EACH (each, all) {
		*awaited |= waits(each);
		needed |= needs_answer(each);
	}
	if (status || !needed)
		return status;

	/* A job may be suspended or resumed while we look, so the nodes are read in between. */
	status = read_suspended(cli, &sighting.suspended) ?: read_nodes(cli, NULL, &nodes) ?: read_suspended(cli, &sighting.suspended);
	UF_EACH (node, nodes)
		cli->arena.failed |= uf_map_put(&sighting.nodes, node->name, node) < 0;
	UF_EACH (each, all)
		if (!status && needs_answer(each))
			status = answer(cli, &sighting, each);
	uf_map_clear(&sighting.nodes, NULL);
	return status;
}
