#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "contrib/cli/commands.h"
#include "contrib/cli/flags.h"
#include "contrib/cli/host/scanner.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/terminal.h"
#include "opensm-plugin/reader.h"

static int run(struct uf_cli *cli, int argc, char **argv)
{
	int status = uf_flags_parse(cli, argc, argv);

	if (status)
		return status;
	if (uf_cli_flag(cli, UF_FLAG_VERSION)) {
		puts("unifabric " PACKAGE_VERSION);
		return 0;
	}
	if (uf_cli_flag(cli, UF_FLAG_HELP)) {
		uf_print_help(cli);
		return 0;
	}
	if (!cli->command) {
		uf_print_help(cli);
		return UF_EXIT_USAGE;
	}
	if (!cli->command->loads_config &&
	    uf_config_load(uf_cli_flag(cli, UF_FLAG_CONFIG), &cli->config, &cli->err) < 0)
		return UF_EXIT_USAGE;
	*cli->err.text = '\0'; /* The default config need not exist. */
	status = cli->command->run(cli);
	status = uf_outcomes_print(cli) ?: status;
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

/* A reader that has seen enough, as 'head' does, is no fault. */
static int finish_output(struct uf_cli *cli)
{
	if ((!fflush(stdout) && !ferror(stdout)) || errno == EPIPE)
		return 0;
	return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "cannot write to standard output: %m");
}

int main(int argc, char **argv)
{
	bool plugin = uf_after(program_invocation_short_name, "kubectl-");
	struct uf_cli cli = { .program = plugin ? "kubectl unifabric" : "unifabric" };

	if (uf_same(argv[0], UF_SCANNER_NAME))
		return uf_scanner_main(argc, argv);
	if (uf_reader_is_called(argc, argv))
		return uf_reader_main(argv);
	signal(SIGPIPE, SIG_IGN);
	uf_terminal_setup();

	int status = run(&cli, argc, argv);

	status = finish_output(&cli) ?: status;
	if (status && *cli.err.text)
		uf_log(UF_LOG_ERROR, "%s", cli.err.text);
	if (cli.thread_is_stuck)
		_exit(status); /* exit() could wait for a stream that the thread has locked. */
	uf_client_close(cli.client);
	uf_config_free(cli.config);
	uf_arena_free(&cli.arena);
	return status;
}
