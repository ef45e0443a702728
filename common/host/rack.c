#include "common/host/rack.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/replace.h"

enum { FILE_LIMIT = 64 << 10 };

const char *uf_rack_path(struct uf_arena *arena, const char *state_dir)
{
	return uf_sprintf(arena, "%s/ceph/rack.json", state_dir);
}

int uf_rack_load(struct uf_arena *arena, const char *path, struct uf_rack_links *links,
		 struct uf_error *err)
{
	struct stat status;
	char *text;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return uf_fail(err, -EINVAL, "%s: it is not a regular file", path);

	int rc = uf_file_read(path, FILE_LIMIT, &text, err)
			 ?: uf_rack_parse(arena, path, text, links, err);

	free(text);
	return rc;
}

/* The user ceph must be able to read the file, whatever the writer's umask. */
static bool make_folder(const char *path)
{
	return mkdir(path, 0755) ? errno == EEXIST : !chmod(path, 0755);
}

int uf_rack_save(struct uf_arena *arena, const char *path, struct uf_rack_links links,
		 struct uf_error *err)
{
	const char *text = uf_rack_format(arena, links);
	char *folder = uf_strdup(arena, path), *state_dir = uf_strdup(arena, path);
	bool is_new = !uf_file_stamp(path);

	if (!text || !folder || !state_dir)
		return uf_no_memory(err);
	if (is_new && !(make_folder(dirname(dirname(state_dir))) && make_folder(dirname(folder))))
		return uf_fail(err, -EIO, "cannot write %s: %m", path);

	int rc = uf_replace_file(path, text, err);

	if (rc > 0 && is_new && chmod(path, 0644))
		return uf_fail(err, -EIO, "cannot make %s readable: %m", path);
	return MIN(rc, 0);
}

int uf_rack_refresh(const char *state_dir, struct uf_machine_nics nics, struct uf_error *err)
{
	struct uf_arena arena = { 0 };
	struct uf_rack_links links = { 0 };
	const char *path = uf_rack_path(&arena, state_dir);
	int rc = 0;

	if (uf_file_stamp(path) && uf_rack_load(&arena, path, &links, err) != -ENOTSUP &&
	    !uf_rack_observe(&arena, nics, links, &links, err))
		rc = uf_rack_save(&arena, path, links, err);
	uf_arena_free(&arena);
	return rc;
}
