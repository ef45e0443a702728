#include "contrib/cli/flags.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "contrib/cli/commands.h"
#include "contrib/cli/words.h"

static const struct {
	const char *name;
	const char *value; /* NULL if it takes none. */
	const char *help;
	char letter;
} flags[] = {
	[UF_FLAG_FROM] = { "--from", "[NAME=]FILE", "read a saved scan or a snapshot; repeatable" },
	[UF_FLAG_ONLY] = { "--only", "CHECKS", "make only these checks; repeatable" },
	[UF_FLAG_SKIP] = { "--skip", "CHECKS", "leave these out; repeatable" },
	[UF_FLAG_ROOT_GUIDS] = { "--root-guids", NULL,
				 "print OpenSM's root_guid_file, and no more" },
	[UF_FLAG_PLAN] = { "--plan", "FILE", "compare with this CSV of cables, or snapshot" },
	[UF_FLAG_FABRIC] = { "--fabric", "NAME", "the fabric's name (default: infiniband.fabric)" },
	[UF_FLAG_WHERE] = { "--where", "COLUMN=VALUE",
			    "only such rows, or with != the others; repeatable" },
	[UF_FLAG_MEMBERS] = { "--members", NULL, "a row for each port in each partition" },
	[UF_FLAG_SCAN] = { "--scan", NULL, "discover the subnet that this host is on" },
	[UF_FLAG_WATCH] = { "--watch", NULL, "keep at it until stopped" },
	[UF_FLAG_INTERVAL] = { "--interval", "DURATION", "the pause between scans (default: 30s)" },
	[UF_FLAG_CA] = { "--ca", "NAME", "the adapter to scan from, such as mlx5_0" },
	[UF_FLAG_PORT] = { "--port", "N", "its port (default: the first that is active)" },
	[UF_FLAG_SELECTOR] = { "--selector", "TERMS", "as in kind=switch,tier=1,LABEL=VALUE" },
	[UF_FLAG_GROUP] = { "--group", "GROUP", "a group's hosts and switches" },
	[UF_FLAG_HOSTS] = { "--hosts", "LIST", "hosts, as in gpu[01-04,07],login1" },
	[UF_FLAG_ROLE] = { "--role", "ROLE", "storage, hook, opensm, leader or report" },
	[UF_FLAG_NAME] = { "--name", "NAME", "the machine's name" },
	[UF_FLAG_REVOKE] = { "--revoke", NULL, "end the identity, and all its tokens" },
	[UF_FLAG_SCRAPE] = { "--scrape", "ADDRESS",
			     "only print objects for Prometheus to scrape it" },
	[UF_FLAG_FILE] = { "--file", "FILE", "replace this file, if it would change", 'f' },
	[UF_FLAG_DIR] = { "--dir", "FOLDER", "write latest.html and a dated copy there" },
	[UF_FLAG_KEEP] = { "--keep", "N", "how many dated pages stay (default: 30)" },
	[UF_FLAG_BASELINE] = { "--baseline", "FILE",
			       "show the changes since this snapshot or scan" },
	[UF_FLAG_LOG] = { "--log", "FILE", "add the end of this log; repeatable" },
	[UF_FLAG_NO_IBDIAGNET] = { "--no-ibdiagnet", NULL, "do not run ibdiagnet" },
	[UF_FLAG_EXEC] = { "--exec", "COMMAND", "run this shell command after the file changed" },
	[UF_FLAG_BLOCKS] = { "--blocks", "KIND", "what a block is: groups (default) or nvlink" },
	[UF_FLAG_BLOCK_SIZES] = { "--block-sizes", "LIST", "Slurm's BlockSizes, as in 16,64" },
	[UF_FLAG_DRY_RUN] = { "--dry-run", NULL, "say what would be done, and change nothing" },
	[UF_FLAG_REASON] = { "--reason", "TEXT", "why, for others to read" },
	[UF_FLAG_FORCE] = { "--force", NULL, "do not wait for jobs" },
	[UF_FLAG_CORDON] = { "--cordon", NULL, "cordon the Nodes too, with your own rights" },
	[UF_FLAG_TIMEOUT] = { "--timeout", "DURATION", "how long to wait" },
	[UF_FLAG_MAX_DRAINED] = { "--max-drained", "PERCENT",
				  "the most hosts to have drained (default: 50)" },
	[UF_FLAG_IMAGE] = { "--image", "NAME", "a file in the plugin's firmwareDir" },
	[UF_FLAG_CLEAR] = { "--clear", NULL, "take back the name that it was given" },
	[UF_FLAG_YES] = { "--yes", NULL, "do it, and do not only list it" },
	[UF_FLAG_CEPH_CONF] = { "--ceph-conf", "FILE", "default: /etc/ceph/ceph.conf" },
	[UF_FLAG_CEPH_DUMP] = { "--ceph-dump", "FILE",
				"from 'ceph config dump -f json'; - is stdin" },
	[UF_FLAG_COMMANDS] = { "--commands", NULL, "print 'ceph config set' lines, not a file" },
	[UF_FLAG_CLUSTER] = { "--cluster", "NAME", "passed by Ceph to its hook, and not used" },
	[UF_FLAG_ID] = { "--id", "ID", "the same" },
	[UF_FLAG_TYPE] = { "--type", "TYPE", "the kind of daemon that asks (default: osd)" },
	[UF_FLAG_OPENSM] = { "--opensm", "BINARY", "an OpenSM to check, as before an upgrade" },
	[UF_FLAG_OPENSM_CONF] = { "--opensm-conf", "FILE", "default: the one that OpenSM uses" },
	[UF_FLAG_DEVICE] = { "--device", "NAME", "only of this name, ID or glob; repeatable" },
	[UF_FLAG_SEVERITY] = { "--severity", "LEVEL", "at least info, warning, minor or critical" },
	[UF_FLAG_SINCE] = { "--since", "TIME", "a duration ago, as in 2h, or a time in RFC 3339" },
	[UF_FLAG_UNTIL] = { "--until", "TIME", "the same, for the latest" },
	[UF_FLAG_FOR] = { "--for", "DURATION", "how long a silence lasts (default: 1h)" },
	[UF_FLAG_COMMENT] = { "--comment", "TEXT", "a note for others, kept with the alarm" },
	[UF_FLAG_FOLLOW] = { "--follow", NULL, "print new ones as they come, until stopped" },
	[UF_FLAG_ONCE] = { "--once", NULL, "print one snapshot, also on a terminal" },
	[UF_FLAG_ROUTES] = { "--routes", "FILE", "forwarding tables, from dump_fts; repeatable" },
	[UF_FLAG_LISTEN] = { "--listen", "ADDRESS:PORT", "on loopback (default: any free port)" },
	[UF_FLAG_PROMETHEUS] = { "--prometheus", "URL", "for charts of more than the last hour" },
	[UF_FLAG_READ_ONLY] = { "--read-only", NULL, "offer no actions" },
	[UF_FLAG_ENDPOINT] = { "--endpoint", "URL",
			       "ask this daemon, not the cluster's; repeatable" },
	[UF_FLAG_TOKEN_FILE] = { "--token-file", "FILE",
				 "the token for https (default: the Secret's)" },
	[UF_FLAG_CA_FILE] = { "--ca-file", "FILE", "the only CA to trust (default: the Secret's)" },
	[UF_FLAG_SERVER_NAME] = { "--server-name", "NAME", "the name in the daemons' certificate" },
	[UF_FLAG_OUTPUT] = { "--output", "FORMAT", "table, wide, json, yaml or csv", 'o' },
	[UF_FLAG_CONFIG] = { "--config", "FILE", "default: " UF_CONFIG_PATH },
	[UF_FLAG_KUBECONFIG] = { "--kubeconfig", "FILE",
				 "default: the config's, else as for kubectl" },
	[UF_FLAG_CONTEXT] = { "--context", "NAME", "the kubeconfig's context to use" },
	[UF_FLAG_NODE_NAME_MAP] = { "--node-name-map", "FILE",
				    "names for GUIDs, as in infiniband-diags" },
	[UF_FLAG_HELP] = { "--help", NULL, "show help, also for one command", 'h' },
	[UF_FLAG_VERSION] = { "--version", NULL, "show the version" },
};

