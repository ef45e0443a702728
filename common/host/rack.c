#include "common/host/rack.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int save(const char *state_dir, const char *folder, const char *path, const char *text,
		struct uf_error *err)
{
	bool is_new = !uf_file_stamp(path);

	if (is_new && !(make_folder(state_dir) && make_folder(folder)))
		return uf_fail(err, -EIO, "cannot write %s: %m", path);

	int rc = uf_replace_file(path, text, err);

	if (rc > 0 && is_new && chmod(path, 0644))
		return uf_fail(err, -EIO, "cannot make %s readable: %m", path);
	return MIN(rc, 0);
}

/* The hook's user owns the folders, and could lead root elsewhere by a link. So root writes as
 * their owner. */
int uf_rack_save(struct uf_arena *arena, const char *path, struct uf_rack_links links,
		 struct uf_error *err)
{
	const char *text = uf_rack_format(arena, links);
	char *folder = uf_strdup(arena, path), *state_dir = uf_strdup(arena, path);
	struct stat owner;

	if (!text || !folder || !state_dir)
		return uf_no_memory(err);
	state_dir = dirname(dirname(state_dir));
	folder = dirname(folder);
	if (geteuid() || stat(state_dir, &owner))
		return save(state_dir, folder, path, text, err);
	setfsgid(owner.st_gid);
	setfsuid(owner.st_uid);

	int rc = save(state_dir, folder, path, text, err);

	setfsuid(0);
	setfsgid(getegid());
	return rc;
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
