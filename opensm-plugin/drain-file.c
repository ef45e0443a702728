#include "opensm-plugin/drain-file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/replace.h"
#include "common/base/text.h"
#include "common/isolation/record.h"

#define UNKNOWN_DIGEST UINT64_MAX

/* A file that was kept under other settings is removed, lest they come back. */
static int locate(struct uf_drain_file *file, const struct uf_config *config, struct uf_error *err)
{
	char *path;

	if (asprintf(&path, "%s/opensm/drains-%s.json", config->state_dir,
		     config->infiniband.fabric) < 0)
		return uf_no_memory(err);
	if (!uf_same(path, file->path)) {
		if (file->path)
			unlink(file->path);
		file->digest = UNKNOWN_DIGEST;
	}
	free(file->path);
	file->path = path;
	return 0;
}

static int load(struct uf_drain_file *file, struct uf_closures *closures, struct uf_error *err)
{
	struct stat status;
	char *text = NULL;

	if (stat(file->path, &status))
		return errno == ENOENT ? 0 : uf_fail(err, -EIO, "%s: %m", file->path);
	if (!S_ISREG(status.st_mode))
		return uf_fail(err, -EINVAL, "%s: it is not a regular file", file->path);

	int rc = uf_file_read(file->path, UF_RECORD_SIZE_LIMIT, &text, err)
			 ?: uf_record_parse(closures, file->path, text, err);

	if (!rc)
		file->digest = uf_text_digest(text);
	free(text);
	return rc;
}

void uf_drain_file_load(struct uf_drain_file *file, const struct uf_config *config,
			struct uf_closures *closures)
{
	struct uf_error err;

	if ((locate(file, config, &err) ?: load(file, closures, &err)) < 0)
		uf_log(UF_LOG_ERROR, "%s; no drain is in force until the cluster has been read",
		       err.text);
}

/* A hook's user may own stateDir, and could lead OpenSM elsewhere by a link. */
static int write_text(const char *state_dir, const char *path, const char *text,
		      struct uf_error *err)
{
	char folder[PATH_MAX];
	struct stat status;

	snprintf(folder, sizeof(folder), "%s/opensm", state_dir);
	if ((mkdir(state_dir, 0755) && errno != EEXIST) ||
	    (mkdir(folder, 0700) && errno != EEXIST) || lstat(folder, &status))
		return uf_fail(err, -EIO, "cannot write %s: %m", path);
	if (!S_ISDIR(status.st_mode))
		return uf_fail(err, -EINVAL, "cannot write %s: %s is not a folder", path, folder);
	return uf_replace_private_file(path, text, err);
}

/* Where no file can be seen there is none to remove, though unlink() may give another error. */
static int remove_file(const char *path, struct uf_error *err)
{
	struct stat status;

	if (lstat(path, &status) || !unlink(path))
		return 0;
	return uf_fail(err, -EIO, "cannot remove %s: %m", path);
}

bool uf_drain_file_save(struct uf_drain_file *file, const struct uf_config *config,
			const char *text)
{
	uint64_t digest = text ? uf_text_digest(text) : 0;
	struct uf_error err;
	int rc = locate(file, config, &err);

	if (!rc && digest != file->digest)
		rc = text ? write_text(config->state_dir, file->path, text, &err)
			  : remove_file(file->path, &err);
	if (rc < 0) {
		uf_log_news(&file->failure, UF_LOG_WARNING,
			    "%s; after a restart, drains will be wrong until the cluster is read",
			    err.text);
		return false;
	}
	uf_log_forget(&file->failure);
	file->digest = digest;
	return true;
}

void uf_drain_file_clear(struct uf_drain_file *file)
{
	free(file->path);
	*file = (struct uf_drain_file){ 0 };
}
