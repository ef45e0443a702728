#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/log.h"
#include "common/base/replace.h"
#include "common/base/text.h"
#include "common/model/names.h"
#include "contrib/cli/cluster/accounts.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/cluster/scrape.h"
#include "contrib/cli/output/outcome.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/list.h"

#define HEADING "# Written by 'unifabric credentials'. Keep it secret.\n"

#define SAY(...) uf_outcome_add(cli, "serviceaccount", account->name, __VA_ARGS__)

/* A slip of the hand must not cost an administrator their own kubeconfig. */
static int check_file(struct uf_cli *cli, const char *path)
{
	char line[sizeof(HEADING)] = "";
	struct stat old;

	if (uf_same(path, "-"))
		return uf_cli_misuse(cli, "a token is written only to a file");
	if (stat(path, &old) || (S_ISREG(old.st_mode) && !old.st_size))
		return 0;

	FILE *file = S_ISREG(old.st_mode) ? fopen(path, "re") : NULL;
	bool ours = file && fgets(line, sizeof(line), file) && uf_same(line, HEADING);

	if (file)
		fclose(file);
	return ours ? 0
		    : uf_cli_fail(cli, UF_EXIT_USAGE,
				  "%s was not written by this command: remove it, or name another "
				  "with --file",
				  path);
}

static int check_access(struct uf_cli *cli, const struct uf_access *access)
{
	if (!access->encrypted)
		return uf_cli_fail(cli, UF_EXIT_USAGE,
				   "%s has no TLS, so no token would be sent to it: use a "
				   "kubeconfig that names the API server itself",
				   access->server);
	if (access->authority && strstr(access->authority, "PRIVATE KEY"))
		return uf_cli_fail(cli, UF_EXIT_USAGE,
				   "your kubeconfig's certificate-authority holds a private key, "
				   "which would be passed on: take it out");
	return 0;
}

static int take_node(void *names, const cJSON *item)
{
	const char *name =
		uf_json_string(cJSON_GetObjectItemCaseSensitive(item, "metadata"), "name");

	return uf_is_object_name(name) ? uf_name_index_add(names, name) : 0;
}

static int check_is_no_node(struct uf_cli *cli, const char *host)
{
	struct uf_name_index names = { 0 };
	struct uf_listing listing = { cli->client, &uf_node_kind, .on_item = take_node,
				      .context = &names };
	int status = uf_listing_run(&listing, &cli->err) < 0 ? UF_EXIT_UNREACHABLE : 0;
	const char *node;

	if (!status && uf_name_index_match(&names, host, &node))
		status = uf_cli_fail(cli, UF_EXIT_FINDINGS,
				     "%s is the name of a Node's FabricNode: give the storage host "
				     "another nodeName or, for that Node itself, use --role hook",
				     host);
	uf_name_index_clear(&names);
	return status;
}

/* Returns a line of a kubeconfig, or "" if there is no 'value'. A JSON string is one in YAML. */
static const char *line(struct uf_arena *arena, const char *key, const char *value)
{
	if (!value)
		return "";

	cJSON *json = cJSON_CreateString(value);
	char *quoted = cJSON_PrintUnformatted(json);
	const char *text = quoted ? uf_sprintf(arena, "    %s: %s\n", key, quoted) : NULL;

	arena->failed |= !text;
	cJSON_free(quoted);
	cJSON_Delete(json);
	return text ?: "";
}

static const char *tls_server_name(struct uf_arena *arena, const struct uf_access *access)
{
	const char *host = access->connect_to ? uf_after(access->url, "https://") : NULL;

	if (host && *host == '[')
		return uf_strndup(arena, host + 1, strcspn(host + 1, "]"));
	return host ? uf_strndup(arena, host, strcspn(host, ":/")) : NULL;
}

/* Of the administrator's access it takes only what is public. Even a proxy's URL is not. */
static const char *kubeconfig_of(struct uf_cli *cli, const struct uf_account *account,
				 const char *token)
{
	const struct uf_access *access = uf_client_access(cli->client);
	struct uf_arena *arena = &cli->arena;
	const char *authority =
		access->authority
			? uf_secret_encode(arena,
					   uf_sprintf(arena, "%s\n", access->authority) ?: "")
			: NULL;

	return uf_sprintf(arena,
			  HEADING "apiVersion: v1\nkind: Config\ncurrent-context: unifabric\n"
				  "clusters:\n- name: unifabric\n  cluster:\n%s%s%s%s"
				  "users:\n- name: %s\n  user:\n%s"
				  "contexts:\n- name: unifabric\n  context:\n"
				  "    cluster: unifabric\n    user: %s\n%s",
			  line(arena, "server", access->server),
			  line(arena, "tls-server-name", tls_server_name(arena, access)),
			  line(arena, "certificate-authority-data", authority),
			  access->insecure ? "    insecure-skip-tls-verify: true\n" : "",
			  account->name, line(arena, "token", token), account->name,
			  line(arena, "namespace", cli->namespace));
}

