/* A line of JSON for each event. The file is opened anew each time, so rotating it needs no signal.
 */

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "k8s-sync/events/channel.h"

/* A crash or another writer may have left half a line, which must not spoil the next. */
static bool ends_in_mid_line(const char *path, off_t size)
{
	int fd = size ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
	char last = '\n';

	if (fd < 0)
		return false;

	bool torn = pread(fd, &last, 1, size - 1) == 1 && last != '\n';

	close(fd);
	return torn;
}

/* 'line' also begins with a newline, for when that is needed. */
static int append(int fd, const char *path, const char *line, struct uf_error *err)
{
	struct stat before;

	if (fstat(fd, &before) < 0)
		return uf_fail(err, -EIO, "%s: %m", path);

	off_t size = S_ISREG(before.st_mode) ? before.st_size : 0;
	const char *start = ends_in_mid_line(path, size) ? line : line + 1;

	for (const char *rest = start; *rest;) {
		ssize_t n = write(fd, rest, strlen(rest));

		if (n > 0) {
			rest += n;
			continue;
		}
		uf_error_set(err, "cannot write to %s: %m", path);
		if (rest > start && ftruncate(fd, lseek(fd, 0, SEEK_CUR) - (rest - start)) < 0)
			uf_error_prefix(err, "half a line is left");
		return -EIO;
	}
	return 0;
}

static int send_line(struct uf_attempt *attempt, struct uf_error *err)
{
	const char *path = attempt->to->path,
		   *json = uf_event_line(&attempt->arena, attempt->event);
	const char *line = json ? uf_sprintf(&attempt->arena, "\n%s\n", json) : NULL;

	if (!line)
		return uf_no_memory(err);

	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0640);

	if (fd < 0)
		return uf_fail(err, -EIO, "cannot open %s: %m", path);
	/* A plugin and a hook may share the file, and taking half a line back must not cut the
	 * other's. */
	flock(fd, LOCK_EX);

	int rc = append(fd, path, line, err);

	flock(fd, LOCK_UN); /* A child that was forked meanwhile would keep it. */
	if (close(fd) < 0 && !rc)
		return uf_fail(err, -EIO, "cannot write to %s: %m", path);
	return rc;
}

const struct uf_channel uf_file_channel = { .name = "file", .send = send_line };
