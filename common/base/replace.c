#include "common/base/replace.h"

#include <bsd/stdlib.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"

/* Unlike realpath(), it follows a link to a file that does not exist yet. */
static const char *follow_links(struct uf_arena *arena, const char *path)
{
	char target[PATH_MAX];
	ssize_t length;

	for (int i = 0; path && i < MAXSYMLINKS; i++) {
		if ((length = readlink(path, target, sizeof(target) - 1)) < 0)
			break;
		target[length] = '\0';
		path = uf_file_beside(arena, path, target);
	}
	return path;
}

static bool holds(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	int c;

	if (!file)
		return false;
	while ((c = getc_unlocked(file)) != EOF && *text && c == (unsigned char)*text)
		text++;
	fclose(file);
	return c == EOF && !*text;
}

/* Only root can give a file away, but others may still be able to keep its group. */
static bool inherit(int fd, const struct stat *old)
{
	if (fchown(fd, old->st_uid, old->st_gid) && fchown(fd, -1, old->st_gid) && errno != EPERM &&
	    errno != EINVAL)
		return false;
	return !fchmod(fd, old->st_mode & ALLPERMS);
}

/* Leaves the cause of a failure in errno. 'old' may be NULL. */
static bool write_by_way_of(const char *draft, const char *path, const char *text, mode_t mode,
			    const struct stat *old)
{
	int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0)
		return false;

	bool done = (!old || inherit(fd, old)) && dprintf(fd, "%s", text) >= 0 && !fsync(fd) &&
		    !rename(draft, path);
	int cause = errno;

	if (!done)
		unlink(draft);
	close(fd);
	errno = cause;
	return done;
}

static int replace(struct uf_arena *arena, const char *path, const char *text, mode_t mode,
		   const struct stat *old)
{
	const char *name = uf_sprintf(arena, ".unifabric-%08x", arc4random());
	const char *draft = path && name ? uf_file_beside(arena, path, name) : NULL;

	if (!draft)
		return -ENOMEM;
	return write_by_way_of(draft, path, text, mode, old) ? 0 : -EIO;
}

static int explain(int rc, const char *path, struct uf_error *err)
{
	if (rc == -ENOMEM)
		return uf_no_memory(err);
	return rc < 0 ? uf_fail(err, rc, "cannot write %s: %m", path) : 0;
}

int uf_replace_file(const char *path, const char *text, struct uf_error *err)
{
	struct stat old;
	bool exists = !stat(path, &old);

	if (!exists && errno != ENOENT)
		return uf_fail(err, -EIO, "cannot write %s: %m", path);
	if (exists && !S_ISREG(old.st_mode))
		return uf_fail(err, -EINVAL, "cannot replace %s: it is not a regular file", path);
	if (exists && holds(path, text))
		return 0;

	struct uf_arena arena = { 0 };
	int rc = replace(&arena, follow_links(&arena, path), text, DEFFILEMODE,
			 exists ? &old : NULL);

	rc = explain(rc, path, err);
	uf_arena_free(&arena);
	return rc < 0 ? rc : 1;
}

int uf_replace_entry(const char *path, const char *text, struct uf_error *err)
{
	struct uf_arena arena = { 0 };
	struct stat old;
	bool is_file = !lstat(path, &old) && S_ISREG(old.st_mode);
	int rc =
		explain(replace(&arena, path, text, DEFFILEMODE, is_file ? &old : NULL), path, err);

	uf_arena_free(&arena);
	return rc;
}

int uf_replace_private_file(const char *path, const char *text, struct uf_error *err)
{
	struct uf_arena arena = { 0 };
	int rc = explain(replace(&arena, path, text, S_IRUSR | S_IWUSR, NULL), path, err);

	uf_arena_free(&arena);
	return rc;
}
