#include "contrib/cli/host/process.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"

bool uf_process_read(struct uf_arena *arena, int pid, const char *name, char separator,
		     struct uf_strings *records)
{
	FILE *file = fopen(uf_sprintf(arena, "/proc/%d/%s", pid, name) ?: "", "re");
	char *record = NULL;
	size_t room = 0;

	if (!file)
		return false;
	while (getdelim(&record, &room, separator, file) > 0) {
		*strchrnul(record, separator) = '\0';
		uf_strings_add(arena, records, uf_strdup(arena, record));
	}
	free(record);
	fclose(file);
	return true;
}

bool uf_tasks_find(struct uf_arena *arena, const char *pattern, const char *wanted,
		   struct uf_pids *pids)
{
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return false;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *name;
		int pid = (int)strtol(found.gl_pathv[i] + strlen("/proc/"), &name, 10);
		struct uf_strings lines = { 0 };

		uf_process_read(arena, pid, name + 1, '\n', &lines);
		if (uf_strings_have(lines, wanted))
			UF_APPEND(arena, pids, pid);
	}
	globfree(&found);
	return true;
}

bool uf_same_file(const char *a, const char *b)
{
	struct stat first, second;

	if (stat(a, &first) || stat(b, &second))
		return uf_same(a, b);
	return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

const char *uf_process_path(struct uf_arena *arena, int pid, const char *path)
{
	const char *theirs =
		uf_sprintf(arena, *path == '/' ? "/proc/%d/root%s" : "/proc/%d/cwd/%s", pid, path);

	return pid && theirs && !access(theirs, F_OK) && !uf_same_file(path, theirs) ? theirs
										     : path;
}

const char *uf_process_option(struct uf_strings words, const char *letter, const char *name)
{
	const char *value = NULL;

	for (size_t i = 1; i < words.n; i++) {
		const char *word = words.items[i];
		const char *rest = uf_after(uf_after(word, "--") ?: uf_after(word, "-"), name);

		if (uf_same(word, letter) || (rest && !*rest))
			value = ++i < words.n ? words.items[i] : NULL;
		else
			value = uf_after(rest, "=") ?: uf_after(word, letter) ?: value;
	}
	return value;
}
