#include "contrib/cli/host/doctor-opensm.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/config/config.h"
#include "contrib/cli/host/opensm-files.h"
#include "contrib/cli/host/process.h"

#define USUAL_CONF "/etc/opensm/opensm.conf"
#define DELETED " (deleted)"

/* That the plugin is mapped proves nothing: it stays so after OpenSM has refused it. */
static enum uf_truth has_plugin_thread(struct uf_arena *arena, int pid)
{
	struct uf_pids threads = { 0 };

	if (!uf_tasks_find(arena, uf_sprintf(arena, "/proc/%d/task/*/comm", pid) ?: "", "unifabric",
			   &threads))
		return UF_UNKNOWN;
	return threads.n ? UF_TRUE : UF_FALSE;
}

/* Returns whether 'path' was so marked. */
static bool cut_deleted(char *path)
{
	char *mark = strstr(path, DELETED);

	if (mark)
		*mark = '\0';
	return mark;
}

static const char *search_folders(struct uf_arena *arena, int pid, const char *folders,
				  const char *name)
{
	struct uf_strings list = uf_strings_split(arena, folders ?: "", ":;");

	UF_EACH (folder, list) {
		const char *path = uf_process_path(arena, pid,
						   uf_sprintf(arena, "%s/%s", *folder, name) ?: "");

		if (!access(path, F_OK))
			return path;
	}
	return NULL;
}

/* The file that the next start will run, which after an upgrade is not what runs now. */
static const char *installed_binary(struct uf_arena *arena, int pid)
{
	char path[PATH_MAX] = "";

	if (pid &&
	    readlink(uf_sprintf(arena, "/proc/%d/exe", pid) ?: "", path, sizeof(path) - 1) > 0) {
		cut_deleted(path);
		return uf_process_path(arena, pid, uf_strdup(arena, path) ?: "");
	}
	return search_folders(arena, 0, getenv("PATH"), "opensm")
		       ?: search_folders(arena, 0, "/usr/local/sbin:/usr/sbin", "opensm");
}

static void read_conf(struct uf_arena *arena, const struct uf_opensm_search *search,
		      const char *path, struct uf_opensm *opensm)
{
	struct uf_opensm_conf *conf = &opensm->conf;

	*conf = uf_opensm_conf_read(arena, uf_process_path(arena, opensm->pid, path));

	bool named = conf->config;

	conf->config = uf_process_path(arena, opensm->pid, conf->config ?: UF_CONFIG_PATH);
	conf->config_missing = named && access(conf->config, F_OK) && errno == ENOENT;
	conf->config_is_ours = uf_same_file(conf->config, search->config ?: UF_CONFIG_PATH);
}

/* Where the loader found it when the process started, if it is still there. */
static const char *mapped_plugin(struct uf_arena *arena, struct uf_opensm *opensm)
{
	struct uf_strings mappings = { 0 };

	uf_process_read(arena, opensm->pid, "maps", '\n', &mappings);
	UF_EACH (mapping, mappings) {
		char *path = strchr(*mapping, '/');

		if (!path || !strstr(path, "/" UF_PLUGIN_FILE))
			continue;
		opensm->plugin_replaced = cut_deleted(path);

		const char *ours = uf_process_path(arena, opensm->pid, path);

		return access(ours, F_OK) ? NULL : ours;
	}
	return NULL;
}

/* Returns false if it cannot be known. */
static bool read_library_path(struct uf_arena *arena, struct uf_opensm *opensm)
{
	struct uf_strings variables = { 0 };

	if (!opensm->pid)
		opensm->library_path = getenv("LD_LIBRARY_PATH");
	else if (!uf_process_read(arena, opensm->pid, "environ", '\0', &variables))
		return false;
	UF_EACH (variable, variables)
		opensm->library_path =
			uf_after(*variable, "LD_LIBRARY_PATH=") ?: opensm->library_path;
	return true;
}

static void find_plugin(struct uf_arena *arena, struct uf_opensm *opensm)
{
	static const char installed[] = UF_LIBDIR "/" UF_PLUGIN_FILE;
	bool path_known = read_library_path(arena, opensm);
	const char *path =
		mapped_plugin(arena, opensm)
			?: search_folders(arena, opensm->pid, opensm->library_path, UF_PLUGIN_FILE);

	opensm->plugin_found = path ? UF_TRUE : uf_loader_find_plugin(arena, &path);
	if (!path && !path_known)
		opensm->plugin_found = UF_UNKNOWN;
	opensm->plugin = uf_opensm_build_read(arena, path ?: installed, NULL);
	if (!path && access(installed, F_OK) && errno == ENOENT)
		opensm->plugin.path = NULL;
}

/* Reads as much as tells whether it counts. 'conf' is NULL for its default. */
static struct uf_opensm outline(struct uf_arena *arena, const struct uf_opensm_search *search,
				int pid, const char *conf)
{
	struct uf_opensm opensm = { .pid = pid, .binary.problem = "opensm is not on PATH" };
	const char *binary = installed_binary(arena, pid), *default_conf = NULL;

	if (binary)
		opensm.binary = uf_opensm_build_read(arena, binary, &default_conf);
	read_conf(arena, search, conf ?: default_conf ?: USUAL_CONF, &opensm);
	return opensm;
}

static bool counts(const struct uf_opensm_search *search, const struct uf_opensm *opensm)
{
	if (search->conf)
		return uf_same_file(search->conf, opensm->conf.path);
	if (search->config && !uf_same_file(search->config, UF_CONFIG_PATH))
		return opensm->conf.config_is_ours;
	return opensm->pid || opensm->conf.names_plugin;
}

struct uf_opensms uf_opensms_find(struct uf_arena *arena, const struct uf_opensm_search *search)
{
	struct uf_opensms found = { 0 };
	struct uf_pids pids = { 0 };

	uf_tasks_find(arena, "/proc/[0-9]*/comm", "opensm", &pids);
	UF_EACH (pid, pids) {
		struct uf_strings words = { 0 };

		/* One that has just ended has none. */
		if (!uf_process_read(arena, *pid, "cmdline", '\0', &words) || !words.n)
			continue;

		struct uf_opensm opensm =
			outline(arena, search, *pid, uf_process_option(words, "-F", "config"));

		if (counts(search, &opensm))
			UF_APPEND(arena, &found, opensm);
	}
	if (!found.n) {
		struct uf_opensm opensm = outline(arena, search, 0, search->conf);

		if (search->binary || counts(search, &opensm))
			UF_APPEND(arena, &found, opensm);
	}
	UF_EACH (opensm, found) {
		opensm->binary_is_candidate = search->binary;
		if (search->binary)
			opensm->binary = uf_opensm_build_read(arena, search->binary, NULL);
		if (opensm->pid)
			opensm->loaded = has_plugin_thread(arena, opensm->pid);
		find_plugin(arena, opensm);
	}
	return found;
}
