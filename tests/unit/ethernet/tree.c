#include "tests/unit/ethernet/tree.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/unit.h"

struct uf_arena arena;
char *root;

int make_root(UF_UNUSED void **state)
{
	root = mkdtemp(uf_strdup(&arena, "/tmp/unifabric-sysfs-XXXXXX"));
	return !root;
}

static int remove_entry(const char *path, UF_UNUSED const struct stat *info, UF_UNUSED int type,
			UF_UNUSED struct FTW *place)
{
	return remove(path);
}

int remove_root(UF_UNUSED void **state)
{
	int rc = nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	uf_arena_free(&arena);
	return rc;
}

void put(const char *format, ...)
{
	char entry[256];
	va_list args;

	va_start(args, format);
	vsnprintf(entry, sizeof(entry), format, args);
	va_end(args);

	size_t length = strcspn(entry, "=>");
	char *path = uf_sprintf(&arena, "%s/%.*s", root, (int)length, entry);

	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));)
		mkdir(uf_strndup(&arena, path, slash - path), 0700);
	if (entry[length] == '>') {
		require(!symlink(uf_sprintf(&arena, "%s/%s", root, entry + length + 1), path));
	} else if (entry[length] == '=') {
		FILE *file = fopen(path, "w");

		require(file);
		fprintf(file, "%s\n", entry + length + 1);
		fclose(file);
	}
}
