#include "k8s-sync/client/kubeconfig.h"

#include <cJSON.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/values.h"
#include "common/config/yaml.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/client/url.h"

#define EXEC_GROUP "client.authentication.k8s.io"

/* A node, and the file that it is in. 'node' is NULL for what is absent. */
struct place {
	const char *file;
	const struct uf_yaml *node;
};

/* The first failure is kept and later ones are dropped, so that fields can be read unchecked. */
struct reader {
	struct uf_access *access;
	struct uf_arena *arena; /* That of 'access'. */
	struct uf_arena scratch;
	struct UF_LIST(struct place) files;
	struct uf_error cause; /* What a callee said. */
	struct uf_error *err;
	int rc;
};

static void refuse(struct reader *r, struct place at, const char *format, ...) UF_PRINTF(3, 4);

static void refuse(struct reader *r, struct place at, const char *format, ...)
{
	char text[sizeof(r->err->text)];
	va_list args;

	if (r->rc)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	r->rc = uf_fail(r->err, -EINVAL, "%s:%zu: %s", uf_file_name(at.file),
			at.node ? at.node->line : 1, text);
}

/* Takes the result of a callee that was given 'r->cause'. */
static void check(struct reader *r, struct place at, const char *key, int rc)
{
	if (rc < 0)
		refuse(r, at, "%s%s%s", uf_or(key, ""), key ? ": " : "", r->cause.text);
}

static struct place child(struct reader *r, struct place map, const char *key,
			  enum uf_yaml_type type)
{
	struct place at = { map.file, uf_yaml_get(map.node, key) };
	int rc = at.node ? uf_yaml_expect(at.node, type, &r->cause) : 0;

	check(r, at, key, rc);
	return rc < 0 ? (struct place){ map.file, NULL } : at;
}

static struct uf_yaml_entries items(struct reader *r, struct place map, const char *key)
{
	struct place list = child(r, map, key, UF_YAML_LIST);

	return list.node ? list.node->entries : (struct uf_yaml_entries){ 0 };
}

/* Returns a trimmed copy that lasts as long as the access, or NULL if there is no text. */
static const char *text(struct reader *r, struct place map, const char *key)
{
	struct place at = child(r, map, key, UF_YAML_SCALAR);
	char *copy = at.node ? uf_strdup(r->arena, at.node->text) : NULL;

	return copy ? uf_or(uf_trim(copy), NULL) : NULL;
}

static bool flag(struct reader *r, struct place map, const char *key)
{
	struct place at = child(r, map, key, UF_YAML_SCALAR);
	bool value = false;

	if (at.node)
		check(r, at, key, uf_parse_bool(at.node->text, &value, &r->cause));
	return value;
}

static const char *file_content(struct reader *r, struct place map, const char *key)
{
	const char *path = uf_file_beside(r->arena, map.file, text(r, map, key)), *content = NULL;

	if (path)
		check(r, child(r, map, key, UF_YAML_SCALAR), key,
		      uf_secret_read(r->arena, path, &content, &r->cause));
	return content;
}

static const char *pem(struct reader *r, struct place map, const char *file_key,
		       const char *data_key)
{
	const char *base64 = text(r, map, data_key), *content = NULL;

	if (!base64)
		return file_content(r, map, file_key);
	check(r, child(r, map, data_key, UF_YAML_SCALAR), data_key,
	      uf_secret_decode(r->arena, base64, &content, &r->cause));
	return content;
}

static bool is_named(const struct uf_yaml *item, const char *name)
{
	const struct uf_yaml *value = uf_yaml_get(item, "name");

	return value && uf_same(value->text, name);
}

/* Returns what the first item called 'name' in any file's 'list' holds under 'kind'. */
static struct place look_up(struct reader *r, struct place from, const char *list, const char *kind,
			    const char *name)
{
	struct uf_strings known = { 0 };

	UF_EACH (file, r->files) {
		struct uf_yaml_entries entries = items(r, *file, list);

		UF_EACH (item, entries) {
			struct place at = { file->file, item->value };

			if (is_named(at.node, name))
				return child(r, at, kind, UF_YAML_MAP);
			if (known.n < 10)
				uf_strings_add(&r->scratch, &known, text(r, at, "name"));
		}
	}
	refuse(r, from, "there is no %s \"%.100s\" (%s: %s)", kind, name, list,
	       uf_or(uf_strings_join(&r->scratch, known, ", "), "none"));
	return (struct place){ from.file, NULL };
}