static void report(struct uf_cli *cli, const struct uf_account *account, bool existed,
		   const struct uf_token *token)
{
	SAY("%s", existed ? "it was there already, and its earlier tokens work until --revoke"
			  : "created it");
	if (token->expiry)
		SAY("the token expires at %s", token->expiry);
	else
		SAY("the token does not expire, and the Secret of this name holds it");
	if (token->brief)
		uf_log(UF_LOG_WARNING,
		       "this cluster gives no lasting token: run this again before %s",
		       token->expiry);
	if (account->role->policy && !uf_account_is_confined(cli, account))
		uf_log(UF_LOG_WARNING,
		       "found no policy %s for the namespace %s, so only RBAC confines this "
		       "identity: apply " UF_DATADIR "/policies.yaml",
		       account->role->policy, cli->namespace);
}

static int issue(struct uf_cli *cli, const struct uf_account *account)
{
	const char *path = uf_cli_flag(cli, UF_FLAG_FILE)
				   ?: uf_sprintf(&cli->arena, "%s-%s.kubeconfig",
						 account->role->name, account->host);
	int status = path ? check_file(cli, path) : uf_cli_no_memory(cli);
	struct uf_token token;
	bool existed = false;

	if (status || (status = uf_cluster_connect(cli)))
		return status;
	status = check_access(cli, uf_client_access(cli->client));
	if (!status && uf_same(account->role->name, "storage"))
		status = check_is_no_node(cli, account->host);
	if (status || (status = uf_account_create(cli, account, &existed)) ||
	    (status = uf_account_token(cli, account, &token)))
		return status;

	const char *text = kubeconfig_of(cli, account, token.text);

	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (uf_replace_private_file(path, text, &cli->err) < 0)
		return UF_EXIT_USAGE;
	report(cli, account, existed, &token);
	SAY("wrote %s, for the server %s", path, uf_client_server(cli->client));
	return 0;
}

static int revoke_account(struct uf_cli *cli, const struct uf_account *account)
{
	bool existed = false;
	int status = uf_cluster_connect(cli) ?: uf_account_remove(cli, account, &existed);

	if (status)
		return status;
	if (!existed)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS,
				   "there is no %s: 'kubectl get serviceaccounts -n %s -l "
				   "unifabric.io/identity' lists the identities",
				   account->name, cli->namespace);
	SAY("revoked it, with every token");
	return 0;
}

static int run(struct uf_cli *cli)
{
	const char *role = uf_cli_flag(cli, UF_FLAG_ROLE), *name = uf_cli_flag(cli, UF_FLAG_NAME);
	const char *target = uf_cli_flag(cli, UF_FLAG_SCRAPE);
	bool revoking = uf_cli_flag(cli, UF_FLAG_REVOKE);
	struct uf_account account;

	if (cli->arguments.n || !role || !name)
		return uf_cli_misuse(cli, "give --role and --name, and no argument");
	if (revoking + !!target + !!uf_cli_flag(cli, UF_FLAG_FILE) > 1)
		return uf_cli_misuse(cli, "choose one of --file, --revoke and --scrape");

	int status = uf_account_choose(cli, role, name, &account);

	if (status)
		return status;
	if (target && !account.role->policy)
		return uf_cli_misuse(cli, "a report serves no metrics to scrape");
	if (target)
		return uf_scrape_print(cli, &account, target);
	return revoking ? revoke_account(cli, &account) : issue(cli, &account);
}

const struct uf_command uf_credentials_command = {
	.name = "credentials",
	.summary = "Give a machine an identity in the cluster, or revoke it",
	.usage = "credentials --role ROLE --name NAME [-f FILE] [flags]\n"
		 "credentials --role ROLE --name NAME --revoke [flags]\n"
		 "credentials --role ROLE --name NAME --scrape ADDRESS[:PORT] [flags]\n",
	.help = "Run it as an administrator. It writes a kubeconfig with mode 0600, by default\n"
		"ROLE-NAME.kubeconfig, and says when its token expires. Running it again is\n"
		"safe: earlier tokens work until --revoke ends them all.\n"
		"\n"
		"The role storage is for a storage host's hook, and hook for one that runs on\n"
		"a Node but in no pod. NAME must be its nodeName, and it can write only that\n"
		"FabricNode. The role opensm is for the plugin or an import, and leader for a\n"
		"hook that may lead. Both can label Nodes. The role report only reads.\n",
	.examples = "# A storage host, and the objects with which Prometheus scrapes it\n"
		    "credentials --role storage --name store-1\n"
		    "credentials --role storage --name store-1 --scrape 10.0.0.7\n"
		    "# A subnet manager's host was lost\n"
		    "credentials --role opensm --name sm-1 --revoke\n",
	.takes = { UF_TAKES(ROLE), UF_TAKES(NAME), UF_TAKES(FILE), UF_TAKES(REVOKE),
		   UF_TAKES(SCRAPE) },
	.run = run,
};
