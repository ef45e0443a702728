#include "common/base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

const char *uf_file_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

char *uf_file_beside(struct uf_arena *arena, const char *file, const char *path)
{
	const char *slash = strrchr(file, '/');

	if (!path || path[0] == '/')
		return uf_strdup(arena, path);
	if (!slash)
		return uf_sprintf(arena, "./%s", path);
	return uf_sprintf(arena, "%.*s/%s", (int)(slash - file), file, path);
}

static int too_large(size_t limit, struct uf_error *err)
{
	return uf_fail(err, -EFBIG, "the file is larger than the limit of %zu KiB", limit >> 10);
}

/* '*text' is the caller's to free, whatever the result. */
static int read_stream(FILE *stream, size_t limit, char **text, struct uf_error *err)
{
	size_t length = 0, room = 4096;
	struct stat status;

	if (!fstat(fileno(stream), &status) && S_ISREG(status.st_mode)) {
		if ((uint64_t)status.st_size > limit)
			return too_large(limit, err);
		room = status.st_size + 1;
	}
	for (;; room = MIN(room * 2, limit + 1)) {
		char *larger = realloc(*text, room + 1);

		if (!larger)
			return uf_no_memory(err);
		*text = larger;

		size_t n = fread(larger + length, 1, room - length, stream);

		if (ferror(stream))
			return uf_fail(err, -EIO, "%m");
		if (memchr(larger + length, '\0', n))
			return uf_fail(err, -EILSEQ,
				       "the file holds NUL bytes, so it is compressed, binary or "
				       "UTF-16: save it as UTF-8 text");
		length += n;
		larger[length] = '\0';
		if (length > limit)
			return too_large(limit, err);
		if (feof(stream))
			return 0;
	}
}

int uf_file_read(const char *path, size_t limit, char **text, struct uf_error *err)
{
	FILE *stream = strcmp(path, "-") ? fopen(path, "re") : stdin;

	*text = NULL;
	if (!stream)
		return uf_fail(err, errno == ENOENT ? -ENOENT : -EIO, "%s: %m", path);

	int rc = read_stream(stream, limit, text, err);

	if (stream != stdin)
		fclose(stream);
	if (rc < 0) {
		free(*text);
		*text = NULL;
		return uf_wrap(err, rc, "%s", uf_file_name(path));
	}

	const char *body = uf_after(*text, BYTE_ORDER_MARK);

	if (body)
		memmove(*text, body, strlen(body) + 1);
	return 0;
}

char *uf_lines_next(struct uf_lines *lines)
{
	while (*lines->rest) {
		char *line = lines->rest, *end = line + strcspn(line, "\r\n");

		lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
		lines->number++;
		*end = '\0';
		line = uf_trim(line);
		if (*line)
			return line;
	}
	return NULL;
}

uint64_t uf_file_stamp(const char *path)
{
	struct stat status;
	char facts[128];

	if (!path || stat(path, &status))
		return 0;
	snprintf(facts, sizeof(facts), "%ju %jd %jd.%ld", (uintmax_t)status.st_ino,
		 (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
	return uf_text_digest(facts);
}
