/* The events that show in the resources. A change is only noted, and is told once changes have
 * paused, by when it is clear whether a cable was pulled or a switch died. It reads no clock. */
#pragma once

#include "common/alarms/roster.h"
#include "common/base/timing.h"
#include "common/model/event.h"

struct uf_news {
	/* The owner sets these, and zeroes the rest. */
	const struct uf_roster *roster;
	void (*on_event)(void *context, const struct uf_event *event);
	void *context;

	bool failed;	    /* Memory ran out, and an event may be lost. */
	struct uf_map tips; /* What has changed, and is still to be told. */
	struct uf_settle settle;
	int64_t held_ms;	/* When the next tip that is held back is due, or 0. */
	struct uf_map subjects; /* What was told lately, oldest first. */
};

/* As uf_roster_notice(), but nothing is lent. An object that comes or goes is no news. */
void uf_news_notice(struct uf_news *news, enum uf_witness_kind kind, const void *before,
		    const void *after, int64_t now_ms);

/* When there is something to tell, or UF_NEVER. */
int64_t uf_news_due(const struct uf_news *news);

/* Call this after each update of the roster. It tells what is due. */
void uf_news_run(struct uf_news *news, int64_t now_ms);

void uf_news_close(struct uf_news *news);