static const char *const formats[] = {
	[UF_TABLE] = "table", [UF_WIDE] = "wide", [UF_JSON] = "json",
	[UF_YAML] = "yaml",   [UF_CSV] = "csv",
};

/* What getopt_long() returns for an argument, and for the first long flag. */
enum { ARGUMENT = 1, FIRST_FLAG = 256 };

const char *uf_flag_name(enum uf_flag flag)
{
	return flags[flag].name;
}

bool uf_flag_is_taken(const struct uf_command *command, enum uf_flag flag)
{
	return flag >= UF_FLAG_OUTPUT || (command && command->takes[flag]);
}

static int refuse_flag(struct uf_cli *cli, const char *word)
{
	struct uf_guess guess = { .typed = uf_strndup(&cli->arena, word, strcspn(word, "=")) };

	if (!guess.typed)
		return uf_cli_no_memory(cli);
	for (enum uf_flag flag = 0; flag < UF_N_FLAGS; flag++)
		if (strlen(guess.typed) > 2 &&
		    (!cli->command || uf_flag_is_taken(cli->command, flag)))
			uf_guess_consider(&guess, flags[flag].name);
	if (uf_same(guess.best, guess.typed))
		return uf_cli_misuse(cli, "%s takes no value", guess.typed);
	return uf_cli_misuse(cli, "unknown flag %s%s", guess.typed,
			     uf_guess_hint(&cli->arena, &guess));
}

