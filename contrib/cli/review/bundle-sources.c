#include "contrib/cli/review/bundle-sources.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/yaml.h"
#include "common/infiniband/manager.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/host/doctor-opensm.h"
#include "contrib/cli/host/opensm-files.h"
#include "k8s-sync/client/secrets.h"

#define USUAL_LOG "/var/log/opensm.log"

/* Returns NULL, with the cause in 'err', also for a pipe that nobody may ever write to. */
static char *read_text(struct uf_arena *arena, const char *path, size_t limit, struct uf_error *err)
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

/* Secrets */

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
		uf_secrets_add(secrets, read_text(arena, path, UF_CREDENTIAL_SIZE_LIMIT, &ignored));
	else if (!strcasecmp(name, "configFile"))
		uf_secrets_add_conf(secrets,
				    read_text(arena, path, UF_CREDENTIAL_SIZE_LIMIT, &ignored));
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
	const char *text = read_text(secrets->arena, path, UF_YAML_SIZE_LIMIT, &ignored);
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

void uf_secrets_gather(struct uf_cli *cli, struct uf_secrets *secrets)
{
	struct uf_arena *arena = &cli->arena;
	struct uf_strings kubeconfigs = uf_strings_split(arena, getenv("KUBECONFIG") ?: "", ":");
	struct uf_strings unused = { 0 };
	struct uf_error ignored;

	uf_strings_add(arena, &kubeconfigs, uf_cli_flag(cli, UF_FLAG_KUBECONFIG));
	search_file(secrets, uf_cli_flag(cli, UF_FLAG_CONFIG) ?: UF_CONFIG_PATH, &kubeconfigs);
	UF_EACH (path, kubeconfigs)
		search_file(secrets, *path, &unused);
	uf_secrets_add(secrets, read_text(arena, uf_cli_flag(cli, UF_FLAG_TOKEN_FILE),
					  UF_CREDENTIAL_SIZE_LIMIT, &ignored));
	uf_secrets_add_words(secrets, cli->arguments);
	if (cli->client)
		add_api_token(cli, secrets);
}

/* OpenSM */

static struct uf_strings command_line(struct uf_arena *arena, int pid)
{
	FILE *file = fopen(uf_sprintf(arena, "/proc/%d/cmdline", pid) ?: "", "re");
	struct uf_strings words = { 0 };
	char *word = NULL;
	size_t room = 0;

	if (!file)
		return words;
	while (getdelim(&word, &room, '\0', file) > 0)
		uf_strings_add(arena, &words, uf_strdup(arena, word));
	free(word);
	fclose(file);
	return words;
}

/* OpenSM takes a long option after one dash too. */
static const char *option_of(struct uf_strings words, const char *letter, const char *name)
{
	const char *value = NULL;

	for (size_t i = 1; i < words.n; i++) {
		const char *word = words.items[i];
		const char *rest = uf_after(uf_after(word, "--") ?: uf_after(word, "-"), name);

		if (uf_same(word, letter) || (rest && !*rest))
			value = ++i < words.n ? words.items[i] : NULL;
		else
			value = uf_after(rest, "=") ?: value;
	}
	return value;
}

/* Anybody can give a process that name, and so choose the files that it seems to use. */
static bool is_trusted(struct uf_arena *arena, int pid)
{
	struct stat status;

	return !pid || (!stat(uf_sprintf(arena, "/proc/%d", pid) ?: "", &status) &&
			(!status.st_uid || status.st_uid == geteuid()));
}

static struct uf_bundled_opensm read_opensm(struct uf_secrets *secrets,
					    const struct uf_opensm *opensm)
{
	struct uf_arena *arena = secrets->arena;
	struct uf_strings words = command_line(arena, opensm->pid), ignored = { 0 };
	struct uf_bundled_opensm bundled = { .conf_path = opensm->conf.path };
	struct uf_error err;
	char *text = read_text(arena, bundled.conf_path, UF_OPENSM_CONF_LIMIT, &err);

	uf_secrets_add_words(secrets, words);
	uf_secrets_add(secrets, option_of(words, "-k", "smkey"));
	uf_secrets_add_conf(secrets, text);
	search_file(secrets, opensm->conf.config, &ignored);
	if (text)
		uf_options_strip(text);
	else
		bundled.problem = uf_strdup(arena, err.text);
	bundled.conf = text ? uf_sprintf(arena, "%s\n", text) : NULL;

	struct uf_strings lines = uf_strings_split(arena, text ?: "", "\n");
	const char *log = USUAL_LOG;

	UF_EACH (line, lines)
		log = uf_after(*line, "log_file ") ?: log;
	log = option_of(words, "-f", "log_file") ?: log;
	if (uf_same(log, "stdout") || uf_same(log, "stderr") || uf_same(log, "-"))
		return bundled;
	bundled.log_path = uf_opensm_path(arena, opensm->pid, log);
	return bundled;
}

struct uf_bundled_opensms uf_opensms_gather(struct uf_cli *cli, struct uf_secrets *secrets)
{
	struct uf_opensm_search search = { .config = uf_cli_flag(cli, UF_FLAG_CONFIG),
					   .conf = uf_cli_flag(cli, UF_FLAG_OPENSM_CONF) };
	struct uf_opensms found = uf_opensms_find(&cli->arena, &search);
	struct uf_bundled_opensms bundled = { 0 };

	UF_EACH (opensm, found)
		if (is_trusted(&cli->arena, opensm->pid))
			UF_APPEND(&cli->arena, &bundled, read_opensm(secrets, opensm));
	return bundled;
}

/* ibdiagnet */

static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

static void add_written(struct uf_bundle *bundle, const char *folder, const char *file)
{
	const char *path = uf_sprintf(bundle->arena, "%s/%s", folder, file) ?: "";
	const char *name = uf_sprintf(bundle->arena, "ibdiagnet/%s", file) ?: "";
	struct stat status;

	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		uf_bundle_lack(bundle, name, "it is not a regular file");
	else if (uf_name_is_secret(file, strlen(file))) /* As in guid2mkey. */
		uf_bundle_lack(bundle, name, "it is named like a list of keys");
	else
		uf_bundle_add_file(bundle, name, path, false);
}

void uf_bundle_add_ibdiagnet(struct uf_cli *cli, struct uf_bundle *bundle, int64_t limit_ms)
{
	struct uf_arena *arena = &cli->arena;
	const char *folder = uf_sprintf(arena, "%s/ibdiagnet", bundle->scratch) ?: "";
	struct uf_strings argv = { 0 }, shown = { 0 };
	struct dirent **files;

	uf_strings_add(arena, &argv, "ibdiagnet");
	UF_EACH (option, cli->arguments)
		uf_strings_add(arena, &argv, *option);
	UF_EACH (word, argv)
		uf_strings_add(arena, &shown, uf_shell_word(arena, *word));
	uf_strings_add(arena, &argv, "-o");
	uf_strings_add(arena, &argv, folder);
	if (mkdir(folder, S_IRWXU)) {
		uf_bundle_lack(bundle, "ibdiagnet.txt", strerror(errno));
		return;
	}
	if (!uf_bundle_add_output(bundle, "ibdiagnet.txt", uf_strings_join(arena, shown, " ") ?: "",
				  argv, limit_ms, true))
		return;

	int n = scandir(folder, &files, is_visible, alphasort);

	for (int i = 0; i < n; i++) {
		add_written(bundle, folder, files[i]->d_name);
		free(files[i]);
	}
	if (n >= 0)
		free(files);
}
