/* Text files, as people save them. */
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"

#define UF_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Reads all of 'path', or of standard input if it is "-", into '*text', which the caller frees. A
 * UTF-8 byte order mark is dropped. A file of more than 'limit' bytes gives -EFBIG, and one that
 * holds a NUL gives -EILSEQ. The error names the file. */
int uf_file_read(const char *path, size_t limit, char **text, struct uf_error *err);

/* Reads a large file with the same checks but in little memory, and keeps a byte order mark. Each
 * piece is whole lines, which 'reader' may cut up but not keep. It returns 0, or an error that ends
 * the reading and is passed on as it is. */
typedef int uf_piece_reader(void *context, char *piece, struct uf_error *err);
int uf_file_read_pieces(const char *path, size_t limit, uf_piece_reader *reader, void *context,
			struct uf_error *err);

/* Where a file may also be JSON, which cannot be read by lines. */
struct uf_json_file {
	size_t limit;
	char *text; /* As from uf_file_read(), if the file starts with a brace. Else NULL. */
};

/* Reads a file either as uf_file_read_pieces() does or into 'json', which may be NULL. It is opened
 * once, so it may be a pipe. */
int uf_file_read_either(const char *path, size_t limit, uf_piece_reader *reader, void *context,
			struct uf_json_file *json, struct uf_error *err);

/* How messages name 'path'. */
const char *uf_file_name(const char *path);

/* Returns a copy of 'path', which if it is relative starts from the folder of 'file'. */
char *uf_file_beside(struct uf_arena *arena, const char *file, const char *path);

/* Walks the lines of a text, which it cuts up. Start with '{ .rest = text }'. */
struct uf_lines {
	char *rest;
	size_t number, length; /* Of the line last returned. The first is number 1. */
};

/* Returns the next line that is not blank, trimmed, or NULL. A line ends in LF, CRLF or CR. */
char *uf_lines_next(struct uf_lines *lines);

/* Returns a number that changes when the file is edited, replaced, created or removed. A NULL
 * 'path' is like a missing file, and gives 0. */
uint64_t uf_file_stamp(const char *path);
