#include "k8s-sync/client/buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int uf_buffer_add(struct uf_buffer *buffer, const char *bytes, size_t length)
{
	size_t needed = buffer->length + length + 1;

	if (needed > buffer->room) {
		size_t room = needed + needed / 2;
		char *larger = realloc(buffer->bytes, room);

		if (!larger)
			return -ENOMEM;
		buffer->bytes = larger;
		buffer->room = room;
	}
	memcpy(buffer->bytes + buffer->length, bytes, length);
	buffer->length += length;
	buffer->bytes[buffer->length] = '\0';
	return 0;
}

void uf_buffer_drop(struct uf_buffer *buffer, size_t length)
{
	buffer->length -= length;
	if (!buffer->length)
		uf_buffer_free(buffer);
	else if (length)
		memmove(buffer->bytes, buffer->bytes + length, buffer->length + 1);
}

void uf_buffer_free(struct uf_buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct uf_buffer){ 0 };
}
