#include "common/base/file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/text.h"

enum { PIECE_SIZE = 64 << 10 };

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

struct reading {
	const char *name;
	FILE *stream;
	size_t limit;
	size_t size, total; /* What a regular file says it has, and what has been read. */
	char *text;
	size_t length, room;
};

static int check_size(const struct reading *reading, struct uf_error *err)
{
	if (MAX(reading->size, reading->total) <= reading->limit)
		return 0;
	return uf_fail(err, -EFBIG, "%s: the file is larger than the limit of %zu KiB",
		       reading->name, reading->limit >> 10);
}

/* Call finish() whatever the result. */
static int start(struct reading *reading, const char *path, size_t limit, struct uf_error *err)
{
	struct stat status;

	*reading = (struct reading){ .name = uf_file_name(path),
				     .stream = strcmp(path, "-") ? fopen(path, "re") : stdin,
				     .limit = limit };
	if (!reading->stream) {
		int rc = errno == ENOENT ? -ENOENT : errno == ENOMEM ? -ENOMEM : -EIO;

		return uf_fail(err, rc, "%s: %m", path);
	}
	if (!fstat(fileno(reading->stream), &status) && S_ISREG(status.st_mode))
		reading->size = MIN((uint64_t)status.st_size, SIZE_MAX);
	return 0;
}

static void finish(struct reading *reading)
{
	if (reading->stream && reading->stream != stdin)
		fclose(reading->stream);
	free(reading->text);
}

/* Fills the text's room, which starts as 'first_room' and doubles when it is full. Returns 1 if
 * there may be more, and 0 at the end of the file. */
static int read_more(struct reading *reading, size_t first_room, struct uf_error *err)
{
	if (reading->length == reading->room) {
		size_t room = MIN(MAX(reading->room * 2, first_room), reading->limit + 1);
		char *larger = realloc(reading->text, room + 1);

		if (!larger)
			return uf_fail(err, -ENOMEM, "%s: out of memory", reading->name);
		reading->text = larger;
		reading->room = room;
	}

	char *added = reading->text + reading->length;
	size_t n = fread(added, 1, reading->room - reading->length, reading->stream);

	if (ferror(reading->stream))
		return uf_fail(err, -EIO, "%s: %m", reading->name);
	if (memchr(added, '\0', n))
		return uf_fail(err, -EILSEQ,
			       "%s: the file holds NUL bytes, so it is compressed, binary or "
			       "UTF-16: save it as UTF-8 text",
			       reading->name);
	added[n] = '\0';
	reading->length += n;
	reading->total += n;
	return check_size(reading, err) ?: !feof(reading->stream);
}

/* 'rc' is what read_more() last returned. */
static int read_rest(struct reading *reading, int rc, char **text, struct uf_error *err)
{
	while (rc > 0)
		rc = read_more(reading, MAX(reading->size + 1, 4096), err);
	if (rc < 0)
		return rc;

	const char *body = uf_after(reading->text, UF_BYTE_ORDER_MARK);

	if (body)
		memmove(reading->text, body, strlen(body) + 1);
	*text = reading->text;
	reading->text = NULL;
	return 0;
}

int uf_file_read(const char *path, size_t limit, char **text, struct uf_error *err)
{
	struct reading reading;
	int rc = start(&reading, path, limit, err) ?: check_size(&reading, err) ?: 1;

	*text = NULL;
	rc = read_rest(&reading, rc, text, err);
	finish(&reading);
	return rc;
}

/* Hands over the first 'length' bytes, and keeps the rest. */
static int hand_over(struct reading *reading, size_t length, uf_piece_reader *reader, void *context,
		     struct uf_error *err)
{
	char *text = reading->text, next = text[length];

	text[length] = '\0';

	int rc = reader(context, text, err);

	text[length] = next;
	reading->length -= length;
	memmove(text, text + length, reading->length);
	return rc;
}

/* 'rc' is what read_more() last returned. */
static int read_pieces(struct reading *reading, int rc, uf_piece_reader *reader, void *context,
		       struct uf_error *err)
{
	while (rc > 0) {
		const char *last = memrchr(reading->text, '\n', reading->length);

		rc = last ? hand_over(reading, last + 1 - reading->text, reader, context, err) : 0;
		rc = rc ?: read_more(reading, PIECE_SIZE, err);
	}
	return rc ?: hand_over(reading, reading->length, reader, context, err);
}

static bool starts_with_brace(const char *text)
{
	if (!strncmp(text, UF_BYTE_ORDER_MARK, strlen(UF_BYTE_ORDER_MARK)))
		text += strlen(UF_BYTE_ORDER_MARK);
	return text[strspn(text, " \t\r\n")] == '{';
}

int uf_file_read_either(const char *path, size_t limit, uf_piece_reader *reader, void *context,
			struct uf_json_file *json, struct uf_error *err)
{
	struct reading reading;
	int rc = start(&reading, path, SIZE_MAX / 2, err) ?: read_more(&reading, PIECE_SIZE, err);
	bool whole = json && rc >= 0 && starts_with_brace(reading.text);

	reading.limit = whole ? json->limit : limit;
	rc = check_size(&reading, err) ?: rc;
	rc = whole ? read_rest(&reading, rc, &json->text, err)
		   : read_pieces(&reading, rc, reader, context, err);
	finish(&reading);
	return rc;
}

int uf_file_read_pieces(const char *path, size_t limit, uf_piece_reader *reader, void *context,
			struct uf_error *err)
{
	return uf_file_read_either(path, limit, reader, context, NULL, err);
}

char *uf_lines_next(struct uf_lines *lines)
{
	while (*lines->rest) {
		char *line = lines->rest, *end = line + strcspn(line, "\r\n");

		lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
		lines->number++;
		while (end > line && isspace((unsigned char)end[-1]))
			end--;
		if (end == line)
			continue;
		while (isspace((unsigned char)*line))
			line++;
		*end = '\0';
		lines->length = end - line;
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
