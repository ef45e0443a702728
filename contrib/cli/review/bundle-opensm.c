#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/infiniband/manager.h"
#include "contrib/cli/host/doctor-opensm.h"
#include "contrib/cli/host/opensm-files.h"
#include "contrib/cli/host/process.h"
#include "contrib/cli/review/bundle-sources.h"

#define USUAL_LOG "/var/log/opensm.log"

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
	struct uf_strings words = { 0 };
	struct uf_bundled_opensm bundled = { .conf_path = opensm->conf.path };
	struct uf_error err;
	char *text = uf_regular_file_read(arena, bundled.conf_path, UF_OPENSM_CONF_LIMIT, &err);

	uf_process_read(arena, opensm->pid, "cmdline", '\0', &words);
	uf_secrets_add_words(secrets, words);
	uf_secrets_add(secrets, uf_process_option(words, "-k", "smkey"));
	uf_secrets_add_conf(secrets, text);
	uf_secrets_search(secrets, opensm->conf.config);
	if (text)
		uf_options_strip(text);
	else
		bundled.problem = uf_strdup(arena, err.text);
	bundled.conf = text ? uf_sprintf(arena, "%s\n", text) : NULL;

	struct uf_strings lines = uf_strings_split(arena, text ?: "", "\n");
	const char *log = USUAL_LOG;

	UF_EACH (line, lines)
		log = uf_after(*line, "log_file ") ?: log;
	log = uf_process_option(words, "-f", "log_file") ?: log;
	if (uf_same(log, "stdout") || uf_same(log, "stderr") || uf_same(log, "-"))
		return bundled;
	bundled.log_path = uf_process_path(arena, opensm->pid, log);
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
