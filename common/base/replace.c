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
static bool write_by_way_of(const char *draft, const char *path, const char *text,
			    const struct stat *old)
{
	FILE *file = fopen(draft, "wxe");

	if (!file)
		return false;

	bool done = (!old || inherit(fileno(file), old)) && fputs(text, file) != EOF &&
		    !fflush(file) && !fsync(fileno(file)) && !rename(draft, path);
	int cause = errno;

	if (!done)
		unlink(draft);
	fclose(file);
	errno = cause;
	return done;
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
	const char *real = follow_links(&arena, path);
	const char *name = uf_sprintf(&arena, ".unifabric-%08x", arc4random());
	const char *draft = real ? uf_file_beside(&arena, real, name) : NULL;
	int rc = 1;

	if (!draft)
		rc = uf_no_memory(err);
	else if (!write_by_way_of(draft, real, text, exists ? &old : NULL))
		rc = uf_fail(err, -EIO, "cannot write %s: %m", path);
	uf_arena_free(&arena);
	return rc;
}
