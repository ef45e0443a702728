/* Finds the secrets that must not go into a support bundle. */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/yaml.h"
#include "contrib/cli/daemons/scout.h"
#include "contrib/cli/review/bundle-sources.h"
#include "k8s-sync/client/secrets.h"

char *uf_regular_file_read(struct uf_arena *arena, const char *path, size_t limit,
			   struct uf_error *err)
{
	struct stat status;
	char *text = NULL;

	if (!path || stat(path, &status))
		return uf_fail(err, NULL, "%s: %m", uf_or(path, ""));
	if (!S_ISREG(status.st_mode))
		return uf_fail(err, NULL, "%s is not a regular file", path);
	uf_file_read(path, limit, &text, err);

	char *copy = uf_strdup(arena, text);

	free(text);
	return copy;
}

struct search {
	struct uf_secrets *secrets;
	const char *file;
	struct uf_strings *kubeconfigs; /* Those that are named. */
};

static void take_setting(const struct search *search, const char *key, const char *value)
{
	struct uf_secrets *secrets = search->secrets;
	struct uf_arena *arena = secrets->arena;
	const char *name = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
	const char *path = uf_file_beside(arena, search->file, value);
	struct uf_error ignored;

	if (!strcasecmp(name, "tokenFile"))
		uf_secrets_add(secrets, uf_regular_file_read(arena, path, UF_CREDENTIAL_SIZE_LIMIT,
							     &ignored));
	else if (!strcasecmp(name, "configFile"))
		uf_secrets_add_conf(
			secrets,
			uf_regular_file_read(arena, path, UF_CREDENTIAL_SIZE_LIMIT, &ignored));
	else if (!strcasecmp(name, "kubeconfig"))
		uf_strings_add(arena, search->kubeconfigs, path);
	else if (!strcasecmp(name, "url") || uf_same(name, "proxy-url"))
		uf_secrets_add_url(secrets, value);
	else if (uf_name_is_secret(name, strlen(name)) && !uf_same(name, "client-key"))
		uf_secrets_add(secrets, value);
}

/* A credential plugin has a list of arguments, and one of variables as {name, value}. */
static void walk(const struct search *search, const struct uf_yaml *node)
{
	const struct uf_yaml *name = uf_yaml_get(node, "name"), *value = uf_yaml_get(node, "value");
	struct uf_strings words = { 0 };

	if (name && name->text && value && value->text)
		take_setting(search, name->text, value->text);
	UF_EACH (entry, node->entries) {
		if (!entry->value->text)
			walk(search, entry->value);
		else if (entry->key)
			take_setting(search, entry->key, entry->value->text);
		else
			uf_strings_add(search->secrets->arena, &words, entry->value->text);
	}
	uf_secrets_add_words(search->secrets, words);
}

/* A file that is no YAML may still have lines of NAME: VALUE, and an error may quote one. */
static void skim(const struct search *search, const char *text)
{
	struct uf_arena *arena = search->secrets->arena;
	struct uf_strings lines = uf_strings_split(arena, text, "\r\n");

	UF_EACH (line, lines) {
		struct uf_strings words = uf_strings_split(arena, *line, " \t\"'{},");
		const char *name = NULL;

		UF_EACH (word, words) {
			size_t length = strlen(*word) - 1;

			if (name)
				take_setting(search, name, *word);
			if (uf_same(*word, ":") && word > words.items) /* The name had quotes. */
				name = word[-1];
			else
				name = (*word)[length] == ':' ? uf_strndup(arena, *word, length)
							      : NULL;
		}
	}
}

static void search_file(struct uf_secrets *secrets, const char *path,
			struct uf_strings *kubeconfigs)
{
	struct uf_error ignored;
	const char *text = uf_regular_file_read(secrets->arena, path, UF_YAML_SIZE_LIMIT, &ignored);
	const struct search search = { secrets, path, kubeconfigs };
	const struct uf_yaml *root;

	if (!text)
		return;
	if (uf_yaml_parse(secrets->arena, path, text, &root, &ignored))
		skim(&search, text);
	else
		walk(&search, root);
}

static void add_api_token(struct uf_cli *cli, struct uf_secrets *secrets)
{
	struct uf_scout scout = { cli->client, cli->namespace, .seeks_keys = true };

	uf_secrets_add(secrets, uf_client_access(cli->client)->identity.token);
	uf_scout_start(&scout);
	while (uf_scout_is_running(&scout))
		uf_client_poll(cli->client, -1, UF_REQUEST_TIMEOUT_MS);
	uf_secrets_add(secrets, scout.keys.token);
	uf_scout_clear(&scout);
}

void uf_secrets_search(struct uf_secrets *secrets, const char *path)
{
	search_file(secrets, path, &(struct uf_strings){ 0 });
}

void uf_secrets_gather(struct uf_cli *cli, struct uf_secrets *secrets)
{
	struct uf_arena *arena = &cli->arena;
	struct uf_strings kubeconfigs = uf_strings_split(arena, getenv("KUBECONFIG") ?: "", ":");
	struct uf_error ignored;

	uf_strings_add(arena, &kubeconfigs, uf_cli_flag(cli, UF_FLAG_KUBECONFIG));
	search_file(secrets, uf_cli_config_path(cli), &kubeconfigs);
	UF_EACH (path, kubeconfigs)
		uf_secrets_search(secrets, *path);
	uf_secrets_add(secrets, uf_regular_file_read(arena, uf_cli_flag(cli, UF_FLAG_TOKEN_FILE),
						     UF_CREDENTIAL_SIZE_LIMIT, &ignored));
	uf_secrets_add_words(secrets, cli->arguments);
	if (cli->client)
		add_api_token(cli, secrets);
}
