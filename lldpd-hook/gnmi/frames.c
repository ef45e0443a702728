#include "lldpd-hook/gnmi/frames.h"

#include <bsd/sys/endian.h>

void uf_frame_write_header(uint8_t header[UF_FRAME_HEADER], uint32_t size)
{
	header[0] = 0;
	be32enc(header + 1, size);
}

int uf_frames_read(struct uf_buffer *pending, const char *bytes, size_t size,
		   uf_frame_reader *reader, void *context, struct uf_error *err)
{
	size_t used = 0;

	if (uf_buffer_add(pending, bytes, size) < 0)
		return uf_no_memory(err);
	while (pending->length - used >= UF_FRAME_HEADER) {
		const uint8_t *frame = (const uint8_t *)pending->bytes + used;
		size_t length = be32dec(frame + 1);

		if (frame[0])
			return uf_fail(err, -EBADMSG, "a message is compressed, or is not gRPC");
		if (length > UF_FRAME_LIMIT)
			return uf_fail(err, -EFBIG, "a message is larger than the limit of 4 MiB");
		if (length > pending->length - used - UF_FRAME_HEADER)
			break;

		int rc = reader(context, frame + UF_FRAME_HEADER, length, err);

		if (rc < 0)
			return rc;
		used += UF_FRAME_HEADER + length;
	}
	uf_buffer_drop(pending, used);
	return 0;
}
