/* Hands the topology to schedulers. The formats are in common/export. */
#include "common/export/export.h"

#include <stdlib.h>

#include "common/base/log.h"
#include "common/base/replace.h"
#include "common/base/text.h"
#include "contrib/cli/cluster/follow.h"
#include "contrib/cli/cluster/saved.h"
#include "contrib/cli/cluster/selection.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/program.h"
#include "contrib/cli/words.h"

struct job {
	const struct uf_exporter *exporter;
	struct uf_export options;
	struct uf_strings names;
	bool command_due; /* The file has changed, and --exec has not succeeded since. */
};

static int choose_exporter(struct uf_cli *cli, struct job *job)
{
	struct uf_guess guess = { .typed = cli->arguments.n == 1 ? cli->arguments.items[0] : "" };
	struct uf_strings all = { 0 };

	for (job->exporter = uf_exporters; job->exporter->name; job->exporter++) {
		if (!strcasecmp(job->exporter->name, guess.typed))
			return 0;
		uf_guess_consider(&guess, job->exporter->name);
		uf_strings_add(&cli->arena, &all, job->exporter->name);
	}
	if (!*guess.typed)
		return uf_cli_misuse(cli, "give one format: %s", uf_some_of(&cli->arena, all));
	return uf_cli_fail(cli, UF_EXIT_USAGE, "'%s' is none of %s%s", guess.typed,
			   uf_some_of(&cli->arena, all), uf_guess_hint(&cli->arena, &guess));
}

static bool suits(enum uf_format format, unsigned traits)
{
	if (format == UF_JSON || format == UF_YAML)
		return traits & UF_EXPORT_DOCUMENT;
	return format == UF_WIDE ? traits & UF_EXPORT_SWITCHES : format == UF_TABLE;
}

static int check_flags(struct uf_cli *cli, const struct uf_exporter *exporter)
{
	bool watch = uf_cli_flag(cli, UF_FLAG_WATCH);

	if (!suits(cli->format, exporter->traits))
		return uf_cli_misuse(cli, "%s cannot be written as %s", exporter->name,
				     uf_cli_flag(cli, UF_FLAG_OUTPUT));
	if (!(exporter->traits & UF_EXPORT_HOSTS) && (watch || uf_cli_flag(cli, UF_FLAG_HOSTS)))
		return uf_cli_misuse(cli, "%s names labels and no hosts, so it takes no %s",
				     exporter->name, watch ? "--watch" : "--hosts");
	if (!(exporter->traits & UF_EXPORT_BLOCKS) &&
	    (uf_cli_flag(cli, UF_FLAG_BLOCKS) || uf_cli_flag(cli, UF_FLAG_BLOCK_SIZES)))
		return uf_cli_misuse(cli, "%s has no blocks", exporter->name);
	if (watch && uf_cli_flag(cli, UF_FLAG_FROM))
		return uf_cli_misuse(cli, "--watch follows a cluster: with --from, run the export "
					  "after each scan, with -f and --exec");
	if (!uf_cli_flag(cli, UF_FLAG_FILE) && (watch || uf_cli_flag(cli, UF_FLAG_EXEC)))
		return uf_cli_misuse(cli, "%s needs -f FILE", watch ? "--watch" : "--exec");
	if (uf_same(uf_cli_flag(cli, UF_FLAG_FILE), "-"))
		return uf_cli_misuse(cli, "for standard output, leave -f out");
	return 0;
}

static int read_options(struct uf_cli *cli, struct uf_export *options)
{
	const char *blocks = uf_cli_flag(cli, UF_FLAG_BLOCKS) ?: "groups";
	const char *sizes = uf_cli_flag(cli, UF_FLAG_BLOCK_SIZES);

	options->scanned = uf_cli_flag(cli, UF_FLAG_FROM);
	options->wide = cli->format == UF_WIDE;
	options->nvlink = !strcasecmp(blocks, "nvlink");
	if (!options->nvlink && strcasecmp(blocks, "groups") != 0)
		return uf_cli_misuse(cli, "--blocks is groups or nvlink, not '%s'", blocks);
	if (options->nvlink && options->scanned)
		return uf_cli_misuse(cli, "a scan has no NVLink domains: they come from Nodes");
	if (sizes && uf_block_sizes_parse(&cli->arena, sizes, &options->block_sizes, &cli->err) < 0)
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--block-sizes");
	return 0;
}

/* kubectl takes several objects as documents in YAML, and as a List in JSON. */
static bool print_json(FILE *out, cJSON *document, bool objects)
{
	cJSON *list = objects ? cJSON_Parse("{\"apiVersion\": \"v1\", \"kind\": \"List\"}") : NULL;
	char *text = NULL;

	if (!objects || cJSON_AddItemReferenceToObject(list, "items", document))
		text = cJSON_Print(list ?: document);

	bool printed = text && fprintf(out, "%s\n", text) > 0;

	cJSON_free(text);
	cJSON_Delete(list);
	return printed;
}

static bool print_yaml(FILE *out, const cJSON *document, bool objects)
{
	const cJSON *object;

	if (!objects)
		return fputs("---\n", out) != EOF && uf_yaml_print(out, document);
	cJSON_ArrayForEach (object, document)
		if (fputs("---\n", out) == EOF || !uf_yaml_print(out, object))
			return false;
	return true;
}

