/* Bytes that arrive in pieces. */
#pragma once

#include "common/base/util.h"

/* All zero is empty. Once there are 'bytes', a NUL follows them. */
struct uf_buffer {
	char *bytes;
	size_t length, room;
};

/* Returns 0 or -ENOMEM. */
int uf_buffer_add(struct uf_buffer *buffer, const char *bytes, size_t length);

/* Removes the first 'length' bytes. */
void uf_buffer_drop(struct uf_buffer *buffer, size_t length);

void uf_buffer_free(struct uf_buffer *buffer);
