#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/snapshot/wishes.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/cluster/snapshot-file.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/outcome.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"

struct job {
	struct uf_cli *cli;
	bool dry_run;
	size_t in_place, failures;
};

static const struct uf_kind *resource_of(const struct uf_wish_kind *kind)
{
	const struct uf_kind *const all[] = { &uf_fabric_kind,	     &uf_switch_kind,
					      &uf_host_kind,	     &uf_action_kind,
					      &uf_device_group_kind, &uf_maintenance_kind };
	size_t i = 0;

	while (i + 1 < UF_COUNT(all) && all[i]->schema != kind->schema)
		i++;
	return all[i];
}

static bool has_all(struct uf_pairs have, struct uf_pairs wanted)
{
	UF_EACH (pair, wanted) {
		const char *value = uf_pairs_get(have, pair->key);

		if (!value || !uf_same(value, pair->value))
			return false;
	}
	return true;
}

/* Returns the object to create or, given a 'live' one, the merge patch. A spec that was empty
 * stays as it is now. */
static cJSON *encode(const struct uf_wish_kind *kind, const struct uf_meta *wish,
		     const struct uf_meta *live, bool with_spec)
{
	struct uf_meta meta = { wish->name, .labels = wish->labels,
				.annotations = wish->annotations };
	cJSON *json = uf_encode(&uf_node_schema, &meta, UF_ENCODE_PLAIN);
	const void *spec = uf_wish_spec(kind, wish);
	bool whole = !with_spec ||
		     uf_json_add(json, "spec",
				 live ? uf_merge_patch(kind->spec, uf_wish_spec(kind, live), spec)
				      : uf_encode(kind->spec, spec, UF_ENCODE_PLAIN));

	if (whole)
		return live ? json : uf_kind_wrap(resource_of(kind), json);
	cJSON_Delete(json);
	return NULL;
}

/* Whoever forced a drain knew that day's jobs, and not today's. */
static const char *unforce(const struct uf_meta *wish, const struct uf_meta *live)
{
	struct uf_maintenance_spec *spec = &((struct uf_maintenance *)wish)->spec;
	bool forced = spec->force;

	spec->force = live && ((const struct uf_maintenance *)live)->spec.force;
	return forced && !live ? ", without force" : "";
}

/* A Secret whose name stays may still be sent somewhere new. */
static const char *secret_remark(struct uf_arena *arena, const struct uf_meta *wish)
{
	const struct uf_connection *connection = &((const struct uf_switch *)wish)->spec.connection;

	if (!connection->gnmi.secret_name || !connection->host)
		return "";
	return uf_sprintf(arena, ", to log in to %s with the Secret %s", connection->host,
			  connection->gnmi.secret_name)
		       ?: "";
}

static void restore(struct job *job, const struct uf_wish_kind *kind, const struct uf_meta *wish,
		    const struct uf_meta *live)
{
	struct uf_cli *cli = job->cli;
	const char *lapse = kind->lapse ? kind->lapse(wish, uf_wall_ms()) : NULL;
	bool is_drain = kind->schema == &uf_maintenance_schema;
	const char *remark = is_drain ? unforce(wish, live) : "";
	bool with_spec = kind->is_made(wish) || uf_wish_has_spec(kind, wish);

	if (lapse) {
		uf_outcome_add(cli, kind->type, wish->name, "left out, since %s", lapse);
		return;
	}
	if (!live && !kind->is_made(wish)) {
		job->failures++;
		uf_outcome_add(cli, kind->type, wish->name,
			       "not restored: run this again once it has been published");
		return;
	}
	if (live && with_spec)
		with_spec =
			!uf_equal(kind->spec, uf_wish_spec(kind, wish), uf_wish_spec(kind, live));
	if (live && !with_spec && has_all(live->labels, wish->labels) &&
	    has_all(live->annotations, wish->annotations)) {
		job->in_place++;
		return;
	}
	/* An older end could send traffic over a part that is being worked on, or drain it anew. */
	if (is_drain && live && with_spec) {
		uf_outcome_add(
			cli, kind->type, wish->name,
			"left as it is, since it has been changed: 'unifabric diff' says how");
		return;
	}
	if (with_spec && kind->schema == &uf_switch_schema)
		remark = secret_remark(&cli->arena, wish);

	const char *changes = uf_or(uf_wish_text(&cli->arena, kind, wish, live, with_spec), "");

	if (!job->dry_run && uf_cluster_write(cli, resource_of(kind), live ? wish->name : NULL,
					      encode(kind, wish, live, with_spec))) {
		job->failures++;
		uf_outcome_add(cli, kind->type, wish->name, "not restored: %s", cli->err.text);
		return;
	}
	uf_outcome_add(cli, kind->type, wish->name, "%s%s%s%s%s", job->dry_run ? "would be " : "",
		       live ? "set back" : "created", remark, *changes ? ": " : "", changes);
}

