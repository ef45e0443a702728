#include "common/base/text.h"
#include "contrib/cli/cluster/traces.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"

static int check_stopped(struct uf_cli *cli, const struct uf_traces *traces)
{
	if (traces->helm_release)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS,
				   "the chart is still installed: first run 'helm uninstall %s'",
				   traces->helm_release);
	if (traces->writers.n)
		return uf_cli_fail(
			cli, UF_EXIT_FINDINGS,
			"a plugin, import or leading hook is running, and would undo this: "
			"first stop %s",
			uf_some_of(&cli->arena, traces->writers));
	return 0;
}

static int remove_trace(struct uf_cli *cli, const struct uf_trace *trace)
{
	if (trace->selector)
		return uf_cluster_delete_labelled(cli, trace->kind, trace->selector);
	return trace->labels.n ? uf_cluster_remove_labels(cli, trace->name, trace->labels)
			       : uf_cluster_delete(cli, trace->kind, trace->name);
}

static void tell(struct uf_cli *cli, const struct uf_trace *trace, const char *verb)
{
	struct uf_arena *arena = &cli->arena;
	const char *kind = uf_or(uf_lower(uf_strdup(arena, trace->kind->name)), "");

	if (trace->labels.n)
		uf_outcome_add(cli, kind, trace->name, "%s the labels %s", verb,
			       uf_or(uf_strings_join(arena, trace->labels, ", "), ""));
	else if (trace->selector)
		uf_outcome_add(cli, kind, trace->name, "%s the %s with the label %s", verb,
			       uf_counted(arena, (int64_t)trace->instances, "object"),
			       trace->selector);
	else if (trace->instances)
		uf_outcome_add(cli, kind, trace->name, "%s it, with its %s", verb,
			       uf_counted(arena, (int64_t)trace->instances, "object"));
	else
		uf_outcome_add(cli, kind, trace->name, "%s it", verb);
}

static int remove_all(struct uf_cli *cli, const struct uf_traces *traces)
{
	int status = check_stopped(cli, traces);

	if (status)
		return status;
	for (size_t i = 0; i < traces->all.n && !status; i++) {
		uf_progress("Removing: %zu of %zu", i, traces->all.n);
		status = remove_trace(cli, &traces->all.items[i]);
		if (!status)
			tell(cli, &traces->all.items[i], "removed");
	}
	uf_progress_end();
	return status ? uf_wrap(&cli->err, status, "run this again to finish") : 0;
}

static void list_all(struct uf_cli *cli, const struct uf_traces *traces)
{
	UF_EACH (trace, traces->all)
		tell(cli, trace, "would remove");
	if (check_stopped(cli, traces))
		uf_log(UF_LOG_WARNING, "%s", cli->err.text);
	uf_log(UF_LOG_INFO, "nothing was changed: add --yes to remove these");
}

static int run(struct uf_cli *cli)
{
	struct uf_traces traces = { 0 };

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "uninstall takes no arguments");

	int status = uf_cluster_connect(cli) ?: uf_traces_find(cli, &traces);

	if (status)
		return status;
	if (!traces.all.n && !traces.helm_release) {
		uf_log(UF_LOG_INFO, "%s has nothing of Unifabric's", uf_client_server(cli->client));
		return uf_document_wanted(cli) ? uf_document_print(cli, "results", 0, NULL, NULL)
					       : 0;
	}
	if (uf_cli_flag(cli, UF_FLAG_YES))
		return remove_all(cli, &traces);
	list_all(cli, &traces);
	return 0;
}

const struct uf_command uf_uninstall_command = {
	.name = "uninstall",
	.summary = "Remove Unifabric's labels and objects from a cluster",
	.usage = "uninstall [--yes] [flags]\n",
	.help = "Lists our labels on Nodes, our CRDs with all their objects, and our roles,\n"
		"policies, identities, Events and Leases. Only --yes removes them, and only once\n"
		"the daemons are stopped. The namespace, your own Secrets and bindings, and the\n"
		"label unifabric.io/deploy stay.\n",
	.examples = "# What would go?\n"
		    "uninstall\n"
		    "uninstall --yes\n",
	.takes = { UF_TAKES(YES) },
	.run = run,
};
