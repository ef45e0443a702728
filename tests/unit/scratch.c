#include "tests/unit/scratch.h"

#include "tests/unit/unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/util.h"

static char folder[] = "/tmp/unifabric-test-XXXXXX";
static char path[PATH_MAX];

static int remove_one(const char *name, const struct stat *status UF_UNUSED, int type UF_UNUSED,
		      struct FTW *place UF_UNUSED)
{
	return remove(name);
}

static void remove_folder(void)
{
	nftw(folder, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
	if (!*path)
		require(mkdtemp(folder) && !atexit(remove_folder));
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return path;
}

const char *scratch_write(const char *name, const char *text)
{
	/* A file that is truncated and written again is flushed to the disk, which is slow. */
	unlink(scratch_path(name));
	for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}

	FILE *file = fopen(path, "w");

	require(file && fputs(text, file) >= 0 && !fclose(file));
	return path;
}