static void read_cluster(struct reader *r, struct place cluster)
{
	struct uf_access *access = r->access;
	const char *server = text(r, cluster, "server"), *proxy = text(r, cluster, "proxy-url");
	const char *tls_name = text(r, cluster, "tls-server-name");

	if (server)
		check(r, cluster, NULL, uf_access_set_server(access, server, tls_name, &r->cause));
	else
		refuse(r, cluster, "the cluster has no server");
	if (proxy)
		check(r, cluster, NULL, uf_access_set_proxy(access, proxy, &r->cause));
	access->insecure = flag(r, cluster, "insecure-skip-tls-verify");
	access->authority = pem(r, cluster, "certificate-authority", "certificate-authority-data");
	if (access->authority)
		check(r, cluster, NULL, uf_authority_check(access->authority, &r->cause));
	if (access->authority && access->insecure)
		refuse(r, cluster,
		       "the cluster has both a CA and insecure-skip-tls-verify: drop one");
}

/* Deletes 'item' if it cannot be added. 'key' is NULL for an array. */
static void json_add(struct reader *r, cJSON *parent, const char *key, cJSON *item)
{
	if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
		return;
	cJSON_Delete(item);
	r->arena->failed = true;
}

static cJSON *json_of(struct reader *r, const struct uf_yaml *node)
{
	if (node->type == UF_YAML_NULL)
		return cJSON_CreateNull();
	if (node->type == UF_YAML_SCALAR) {
		cJSON *literal = node->quoted ? NULL : cJSON_ParseWithOpts(node->text, NULL, true);

		return literal ? literal : cJSON_CreateString(node->text);
	}

	cJSON *json = node->type == UF_YAML_MAP ? cJSON_CreateObject() : cJSON_CreateArray();

	UF_EACH (entry, node->entries)
		json_add(r, json, entry->key, json_of(r, entry->value));
	return json;
}

/* What provideClusterInfo gives a plugin. */
static const char *cluster_info(struct reader *r, struct place cluster)
{
	static const char *const passed_on[] = { "server", "tls-server-name", "proxy-url" };
	struct uf_yaml_entries extensions = items(r, cluster, "extensions");
	const struct uf_yaml *config = NULL;
	cJSON *info = cJSON_CreateObject();

	for (size_t i = 0; i < UF_COUNT(passed_on); i++) {
		const char *value = text(r, cluster, passed_on[i]);

		if (value)
			json_add(r, info, passed_on[i], cJSON_CreateString(value));
	}
	if (r->access->insecure)
		json_add(r, info, "insecure-skip-tls-verify", cJSON_CreateTrue());
	if (r->access->authority)
		json_add(r, info, "certificate-authority-data",
			 cJSON_CreateString(uf_secret_encode(r->arena, r->access->authority)));
	UF_EACH (extension, extensions)
		if (is_named(extension->value, EXEC_GROUP "/exec"))
			config = uf_yaml_get(extension->value, "extension");
	if (config)
		json_add(r, info, "config", json_of(r, config));

	char *printed = cJSON_PrintUnformatted(info);
	const char *copy = uf_strdup(r->arena, printed);

	r->arena->failed |= !printed;
	free(printed);
	cJSON_Delete(info);
	return copy;
}

static void read_command(struct reader *r, struct place exec)
{
	struct uf_exec_config *config = &r->access->exec;
	struct uf_yaml_entries args = items(r, exec, "args"), env = items(r, exec, "env");
	const char *command = text(r, exec, "command");

	if (!command)
		refuse(r, exec, "exec has no command");
	else if (strchr(command, '/'))
		command = uf_file_beside(r->arena, exec.file, command);
	uf_strings_add(r->arena, &config->argv, command);
	UF_EACH (arg, args) {
		check(r, (struct place){ exec.file, arg->value }, "args",
		      uf_yaml_expect(arg->value, UF_YAML_SCALAR, &r->cause));
		uf_strings_add(r->arena, &config->argv,
			       uf_strdup(r->arena, uf_or(arg->value->text, "")));
	}
	UF_EACH (item, env) {
		struct place at = { exec.file, item->value };
		struct place value = child(r, at, "value", UF_YAML_SCALAR);
		const char *name = text(r, at, "name");

		if (!name || strchr(name, '='))
			refuse(r, at, "an item of env needs a name and a value");
		else
			uf_strings_add(r->arena, &config->env,
				       uf_sprintf(r->arena, "%s=%s", name,
						  value.node ? value.node->text : ""));
	}
}

static void read_exec(struct reader *r, struct place exec, struct place cluster)
{
	struct uf_exec_config *config = &r->access->exec;
	const char *mode = text(r, exec, "interactiveMode");

	read_command(r, exec);
	config->install_hint = text(r, exec, "installHint");
	config->api_version = text(r, exec, "apiVersion");
	if (!uf_same(config->api_version, EXEC_GROUP "/v1") &&
	    !uf_same(config->api_version, EXEC_GROUP "/v1beta1"))
		refuse(r, exec, "the apiVersion of exec must be " EXEC_GROUP "/v1 or /v1beta1");
	if (uf_same(mode, "Never"))
		config->terminal = UF_TERMINAL_NEVER;
	else if (uf_same(mode, "Always"))
		config->terminal = UF_TERMINAL_ALWAYS;
	else if (mode && !uf_same(mode, "IfAvailable"))
		refuse(r, exec, "interactiveMode must be Never, IfAvailable or Always");
	if (flag(r, exec, "provideClusterInfo"))
		config->cluster_info = cluster_info(r, cluster);
}

