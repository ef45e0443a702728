/* A switch's replies, for tests. */
#pragma once

#include <string.h>

#include "common/base/util.h"

#define SYNC_RESPONSE "\0\0\0\0\2\x18\1"

struct frame {
	char bytes[2048];
	size_t size;
};

/* Has JSON at the root, in which ' stands for ". Both kinds of reply can be spelt so. */
static inline struct frame frame_of(const char *json)
{
	static const uint8_t tags[] = { 0x0a, 0x22, 0x1a, 0x5a };
	size_t length = strlen(json), size = 3 * UF_COUNT(tags) + length;
	struct frame frame = { { 0, 0, 0, size >> 8, size & 0xff }, 5 };

	for (size_t i = 0; i < UF_COUNT(tags); i++) {
		size -= 3;
		frame.bytes[frame.size++] = tags[i];
		frame.bytes[frame.size++] = 0x80 | (size & 0x7f);
		frame.bytes[frame.size++] = size >> 7;
	}
	for (size_t i = 0; i < length; i++)
		frame.bytes[frame.size++] = json[i] == '\'' ? '"' : json[i];
	return frame;
}
