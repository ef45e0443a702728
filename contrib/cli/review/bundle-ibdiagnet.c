#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/text.h"
#include "contrib/cli/review/bundle-sources.h"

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