static int restore_kind(struct job *job, const struct uf_wish_kind *kind,
			const struct uf_snapshot *snapshot)
{
	struct uf_cli *cli = job->cli;
	struct uf_wishes objects = uf_wishes_of(&cli->arena, kind, snapshot);
	struct uf_list live = { 0 };
	bool listed = false;

	if (kind->part && !uf_strings_have(snapshot->parts, kind->part))
		uf_log(UF_LOG_WARNING, "the snapshot has no %s, since they could not be read",
		       kind->part);
	UF_EACH (object, objects) {
		if (!uf_is_wish(kind, *object))
			continue;

		int status = listed ? 0 : uf_cluster_list(cli, resource_of(kind), &live);

		if (status)
			return status;
		listed = true;
		restore(job, kind, *object,
			uf_list_search(live.items, live.n, kind->schema->size, *object,
				       uf_meta_compare));
	}
	return 0;
}

static int run(struct uf_cli *cli)
{
	struct job job = { cli, .dry_run = uf_cli_flag(cli, UF_FLAG_DRY_RUN) };
	struct uf_snapshot snapshot;

	if (cli->arguments.n != 1)
		return uf_cli_misuse(cli, "name one snapshot to restore");

	const char *path = cli->arguments.items[0];

	if (uf_snapshot_load(&cli->arena, path, &snapshot, &cli->err) < 0)
		return UF_EXIT_USAGE;
	if (snapshot.origin != UF_FROM_CLUSTER)
		return uf_cli_fail(cli, UF_EXIT_USAGE,
				   "%s was not taken of a cluster, so it holds nothing to restore",
				   uf_file_name(path));

	int status = uf_cluster_connect(cli);

	for (const struct uf_wish_kind *kind = uf_wish_kinds; !status && kind->type; kind++)
		status = restore_kind(&job, kind, &snapshot);
	if (status)
		return status;
	if (!cli->outcomes.n)
		uf_log(UF_LOG_INFO, "%s",
		       job.in_place ? "All that operators wrote is in place already."
				    : "The snapshot holds nothing that an operator wrote.");
	if (!cli->outcomes.n && uf_document_wanted(cli))
		return uf_document_print(cli, "results", 0, NULL, NULL);
	*cli->err.text = '\0';
	return job.failures ? UF_EXIT_FINDINGS : UF_EXIT_FINE;
}

const struct uf_command uf_restore_command = {
	.name = "restore",
	.summary = "Put back what operators wrote, from a snapshot",
	.usage = "restore SNAPSHOT [--dry-run] [flags]\n",
	.help = "Puts back SwitchEndpoints' specs, DeviceGroups, maintenance, switches' names,\n"
		"accepted cabling, and the labels of these objects. It deletes nothing. A\n"
		"maintenance that comes back drains its target again, so look first.\n",
	.examples = "# What would it do?\n"
		    "restore before.json --dry-run\n",
	.takes = { UF_TAKES(DRY_RUN) },
	.run = run,
};
