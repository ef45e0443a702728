/* An event as the journal keeps it: cleaned, of bounded size, and shared by the ring and the
 * outputs. It never changes, so any thread may read it. */
#pragma once

#include <cJSON.h>
#include <stdatomic.h>

#include "common/model/event.h"

enum { UF_MESSAGE_LIMIT = 1000, UF_EVENT_HOST_LIMIT = 256 };

struct uf_notice {
	struct uf_arena arena;
	atomic_size_t holders;
	struct uf_event event;
};

/* Returns a copy of 'event' that has one holder, or NULL. */
struct uf_notice *uf_notice_new(const struct uf_event *event);

struct uf_notice *uf_notice_share(struct uf_notice *notice);

/* Accepts NULL. */
void uf_notice_release(struct uf_notice *notice);

/* Prints 'json' on one line in 'arena', and deletes it. Given NULL, it fails the arena. */
char *uf_json_line(struct uf_arena *arena, cJSON *json);

/* The JSON that every output and the API have in common. */
char *uf_event_line(struct uf_arena *arena, const struct uf_event *event);
