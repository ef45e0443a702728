#include "k8s-sync/client/exec.h"

#include <cJSON.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "k8s-sync/client/secrets.h"

/* Adds NAME=VALUE unless one of the first 'n_winners' of 'env' has that name. */
static void add_variable(struct uf_arena *arena, struct uf_strings *env, size_t n_winners,
			 const char *variable)
{
	for (size_t i = 0; i < n_winners; i++)
		if (!strncmp(env->items[i], variable, strcspn(variable, "=") + 1))
			return;
	uf_strings_add(arena, env, variable);
}

static struct uf_strings environment(struct uf_arena *arena, const struct uf_exec_config *config,
				     bool on_terminal)
{
	struct uf_strings env = { 0 };

	uf_strings_add(arena, &env,
		       uf_sprintf(arena,
				  "KUBERNETES_EXEC_INFO={\"kind\":\"ExecCredential\","
				  "\"apiVersion\":\"%s\",\"spec\":{\"interactive\":%s%s%s}}",
				  config->api_version, on_terminal ? "true" : "false",
				  config->cluster_info ? ",\"cluster\":" : "",
				  uf_or(config->cluster_info, "")));
	UF_EACH (variable, config->env)
		uf_strings_add(arena, &env, *variable);

	size_t n_ours = env.n;

	for (char **variable = environ; variable && *variable; variable++)
		add_variable(arena, &env, n_ours, *variable);
	return env;
}

static char **vector(struct uf_arena *arena, struct uf_strings strings)
{
	char **result = UF_NEW(arena, char *, strings.n + 1);

	for (size_t i = 0; result && i < strings.n; i++)
		result[i] = (char *)strings.items[i];
	return result;
}

int uf_exec_start(const struct uf_exec_config *config, bool interactive, struct uf_child *child,
		  struct uf_error *err)
{
	bool on_terminal =
		interactive && config->terminal != UF_TERMINAL_NEVER && isatty(STDIN_FILENO);

	if (config->terminal == UF_TERMINAL_ALWAYS && !on_terminal)
		return uf_fail(err, -ENOTTY,
			       "its interactiveMode is Always, and there is no terminal");

	struct uf_arena arena = { 0 };
	char **argv = vector(&arena, config->argv);
	char **envp = vector(&arena, environment(&arena, config, on_terminal));
	int rc = arena.failed ? uf_no_memory(err)
			      : uf_child_start(child, argv, envp, on_terminal, err);

	uf_arena_free(&arena);
	if (rc == -ENOENT && config->install_hint)
		uf_error_set(err, "not found: %s", config->install_hint);
	return rc;
}

static const char *member(const cJSON *object, const char *name)
{
	return uf_or(cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name)), NULL);
}

static int read_status(struct uf_arena *arena, const cJSON *status, struct uf_identity *identity,
		       int64_t *expires_ms, struct uf_error *err)
{
	const char *expiry = member(status, "expirationTimestamp");
	char *token = uf_strdup(arena, member(status, "token"));

	identity->token = token ? uf_or(uf_trim(token), NULL) : NULL;
	identity->certificate = uf_strdup(arena, member(status, "clientCertificateData"));
	identity->key = uf_strdup(arena, member(status, "clientKeyData"));
	*expires_ms = UF_NEVER;
	if (arena->failed)
		return uf_no_memory(err);
	if (!identity->token && !identity->certificate)
		return uf_fail(err, -EINVAL, "gave neither a token nor a client certificate");
	if (expiry && !uf_time_parse(expiry, expires_ms))
		return uf_fail(err, -EINVAL,
			       "expirationTimestamp \"%.40s\" is not an RFC 3339 time", expiry);
	return uf_identity_check(identity, err);
}

int uf_exec_parse(struct uf_arena *arena, const struct uf_exec_config *config, const char *output,
		  struct uf_identity *identity, int64_t *expires_ms, struct uf_error *err)
{
	cJSON *json = cJSON_Parse(output);
	int rc;

	if (!uf_same(member(json, "kind"), "ExecCredential"))
		rc = uf_fail(err, -EINVAL, "did not print an ExecCredential in JSON");
	else if (!uf_same(member(json, "apiVersion"), config->api_version))
		rc = uf_fail(err, -EINVAL,
			     "answered in apiVersion \"%.60s\", but the kubeconfig has %s",
			     uf_or(member(json, "apiVersion"), ""), config->api_version);
	else
		rc = read_status(arena, cJSON_GetObjectItemCaseSensitive(json, "status"), identity,
				 expires_ms, err);
	cJSON_Delete(json);
	return rc;
}
