/* gRPC's framing: each message follows a flag byte and its length. */
#pragma once

#include "common/base/error.h"
#include "k8s-sync/client/buffer.h"

enum { UF_FRAME_HEADER = 5, UF_FRAME_LIMIT = 4 << 20 };

void uf_frame_write_header(uint8_t header[UF_FRAME_HEADER], uint32_t size);

/* 'message' is lent. An error ends the reading, and is passed on. */
typedef int uf_frame_reader(void *context, const uint8_t *message, size_t size,
			    struct uf_error *err);

/* Adds 'bytes' to 'pending', and passes on and removes each message that is then whole. */
int uf_frames_read(struct uf_buffer *pending, const char *bytes, size_t size,
		   uf_frame_reader *reader, void *context, struct uf_error *err);
