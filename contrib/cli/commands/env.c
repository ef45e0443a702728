#include <stdio.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/machine/environment.h"
#include "contrib/cli/host/here.h"
#include "contrib/cli/output/document.h"

static int print(struct uf_cli *cli, const struct uf_machine *machine, enum uf_library library)
{
	struct uf_environment environment;
	int error = uf_environment_choose(&cli->arena, cli->config, machine, library, &environment,
					  &cli->err);

	UF_EACH (warning, environment.warnings)
		uf_log(UF_LOG_WARNING, "%s", *warning);
	if (error)
		return UF_EXIT_FINDINGS;
	if (uf_document_wanted(cli))
		return uf_document_print_pairs(cli, environment.variables);
	UF_EACH (variable, environment.variables)
		printf("export %s=%s\n", variable->key,
		       uf_shell_word(&cli->arena, variable->value));
	return 0;
}

static int run(struct uf_cli *cli)
{
	const char *library = cli->arguments.n == 1 ? cli->arguments.items[0] : NULL;
	struct uf_machine machine = { 0 };

	if (!uf_same(library, "nccl") && !uf_same(library, "ucx"))
		return uf_cli_misuse(cli, "give 'nccl' or 'ucx'");
	if (cli->format == UF_CSV)
		return uf_cli_misuse(cli, "env does not print CSV");

	int status = uf_here_read(cli, &machine)
			     ?: print(cli, &machine, uf_same(library, "nccl") ? UF_NCCL : UF_UCX);

	uf_arena_free(&machine.arena);
	return status;
}

const struct uf_command uf_env_command = {
	.name = "env",
	.summary = "Print the variables that put NCCL or UCX on this host's NICs",
	.usage = "env nccl|ucx\n",
	.help = "Prints lines for a shell, as in: eval \"$(unifabric env nccl)\"\n"
		"Both get the active compute NICs. On a host that has no compute NIC, UCX gets\n"
		"the storage NICs. A GID index is printed only if one is right for all of them.\n",
	.examples = "# Devices, GID index and interfaces for NCCL\n"
		    "env nccl\n"
		    "# For a launcher that is no shell\n"
		    "env ucx -o json\n",
	.run = run,
};
