#include "common/host/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

/* Declares 'path' and fills it from the calling function's format and arguments. */
#define FORMAT_PATH(path, sysfs, format)                                   \
	char path[PATH_MAX];                                               \
	do {                                                               \
		char relative_[PATH_MAX];                                  \
		va_list args_;                                             \
                                                                           \
		va_start(args_, format);                                   \
		vsnprintf(relative_, sizeof(relative_), format, args_);    \
		va_end(args_);                                             \
		snprintf(path, PATH_MAX, "%s/%s", sysfs->root, relative_); \
	} while (0)

static void note_errno(struct uf_sysfs *sysfs, const char *path)
{
	switch (errno) {
	case ENOENT:
	case ENOTDIR:
	case ENODEV:	 /* The device is being removed. */
	case EINVAL:	 /* An unused GID, or a link that is a plain directory. */
	case EAGAIN:	 /* A GID of a port that is not up. */
	case EOPNOTSUPP: /* phys_port_name, with most drivers. */
	case ENODATA:
		return;
	default:
		if (!sysfs->rc)
			sysfs->rc = uf_fail(&sysfs->err, -errno, "%s: %m", path);
	}
}

bool uf_sysfs_has(struct uf_sysfs *sysfs, const char *format, ...)
{
	FORMAT_PATH(path, sysfs, format);
	if (!faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW))
		return true;
	note_errno(sysfs, path);
	return false;
}

const char *uf_sysfs_text(struct uf_sysfs *sysfs, const char *format, ...)
{
	FORMAT_PATH(path, sysfs, format);
	char text[UF_TEXT_LIMIT + 1];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	if (length < 0)
		note_errno(sysfs, path);
	if (fd >= 0)
		close(fd);
	text[MAX(length, 0)] = '\0';
	return uf_text_clean(sysfs->arena, text);
}

const char *uf_sysfs_link(struct uf_sysfs *sysfs, const char *format, ...)
{
	FORMAT_PATH(path, sysfs, format);
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target) - 1);

	if (length < 0)
		note_errno(sysfs, path);
	target[MAX(length, 0)] = '\0';
	return uf_text_clean(sysfs->arena, basename(target));
}

struct uf_strings uf_sysfs_resolve(struct uf_sysfs *sysfs, const char *format, ...)
{
	FORMAT_PATH(path, sysfs, format);
	char root[PATH_MAX], target[PATH_MAX];
	struct uf_strings folders = { 0 };

	if (realpath(sysfs->root, root) && realpath(path, target))
		folders = uf_strings_split(sysfs->arena, uf_after(target, root), "/");
	else
		note_errno(sysfs, path);
	UF_EACH (folder, folders)
		*folder = uf_text_clean(sysfs->arena, *folder);
	return folders;
}

struct uf_strings uf_sysfs_list(struct uf_sysfs *sysfs, const char *prefix, const char *format, ...)
{
	FORMAT_PATH(path, sysfs, format);
	struct uf_strings names = { 0 };
	DIR *dir = opendir(path);

	if (!dir) {
		note_errno(sysfs, path);
		return names;
	}
	for (struct dirent *entry; errno = 0, entry = readdir(dir);)
		if (entry->d_name[0] != '.')
			uf_strings_add(
				sysfs->arena, &names,
				uf_text_clean(sysfs->arena, uf_after(entry->d_name, prefix)));
	if (errno)
		note_errno(sysfs, path);
	closedir(dir);
	uf_strings_sort_naturally(names);
	return names;
}
