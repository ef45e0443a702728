#include "lldpd-hook/versions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

enum { EXECUTABLE_LIMIT = 4 << 20 };

/* Every lldpd holds the message "lldpd VERSION starting...". Reading it from the process's own file
 * runs nobody's code, and stays right after an upgrade has replaced the file. */
static char *daemon_version(struct uf_arena *arena, pid_t daemon)
{
	const char *path = uf_sprintf(arena, "/proc/%d/exe", (int)daemon);
	FILE *file = path ? fopen(path, "re") : NULL;
	char *bytes = file ? calloc(EXECUTABLE_LIMIT + 1, 1) : NULL, *found = NULL;
	size_t size = bytes ? fread(bytes, 1, EXECUTABLE_LIMIT, file) : 0;

	for (size_t at = 0; at < size && !found; at += strlen(bytes + at) + 1) {
		char version[48];
		int end = 0;

		if (uf_after(bytes + at, "lldpd ") &&
		    sscanf(bytes + at, "lldpd %47s starting...%n", version, &end) == 1 && end)
			found = uf_text_clean(arena, version);
	}
	free(bytes);
	if (file)
		fclose(file);
	return found;
}

/* The kernel adds " (deleted)" to a file that has been replaced since it was loaded. */
static char *library_file(struct uf_arena *arena)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char *line = NULL, *found = NULL;
	size_t size = 0;

	if (!maps)
		return NULL;
	while (!found && getline(&line, &size, maps) > 0)
		if (strstr(line, "/liblldpctl.so"))
			found = uf_text_clean(arena, strchr(line, '/'));
	free(line);
	fclose(maps);
	return found;
}

struct uf_versions uf_versions_of(pid_t daemon)
{
	struct uf_arena arena = { 0 };
	struct uf_versions versions;

	snprintf(versions.text, sizeof(versions.text),
		 "lldpd's version is %s, and Unifabric was built against liblldpctl %s and has "
		 "loaded %s",
		 uf_or(daemon_version(&arena, daemon), "unknown (run \"lldpd -v\")"),
		 UF_LLDPCTL_VERSION,
		 uf_or(library_file(&arena), "an unknown file (run ldd on it)"));
	uf_arena_free(&arena);
	return versions;
}
