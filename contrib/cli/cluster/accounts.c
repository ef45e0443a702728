/* Every name here is an object name, so nothing needs escaping in a path or in JSON. */
#include "contrib/cli/cluster/accounts.h"

#include <poll.h>
#include <string.h>
#include <time.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/model/names.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/kinds.h"

#define RBAC "rbac.authorization.k8s.io/v1"
#define POLICIES "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
#define TEN_YEARS_S "315360000"
#define BRIEF_MS (364 * 24 * UF_HOUR)

enum { HTTP_CREATED = 201, HTTP_NOT_FOUND = 404, CONTROLLER_MS = 5000, POLL_MS = 100 };

static const struct uf_account_role roles[] = {
	{ "storage", "unifabric-hook", { "unifabric-hook" } },
	{ "hook", "unifabric-hook", { "unifabric-hook" } },
	{ "opensm", UF_LEADER_NAME, { "unifabric-publisher", UF_LEADER_NAME } },
	{ "leader", UF_LEADER_NAME, { "unifabric-hook", UF_LEADER_NAME, UF_SWITCHES_NAME } },
	{ "report", NULL, { "unifabric-report" } },
};

static const struct uf_kind account_kind = { "v1", "ServiceAccount", "serviceaccounts",
					     .namespaced = true };
static const struct uf_kind secret_kind = { "v1", "Secret", "secrets", .namespaced = true };
static const struct uf_kind role_kind = { RBAC, "Role", "roles", .namespaced = true };

static const struct binding {
	struct uf_kind kind;
	const char *role_kind;
} bindings[] = {
	{ { RBAC, "ClusterRoleBinding", .plural = "clusterrolebindings" }, "ClusterRole" },
	{ { RBAC, "RoleBinding", "rolebindings", .namespaced = true }, "Role" },
};

int uf_account_choose(struct uf_cli *cli, const char *role, const char *host,
		      struct uf_account *account)
{
	*account = (struct uf_account){ .host = uf_object_name(&cli->arena, host) };
	for (size_t i = 0; i < UF_COUNT(roles); i++)
		if (!strcasecmp(role, roles[i].name))
			account->role = &roles[i];
	if (!account->role)
		return uf_cli_misuse(
			cli, "unknown role '%s': choose storage, hook, opensm, leader or report",
			role);
	if (!account->host)
		return uf_cli_misuse(cli, "'%.80s' cannot name a host in a cluster", host);
	account->name =
		uf_sprintf(&cli->arena, "unifabric-%s-%s", account->role->name, account->host);
	if (!account->name)
		return uf_cli_no_memory(cli);
	if (!uf_is_object_name(account->name))
		return uf_cli_misuse(cli, "the name is too long: unifabric-%s-NAME has 253 at most",
				     account->role->name);
	return 0;
}

static const char *path_of(struct uf_cli *cli, const struct uf_kind *kind, const char *name)
{
	return uf_kind_path(&cli->arena, kind, cli->namespace, name) ?: "";
}

static const cJSON *member(const cJSON *json, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(json, key);
}

/* The caller deletes 'reply->json'. */
static int call(struct uf_cli *cli, struct uf_request request, struct uf_reply *reply)
{
	*reply = (struct uf_reply){ 0 };
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	uf_client_call(cli->client, &request, reply);
	if (uf_reply_ok(reply))
		return 0;
	return uf_cli_fail(
		cli, UF_EXIT_UNREACHABLE, "%s%s: %s%s", reply->status ? "" : "cannot reach ",
		uf_client_server(cli->client), reply->problem.text,
		reply->status == 403 ? "; this takes an administrator's kubeconfig" : "");
}

/* Sets '*found' if the object was there. Its absence is no fault. */
static int touch(struct uf_cli *cli, const char *method, const char *path, bool *found)
{
	struct uf_reply reply;
	int status = call(cli, (struct uf_request){ .method = method, .path = path }, &reply);

	cJSON_Delete(reply.json);
	*found |= !status;
	return reply.status == HTTP_NOT_FOUND ? 0 : status;
}

/* 'members' is JSON with no braces round it. The caller deletes 'reply->json'. */
static int apply(struct uf_cli *cli, const struct uf_account *account, const struct uf_kind *kind,
		 const char *name, const char *members, struct uf_reply *reply)
{
	const char *body = uf_sprintf(
		&cli->arena,
		"{\"apiVersion\": \"%s\", \"kind\": \"%s\", %s, \"metadata\": {\"name\": \"%s\", "
		"\"labels\": {\"unifabric.io/identity\": \"%s\"}, "
		"\"annotations\": {\"kubernetes.io/service-account.name\": \"%s\"}}}",
		kind->api_version, kind->name, uf_or(members, ""), uf_or(name, ""),
		account->role->name, account->name);
	const char *path = uf_sprintf(&cli->arena, "%s?force=true&fieldManager=unifabric",
				      path_of(cli, kind, name));

	return call(
		cli,
		(struct uf_request){ "PATCH", path, .content_type = UF_APPLY_PATCH, .body = body },
		reply);
}

/* No object name has a colon, so this is no other account's. */
static const char *binding_name(struct uf_cli *cli, const struct uf_account *account,
				const char *grant)
{
	return uf_sprintf(&cli->arena, "%s:%s", grant, account->name);
}

