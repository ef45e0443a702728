/* What the commands share. A command is one file, and one row of the table in commands.c.
 *
 * In this folder a function that returns int returns an exit status. One that fails leaves the
 * reason in 'cli->err', for main() to print, unless it has logged several. */
#pragma once

#include "common/base/list.h"
#include "common/config/config.h"
#include "common/model/resources.h"
#include "k8s-sync/client/client.h"

enum { UF_EXIT_FINE, UF_EXIT_FINDINGS, UF_EXIT_USAGE, UF_EXIT_UNREACHABLE };

/* Where infiniband-diags looks. */
#define UF_DEFAULT_NODE_NAME_MAP "/etc/rdma/ib-node-name-map"

/* flags.c describes each. */
enum uf_flag {
	UF_FLAG_FROM,
	UF_FLAG_PLAN,
	UF_FLAG_ONLY,
	UF_FLAG_SKIP,
	UF_FLAG_ROOT_GUIDS,
	UF_FLAG_FABRIC,
	UF_FLAG_WHERE,
	UF_FLAG_MEMBERS,
	UF_FLAG_SCAN,
	UF_FLAG_WATCH,
	UF_FLAG_INTERVAL,
	UF_FLAG_CA,
	UF_FLAG_PORT,
	UF_FLAG_SELECTOR,
	UF_FLAG_GROUP,
	UF_FLAG_HOSTS,
	UF_FLAG_ROLE,
	UF_FLAG_NAME,
	UF_FLAG_REVOKE,
	UF_FLAG_SCRAPE,
	UF_FLAG_FILE,
	UF_FLAG_DIR,
	UF_FLAG_KEEP,
	UF_FLAG_BASELINE,
	UF_FLAG_LOG,
	UF_FLAG_NO_IBDIAGNET,
	UF_FLAG_EXEC,
	UF_FLAG_BLOCKS,
	UF_FLAG_BLOCK_SIZES,
	UF_FLAG_DRY_RUN,
	UF_FLAG_REASON,
	UF_FLAG_FORCE,
	UF_FLAG_CORDON,
	UF_FLAG_TIMEOUT,
	UF_FLAG_MAX_DRAINED,
	UF_FLAG_IMAGE,
	UF_FLAG_CLEAR,
	UF_FLAG_YES,
	UF_FLAG_CEPH_CONF,
	UF_FLAG_CEPH_DUMP,
	UF_FLAG_OPENSM,
	UF_FLAG_OPENSM_CONF,
	UF_FLAG_COMMANDS,
	UF_FLAG_CLUSTER,
	UF_FLAG_ID,
	UF_FLAG_TYPE,
	UF_FLAG_DEVICE,
	UF_FLAG_SEVERITY,
	UF_FLAG_SINCE,
	UF_FLAG_UNTIL,
	UF_FLAG_FOR,
	UF_FLAG_COMMENT,
	UF_FLAG_FOLLOW,
	UF_FLAG_ONCE,
	UF_FLAG_ROUTES,
	UF_FLAG_LISTEN,
	UF_FLAG_PROMETHEUS,
	UF_FLAG_READ_ONLY,
	UF_FLAG_ENDPOINT,
	UF_FLAG_TOKEN_FILE,
	UF_FLAG_CA_FILE,
	UF_FLAG_SERVER_NAME,
	/* Every command takes the rest. */
	UF_FLAG_OUTPUT,
	UF_FLAG_CONFIG,
	UF_FLAG_KUBECONFIG,
	UF_FLAG_CONTEXT,
	UF_FLAG_NODE_NAME_MAP,
	UF_FLAG_HELP,
	UF_FLAG_VERSION,
	UF_N_FLAGS,
};
#define UF_TAKES(flag) [UF_FLAG_##flag] = true

enum uf_format { UF_TABLE, UF_WIDE, UF_JSON, UF_YAML, UF_CSV };

struct uf_cli {
	struct uf_arena arena; /* Lasts as long as the command. */
	struct uf_error err;
	const char *program; /* As the user types it: "unifabric" or "kubectl unifabric". */
	const struct uf_command *command;
	struct uf_strings arguments;	     /* Those after the command's name. */
	struct uf_strings flags[UF_N_FLAGS]; /* Each value given; "" for a flag that has none. */
	enum uf_format format;
	struct uf_config *config;
	struct uf_client *client; /* Set, with 'namespace', by uf_cluster_connect(). */
	const char *namespace;
	bool rehearsing;	  /* The API server checks each write, and stores none. */
	struct uf_pairs outcomes; /* See outcome.h. */
	bool thread_is_stuck;	  /* It may yet wake, so nothing is freed. */
};

struct uf_command {
	const char *name;
	const char *summary; /* A line for the list of commands. */
	const char *usage;   /* One line for each form, without the program's name. */
	const char *help;
	const char *examples;
	bool takes[UF_N_FLAGS]; /* UF_TAKES() of each flag of its own. */
	/* Optional. By flag, what it means here if that is not what flags.c says, and its value. */
	const char *const *flag_help, *const *flag_values;
	bool loads_config; /* run() sets 'cli->config' itself. */
	bool reads_twins;  /* A scan in which devices share a GUID is no error. */
	int (*run)(struct uf_cli *cli);
};

#define uf_cli_fail(cli, status, ...) uf_fail(&(cli)->err, status, __VA_ARGS__)
#define uf_cli_no_memory(cli) uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "out of memory")

/* Fails for a wrong command line, and says how to get help. */
#define uf_cli_misuse(cli, ...) (uf_error_set(&(cli)->err, __VA_ARGS__), uf_cli_refer(cli))

static inline int uf_cli_refer(struct uf_cli *cli)
{
	return uf_cli_fail(cli, UF_EXIT_USAGE, "%s (see '%s %s%s--help')", cli->err.text,
			   cli->program, cli->command ? cli->command->name : "",
			   cli->command ? " " : "");
}

/* Returns the flag's last value, or NULL if it was not given. */
static inline const char *uf_cli_flag(const struct uf_cli *cli, enum uf_flag flag)
{
	return cli->flags[flag].n ? cli->flags[flag].items[cli->flags[flag].n - 1] : NULL;
}

static inline const char *uf_cli_config_path(const struct uf_cli *cli)
{
	return uf_cli_flag(cli, UF_FLAG_CONFIG) ?: UF_CONFIG_PATH;
}