static void add_header(struct reader *r, struct place at, const char *name, const char *value)
{
	if (!uf_or(value, NULL))
		return;
	if (strpbrk(value, "\r\n"))
		refuse(r, at, "a name to impersonate holds a line break");
	uf_strings_add(r->arena, &r->access->headers, uf_sprintf(r->arena, "%s: %s", name, value));
}

static void read_impersonation(struct reader *r, struct place user)
{
	struct uf_yaml_entries groups = items(r, user, "as-groups");
	struct place extra = child(r, user, "as-user-extra", UF_YAML_MAP);

	if (extra.node && extra.node->entries.n)
		refuse(r, extra, "as-user-extra is not supported");
	add_header(r, user, "Impersonate-User", text(r, user, "as"));
	add_header(r, user, "Impersonate-Uid", text(r, user, "as-uid"));
	UF_EACH (group, groups) {
		check(r, user, "as-groups",
		      uf_yaml_expect(group->value, UF_YAML_SCALAR, &r->cause));
		add_header(r, user, "Impersonate-Group", group->value->text);
	}
}

static void read_user(struct reader *r, struct place user, struct place cluster)
{
	struct uf_identity *identity = &r->access->identity;
	struct place provider = child(r, user, "auth-provider", UF_YAML_MAP);
	struct place exec = child(r, user, "exec", UF_YAML_MAP);

	if (provider.node)
		refuse(r, provider,
		       "auth-provider is not supported: use an exec plugin or a token");
	if (text(r, user, "username") || text(r, user, "password"))
		refuse(r, user,
		       "basic authentication by username and password is not supported: use a "
		       "token "
		       "or a client certificate");
	identity->token = uf_or(file_content(r, user, "tokenFile"), text(r, user, "token"));
	identity->certificate = pem(r, user, "client-certificate", "client-certificate-data");
	identity->key = pem(r, user, "client-key", "client-key-data");
	check(r, user, NULL, uf_identity_check(identity, &r->cause));
	if (exec.node && !identity->token && !identity->key)
		read_exec(r, exec, cluster);
	read_impersonation(r, user);
}

static void read_context(struct reader *r, const char *name)
{
	struct place from = r->files.items[0];

	UF_EACH (file, r->files)
		if (!name && (name = text(r, *file, "current-context")))
			from = child(r, *file, "current-context", UF_YAML_SCALAR);
	if (!name) {
		refuse(r, from, "no current-context is set");
		return;
	}

	struct place context = look_up(r, from, "contexts", "context", name);
	const char *cluster_name = text(r, context, "cluster"), *user = text(r, context, "user");

	if (!cluster_name) {
		refuse(r, context, "the context \"%.100s\" names no cluster", name);
		return;
	}

	struct place cluster = look_up(r, context, "clusters", "cluster", cluster_name);

	r->access->context = uf_strdup(r->arena, name);
	read_cluster(r, cluster);
	/* As kubectl does, we send no credentials in the clear. */
	if (user && r->access->encrypted)
		read_user(r, look_up(r, context, "users", "user", user), cluster);
}

static int read_file(struct reader *r, const char *path)
{
	struct place root = { .file = path };
	char *content;
	int rc = uf_file_read(path, UF_YAML_SIZE_LIMIT, &content, r->err);

	if (rc < 0)
		return rc;
	rc = uf_yaml_parse(&r->scratch, uf_file_name(path), content, &root.node, r->err);
	free(content);
	if (rc < 0)
		return rc;
	check(r, root, "not a kubeconfig", uf_yaml_expect(root.node, UF_YAML_MAP, &r->cause));
	UF_APPEND(&r->scratch, &r->files, root);
	return r->rc;
}

int uf_kubeconfig_read(struct uf_strings paths, const char *context, struct uf_access *access,
		       struct uf_error *err)
{
	struct reader r = { .access = access, .arena = &access->arena, .err = err };

	for (size_t i = 0; i < paths.n && !r.rc; i++) {
		int rc = read_file(&r, paths.items[i]);

		if (rc != -ENOENT)
			r.rc = rc;
	}
	if (!r.rc && !r.files.n)
		r.rc = -ENOENT;
	if (!r.rc)
		read_context(&r, context);
	if (r.scratch.failed || r.arena->failed)
		r.rc = uf_no_memory(err);
	uf_arena_free(&r.scratch);
	return r.rc;
}
