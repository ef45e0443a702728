/* The changes that may be worth an event. tips.c finds them, and news.c tells them. */
#pragma once

#include "common/alarms/news.h"

/* In the order in which they are told, causes first. */
enum uf_topic {
	UF_TOPIC_PUBLISHER,
	UF_TOPIC_SWITCH,
	UF_TOPIC_MOVE,
	UF_TOPIC_LINK,
	UF_TOPIC_HOST,
	UF_N_TOPICS,
};

struct uf_tip {
	enum uf_topic topic;
	enum uf_witness_kind kind;
	const char *key, *port;
	/* Before the first change: whether it was down or unhealthy, and else where the cable led
	 * or who published. */
	bool was_down;
	const char *was;
	size_t changes;
	int64_t held_ms; /* Until when it is held back, or 0. */
};

/* Copies 'tip', or counts it in with the like one that is waiting. */
void uf_tip_add(struct uf_news *news, struct uf_tip tip, int64_t now_ms);

bool uf_tip_is_waiting(const struct uf_news *news, enum uf_topic topic,
		       const struct uf_witness *witness);

/* A publisher's identity less its process, so that a restart is no change. */
const char *uf_publisher_name(struct uf_arena *arena, const struct uf_fabric *fabric);
