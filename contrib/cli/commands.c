#include "contrib/cli/commands.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/flags.h"
#include "contrib/cli/words.h"

/* In the order of the help. */
/* clang-format off */
#define COMMANDS(X) \
	X(nodes) \
	X(groups) \
	X(switches) \
	X(fabrics) \
	X(links) \
	X(devices) \
	X(ports) \
	X(cables) \
	X(pkeys) \
	X(vports) \
	X(tree) \
	X(path) \
	X(check) \
	X(place) \
	X(alarms) \
	X(events) \
	X(top) \
	X(ui) \
	X(report) \
	X(snapshot) \
	X(diff) \
	X(restore) \
	X(names) \
	X(export) \
	X(slurm_sync) \
	X(import) \
	X(accept) \
	X(forget) \
	X(device_group) \
	X(drain) \
	X(undrain) \
	X(rename) \
	X(firmware) \
	X(doctor) \
	X(support_bundle) \
	X(gids) \
	X(env) \
	X(ceph) \
	X(credentials) \
	X(uninstall)
/* clang-format on */

#define DECLARE(name) extern const struct uf_command uf_##name##_command;
COMMANDS(DECLARE)

#define ADDRESS(name) &uf_##name##_command,
static const struct uf_command *const commands[] = { COMMANDS(ADDRESS) };

static const char examples[] =
	"# Which hosts share their leaf switches?\n"
	"groups\n"
	"# Why is a host unhealthy, and which switch port is to blame?\n"
	"nodes -o wide\n"
	"# With no cluster: look at a scan saved by 'ibnetdiscover > scan.txt'\n"
	"groups --from scan.txt\n"
	"# Publish that scan, and label the Nodes\n"
	"import scan.txt\n";

int uf_command_choose(struct uf_cli *cli, const char *name)
{
	struct uf_guess guess = { .typed = name };

	for (size_t i = 0; i < UF_COUNT(commands); i++) {
		if (uf_same(name, commands[i]->name)) {
			cli->command = commands[i];
			return 0;
		}
		uf_guess_consider(&guess, commands[i]->name);
	}
	return uf_cli_misuse(cli, "unknown command '%s'%s", name,
			     uf_guess_hint(&cli->arena, &guess));
}

/* Puts the program's name before each line that is not a comment. */
static void print_section(const struct uf_cli *cli, const char *title, const char *lines)
{
	printf("\n%s:\n", title);
	for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
		if (*lines == '#')
			printf("  %.*s\n", (int)(end - lines), lines);
		else
			printf("  %s %.*s\n", cli->program, (int)(end - lines), lines);
	}
}

void uf_print_help(const struct uf_cli *cli)
{
	const struct uf_command *command = cli->command;

	if (command) {
		printf("%s.\n", command->summary);
		print_section(cli, "Usage", command->usage);
		printf("\n%s", command->help);
	} else {
		puts("Show how a cluster's InfiniBand and RoCE fabrics are cabled.");
		print_section(cli, "Usage", "COMMAND [flags]\nCOMMAND --help\n");
		puts("\nCommands:");
		for (size_t i = 0; i < UF_COUNT(commands); i++)
			printf("  %-14s %s\n", commands[i]->name, commands[i]->summary);
	}
	print_section(cli, "Examples", command ? command->examples : examples);
	uf_flags_print_help(command);
	puts("\nExit status: 0 fine; 1 findings, differences or a refusal; 2 bad usage or\n"
	     "input; 3 something could not be reached.");
}