static int take_argument(struct uf_cli *cli, const char *word)
{
	if (cli->command)
		uf_strings_add(&cli->arena, &cli->arguments, word);
	else if (uf_same(word, "help"))
		uf_strings_add(&cli->arena, &cli->flags[UF_FLAG_HELP], "");
	else
		return uf_command_choose(cli, word);
	return 0;
}

/* 'code' is what getopt_long() made of 'word'. */
static int take(struct uf_cli *cli, int code, const char *word)
{
	if (code == ARGUMENT)
		return take_argument(cli, word);
	for (enum uf_flag flag = 0; flag < UF_N_FLAGS; flag++) {
		if (code != FIRST_FLAG + (int)flag && code != flags[flag].letter)
			continue;
		if (flags[flag].value && !*optarg)
			return uf_cli_misuse(cli, "%s needs a value", flags[flag].name);
		uf_strings_add(&cli->arena, &cli->flags[flag], flags[flag].value ? optarg : "");
		return 0;
	}
	return code == ':' ? uf_cli_misuse(cli, "%s needs a value", word) : refuse_flag(cli, word);
}

static int choose_format(struct uf_cli *cli)
{
	const char *name = uf_cli_flag(cli, UF_FLAG_OUTPUT) ?: formats[UF_TABLE];

	name += *name == '='; /* kubectl takes -o=json. */
	for (cli->format = 0; cli->format < UF_COUNT(formats); cli->format++)
		if (!strcasecmp(name, formats[cli->format]))
			return 0;
	return uf_cli_fail(cli, UF_EXIT_USAGE, "unknown output format '%s': choose %s", name,
			   flags[UF_FLAG_OUTPUT].help);
}

int uf_flags_parse(struct uf_cli *cli, int argc, char **argv)
{
	struct option options[UF_N_FLAGS + 1] = { 0 };
	int status = 0;

	for (int flag = 0; flag < UF_N_FLAGS; flag++)
		options[flag] = (struct option){
			.name = flags[flag].name + strlen("--"),
			.has_arg = flags[flag].value ? required_argument : no_argument,
			.val = FIRST_FLAG + flag,
		};
	while (!status) {
		const char *word = argv[MIN(optind, argc)];
		int code = getopt_long(argc, argv, "-:f:ho:", options, NULL);

		if (code < 0)
			break;
		status = take(cli, code, word);
	}
	while (!status && optind < argc)
		status = take_argument(cli, argv[optind++]);
	for (enum uf_flag flag = 0; !status && cli->command && flag < UF_N_FLAGS; flag++)
		if (cli->flags[flag].n && !uf_flag_is_taken(cli->command, flag))
			status = uf_cli_misuse(cli, "%s does not take %s", cli->command->name,
					       flags[flag].name);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	return status ?: choose_format(cli);
}

static void print_flag(const struct uf_command *command, enum uf_flag flag)
{
	const char *own = command && command->flag_help ? command->flag_help[flag] : NULL;
	const char *value = command && command->flag_values ? command->flag_values[flag] : NULL;
	char letter[] = { '-', flags[flag].letter, ',', '\0' }, syntax[32];

	snprintf(syntax, sizeof(syntax), "%s %s", flags[flag].name, value ?: flags[flag].value ?: "");
	printf("  %-3s %-21s %s\n", flags[flag].letter ? letter : "", syntax,
	       own ?: flags[flag].help);
}

void uf_flags_print_help(const struct uf_command *command)
{
	if (command && memchr(command->takes, true, sizeof(command->takes)))
		puts("\nFlags:");
	for (enum uf_flag flag = 0; flag < UF_N_FLAGS; flag++) {
		if (flag == UF_FLAG_OUTPUT)
			puts("\nFlags of every command:");
		if (uf_flag_is_taken(command, flag))
			print_flag(command, flag);
	}
}