static int bind_role(struct uf_cli *cli, const struct uf_account *account,
		     const struct binding *binding, const char *grant)
{
	if (!binding->kind.namespaced && uf_same(grant, UF_SWITCHES_NAME))
		return 0;

	struct uf_reply reply;
	const char *members = uf_sprintf(
		&cli->arena,
		"\"roleRef\": {\"apiGroup\": \"rbac.authorization.k8s.io\", \"kind\": \"%s\", "
		"\"name\": \"%s\"}, \"subjects\": [{\"kind\": \"ServiceAccount\", \"name\": "
		"\"%s\", "
		"\"namespace\": \"%s\"}]",
		binding->role_kind, grant, account->name, cli->namespace);
	int status = apply(cli, account, &binding->kind, binding_name(cli, account, grant), members,
			   &reply);

	cJSON_Delete(reply.json);
	return status;
}

int uf_account_create(struct uf_cli *cli, const struct uf_account *account, bool *existed)
{
	const char *const *grant = account->role->grants;
	struct uf_reply reply;
	bool has_roles = false;
	int status = touch(cli, "GET", path_of(cli, &role_kind, *grant), &has_roles);

	if (status)
		return status;
	if (!has_roles)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS,
				   "the namespace %s has no Role %s: set kubernetes.namespace, "
				   "install the chart, or apply " UF_DATADIR
				   "/rbac.yaml and policies.yaml",
				   cli->namespace, *grant);
	status = apply(cli, account, &account_kind, account->name,
		       "\"automountServiceAccountToken\": false", &reply);
	*existed = reply.status != HTTP_CREATED;
	cJSON_Delete(reply.json);
	for (; *grant; grant++)
		for (size_t i = 0; i < UF_COUNT(bindings); i++)
			status = status ?: bind_role(cli, account, &bindings[i], *grant);
	return status;
}

bool uf_account_is_confined(struct uf_cli *cli, const struct uf_account *account)
{
	const char *policy = account->role->policy;
	const char *users = uf_sprintf(&cli->arena, "serviceaccount:%s:", cli->namespace);
	const char *path = uf_sprintf(&cli->arena, POLICIES "ies/%s", policy);
	struct uf_reply reply;
	bool bound = false;

	if (!call(cli, (struct uf_request){ .method = "GET", .path = path }, &reply)) {
		const cJSON *conditions = member(member(reply.json, "spec"), "matchConditions");
		const char *match = uf_json_string(cJSON_GetArrayItem(conditions, 0), "expression");

		if (match && strstr(match, users))
			touch(cli, "GET", uf_sprintf(&cli->arena, POLICIES "ybindings/%s", policy),
			      &bound);
	}
	cJSON_Delete(reply.json);
	return bound;
}

static bool ends_soon(const char *expiry)
{
	struct tm parts = { 0 };

	return strptime(expiry, "%Y-%m-%dT%H:%M:%SZ", &parts) &&
	       timegm(&parts) * UF_SECOND - uf_wall_ms() < BRIEF_MS;
}

static int request_token(struct uf_cli *cli, const struct uf_account *account,
			 struct uf_token *token)
{
	struct uf_reply reply;
	struct uf_request request = {
		.method = "POST",
		.path = uf_sprintf(&cli->arena, "%s/token",
				   path_of(cli, &account_kind, account->name)),
		.content_type = "application/json",
		.body = "{\"spec\": {\"expirationSeconds\": " TEN_YEARS_S "}}",
	};
	int status = call(cli, request, &reply);
	const cJSON *granted = member(reply.json, "status");

	token->text = uf_strdup(&cli->arena, uf_json_string(granted, "token"));
	token->expiry = uf_text_clean(&cli->arena, uf_json_string(granted, "expirationTimestamp"));
	cJSON_Delete(reply.json);
	if (status)
		return status;
	if (!token->text || !token->expiry)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "the server's reply holds no token");
	token->brief = ends_soon(token->expiry);
	return 0;
}

/* The controller manager fills in such a Secret. Without one, 'token' is left as it is. */
static int store_token(struct uf_cli *cli, const struct uf_account *account, struct uf_token *token)
{
	int64_t deadline_ms = uf_monotonic_ms() + CONTROLLER_MS;
	bool found = false;

	do {
		struct uf_reply reply;
		const char *text = NULL;
		int status = apply(cli, account, &secret_kind, account->name,
				   "\"type\": \"kubernetes.io/service-account-token\"", &reply);
		const char *stored = uf_json_string(member(reply.json, "data"), "token");

		if (stored && !uf_secret_decode(&cli->arena, stored, &text, &cli->err))
			*token = (struct uf_token){ .text = text };
		cJSON_Delete(reply.json);
		if (status || !token->brief)
			return status;
		poll(NULL, 0, POLL_MS);
	} while (uf_monotonic_ms() < deadline_ms);
	return touch(cli, "DELETE", path_of(cli, &secret_kind, account->name), &found);
}

/* A requested token is stored nowhere, which is better, but managed clusters cut it to days. */
int uf_account_token(struct uf_cli *cli, const struct uf_account *account, struct uf_token *token)
{
	int status = request_token(cli, account, token);

	return status || !token->brief ? status : store_token(cli, account, token);
}

/* The bindings go first, since the server remembers a good token for some seconds. */
int uf_account_remove(struct uf_cli *cli, const struct uf_account *account, bool *existed)
{
	int status = 0;

	*existed = false;
	for (const char *const *grant = account->role->grants; *grant; grant++)
		for (size_t i = 0; !status && i < UF_COUNT(bindings); i++)
			status = touch(
				cli, "DELETE",
				path_of(cli, &bindings[i].kind, binding_name(cli, account, *grant)),
				existed);
	status = status ?: touch(cli, "DELETE", path_of(cli, &secret_kind, account->name), existed);
	return status ?: touch(cli, "DELETE", path_of(cli, &account_kind, account->name), existed);
}