/* The caller frees '*text', whatever the result. */
static int render(struct uf_cli *cli, const struct uf_exporter *exporter, struct uf_export *export,
		  char **text)
{
	bool objects = exporter->traits & UF_EXPORT_OBJECTS;
	size_t size;

	if (!(export->out = open_memstream(text, &size)))
		return uf_cli_no_memory(cli);

	int rc = uf_export_run(exporter, export);

	if (!rc && export->document &&
	    !(cli->format == UF_JSON ? print_json(export->out, export->document, objects)
				     : print_yaml(export->out, export->document, objects)))
		rc = -ENOMEM;
	cJSON_Delete(export->document);
	if (ferror(export->out))
		rc = -ENOMEM;
	if (fclose(export->out) || rc == -ENOMEM)
		return uf_cli_no_memory(cli);
	UF_EACH (warning, export->warnings)
		uf_log(UF_LOG_WARNING, "%s", *warning);
	return rc ? uf_cli_fail(cli, UF_EXIT_FINDINGS, "%s", export->err.text) : 0;
}

static int deliver(struct uf_cli *cli, struct job *job, const char *text)
{
	const char *path = uf_cli_flag(cli, UF_FLAG_FILE);
	const char *command = uf_cli_flag(cli, UF_FLAG_EXEC);

	if (!path) {
		fputs(text, stdout);
		return 0;
	}

	int written = uf_replace_file(path, text, &cli->err);

	if (written < 0)
		return UF_EXIT_UNREACHABLE;
	if (written)
		uf_outcome_add(cli, "export", job->exporter->name, "wrote %s", path);
	job->command_due |= written && command;
	if (!job->command_due)
		return 0;

	int status = uf_program_run(cli, "--exec",
				    (const char *[]){ "/bin/sh", "-c", command, NULL }, NULL);

	job->command_due = status;
	if (!status)
		uf_outcome_add(cli, "export", job->exporter->name, "ran %s", command);
	return status;
}

/* A host has no verdict for a moment after its FabricNode is made, or made again. And one whose
 * FabricNode was deleted is not gone until a leader has taken it out of its group. */
static int await_leader(struct uf_cli *cli, const struct uf_inventory *inventory,
			struct uf_host_refs hosts)
{
	UF_EACH (group, inventory->groups)
		UF_EACH (member, group->status.nodes)
			if (member->name && !UF_FIND(inventory->hosts, member->name))
				return uf_cli_fail(
					cli, UF_EXIT_FINDINGS,
					"%s stays as it is until the FabricNode %s is back, or a "
					"leader has taken it out of its group",
					uf_cli_flag(cli, UF_FLAG_FILE), member->name);
	UF_EACH (host, hosts)
		if ((*host)->facts.compute.n && !(*host)->verdict.conditions.n)
			return uf_cli_fail(cli, UF_EXIT_FINDINGS,
					   "%s stays as it is until a leader has judged every host",
					   uf_cli_flag(cli, UF_FLAG_FILE));
	return 0;
}

static int export_inventory(struct uf_cli *cli, struct uf_inventory *inventory, void *context)
{
	struct job *job = context;
	struct uf_export export = job->options;
	char *text = NULL;

	export.arena = &cli->arena;
	export.switches = inventory->switches;

	int status =
		uf_selection_find(cli, inventory, job->names, &export.hosts, &export.spellings);

	if (!status && uf_cli_flag(cli, UF_FLAG_FILE))
		status = await_leader(cli, inventory, export.hosts);
	status = status ?: render(cli, job->exporter, &export, &text) ?: deliver(cli, job, text);
	uf_map_clear(&export.spellings, NULL);
	free(text);
	return status;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct job job = { 0 };
	int status = choose_exporter(cli, &job)
			     ?: check_flags(cli, job.exporter)
			     ?: read_options(cli, &job.options) ?: uf_selection_parse(cli, &job.names);

	if (status)
		return status;

	unsigned traits = job.exporter->traits;

	if (!job.options.scanned && traits & UF_EXPORT_HOSTS)
		return uf_follow(cli, &(struct uf_follower){ traits & UF_EXPORT_SWITCHES,
							     export_inventory, .context = &job });
	if (job.options.scanned)
		status = uf_saved_scans_read(cli, &uf_switch_kind, &inventory);
	if (inventory.snapshot && inventory.snapshot->origin == UF_FROM_CLUSTER)
		job.options.scanned = false;
	status = status ?: export_inventory(cli, &inventory, &job);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_export_command = {
	.name = "export",
	.summary = "Write the topology for a scheduler, or for Graphviz",
	.usage = "export FORMAT [flags]\n"
		 "export FORMAT -f FILE [--watch] [--exec COMMAND] [flags]\n",
	.help = "  slurm-tree    topology.conf for topology/tree\n"
		"  slurm-block   topology.conf for topology/block\n"
		"  slurm-yaml    topology.yaml with both, for Slurm 25.05 and later\n"
		"  kueue         a Topology, and a ResourceFlavor of the healthy Nodes\n"
		"  kai           a Topology for the KAI scheduler\n"
		"  volcano       a HyperNode for each domain\n"
		"  dot           a drawing; -o wide gives every switch and host its own box\n"
		"\n"
		"What is YAML can also be had with -o json. Slurm gets short host names, or the\n"
		"names in --hosts. FILE is never emptied: with nothing to export it stays.\n",
	.examples = "# Slurm's tree, for the hosts that Slurm has\n"
		    "export slurm-tree --hosts 'gpu[001-256]'\n"
		    "# Keep it current\n"
		    "export slurm-tree -f topology.conf --watch --exec 'scontrol reconf'\n"
		    "# Set up Kueue\n"
		    "export kueue | kubectl apply -f -\n"
		    "# Draw a saved scan\n"
		    "export dot --from scan.txt | dot -Tsvg > fabric.svg\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(WATCH), UF_TAKES(HOSTS), UF_TAKES(FILE), UF_TAKES(EXEC),
		   UF_TAKES(BLOCKS), UF_TAKES(BLOCK_SIZES) },
	.run = run,
};
