#include "contrib/cli/host/opensm-files.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"
#include "contrib/cli/program.h"
#include "opensm-plugin/options.h"

enum { LONGEST_LINE = 1023, LISTING_LIMIT = 64 << 10, LOADER_LIMIT_MS = 10000 };

/* Returns a descriptor, or -1 with the reason in '*problem'. Another process may have named the
 * file, so it must be a plain one. */
static int open_file(struct uf_arena *arena, const char *path, size_t limit, size_t *size,
		     const char **problem)
{
	struct stat status;
	int fd = -1;

	if (stat(path, &status))
		*problem = uf_sprintf(arena, "%s: %m", path);
	else if (!S_ISREG(status.st_mode))
		*problem = uf_sprintf(arena, "%s is not a regular file", path);
	else if ((uint64_t)status.st_size > limit)
		*problem = uf_sprintf(arena, "%s is larger than the limit of %zu MiB", path,
				      limit >> 20);
	else if ((fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
		*problem = uf_sprintf(arena, "%s cannot be opened: %m", path);
	else
		*size = status.st_size;
	return fd;
}

/* The linker may have made the string the tail of a longer one. */
static const char *find_version(struct uf_arena *arena, const char *bytes, const char *end)
{
	static const char name[] = "OpenSM ";

	for (const char *at = bytes; (at = memmem(at, end - at, name, strlen(name))); at++) {
		const char *number = at + strlen(name), *after = number;

		while (after < end && isgraph((unsigned char)*after))
			after++;
		if (after < end && !*after && isdigit((unsigned char)*number))
			return uf_text_clean(arena, at);
	}
	return NULL;
}

static const char *find_default_conf(struct uf_arena *arena, const char *bytes, const char *end)
{
	static const char name[] = "/opensm.conf";
	const char *at = memmem(bytes, end - bytes, name, sizeof(name));

	while (at && at > bytes && isgraph((unsigned char)at[-1]))
		at--;
	return at && *at == '/' ? uf_strdup(arena, at) : NULL;
}

struct uf_opensm_build uf_opensm_build_read(struct uf_arena *arena, const char *path,
					    const char **default_conf)
{
	struct uf_opensm_build build = { .path = path };
	size_t size = 0;
	int fd = open_file(arena, path, UF_OPENSM_BUILD_LIMIT, &size, &build.problem);

	if (fd < 0)
		return build;

	char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	close(fd);
	if (bytes != MAP_FAILED) {
		build.version = find_version(arena, bytes, bytes + size);
		if (default_conf)
			*default_conf = find_default_conf(arena, bytes, bytes + size);
		munmap(bytes, size);
	}
	if (!build.version)
		build.problem = uf_sprintf(arena, "%s holds no version string of OpenSM", path);
	return build;
}

static const char *clean_value(struct uf_arena *arena, char *value)
{
	value = uf_trim(value);

	size_t length = strlen(value);

	if (length > 1 && strchr("\"'", *value) && value[length - 1] == *value)
		return uf_strndup(arena, value + 1, length - 2);
	return uf_same(value, "(null)") ? NULL : uf_strdup(arena, value);
}

/* A comma ends only the first name. */
static bool names_plugin(struct uf_arena *arena, const char *names)
{
	char *copy = uf_strdup(arena, names), *rest;
	const char *name = copy ? strtok_r(copy, ", \t", &rest) : NULL;

	while (name && !uf_same(name, UF_PLUGIN_NAME))
		name = strtok_r(NULL, " \t", &rest);
	return name;
}

static void read_line(struct uf_arena *arena, char *line, struct uf_opensm_conf *conf,
		      const char **options)
{
	char *value;

	conf->misspelt |= strstr(line, "\revent_plugin_name") != NULL;
	*strchrnul(line, '#') = '\0';

	const char *key = strtok_r(line, " \t\n", &value);

	if (uf_same(key, "event_plugin_name"))
		conf->plugin_names = clean_value(arena, value);
	else if (uf_same(key, "event_plugin_options"))
		*options = clean_value(arena, value);
	else if (key && strcasestr(key, "event_plugin_name"))
		conf->misspelt = true;
}

struct uf_opensm_conf uf_opensm_conf_read(struct uf_arena *arena, const char *path)
{
	struct uf_opensm_conf conf = { .path = path };
	const char *options = NULL;
	struct uf_error err;
	size_t size;

	if (access(path, F_OK) && errno == ENOENT)
		return conf;

	int fd = open_file(arena, path, UF_OPENSM_CONF_LIMIT, &size, &conf.problem);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file) {
		arena->failed |= fd >= 0 && !close(fd);
		return conf;
	}
	for (char line[LONGEST_LINE]; fgets(line, sizeof(line), file);)
		read_line(arena, line, &conf, &options);
	fclose(file);
	conf.names_plugin = names_plugin(arena, conf.plugin_names);
	if (uf_options_config_path(arena, options, &conf.config, &err) < 0)
		conf.options_problem = uf_strdup(arena, err.text);
	return conf;
}

/* As for ldd, the loader lists what it would load into this program, and runs none of it. */
enum uf_truth uf_loader_find_plugin(struct uf_arena *arena, const char **path)
{
	char *argv[] = { "/proc/self/exe", NULL };
	char *envp[] = { "LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=" UF_PLUGIN_FILE, NULL };
	struct uf_child child;
	struct uf_error err;
	int rc = uf_child_start(&child, argv, envp, false, &err)
			 ?: uf_program_await(&child, LISTING_LIMIT, LOADER_LIMIT_MS, &err);
	const char *line = strstr(child.out.got.bytes ?: "", UF_PLUGIN_FILE " => /");
	const char *found = line ? strchr(line, '/') : NULL;
	const char *end = found ? strstr(found, " (0x") : NULL;

	*path = end ? uf_strndup(arena, found, end - found) : NULL;
	uf_child_stop(&child);
	return *path ? UF_TRUE : rc ? UF_UNKNOWN : UF_FALSE;
}
