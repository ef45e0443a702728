/* What we ask of a switch. */
#pragma once

#include "common/base/arena.h"
#include "lldpd-hook/gnmi/dialect.h"

/* The ways to follow a switch, best first. */
enum uf_way {
	UF_BY_CHANGES, /* One subscription that stays open. */
	UF_BY_GET,
	UF_BY_SAMPLE, /* A subscription that we end after its first round. */
	UF_N_WAYS,
};

/* What to ask for, best first. */
enum uf_scope {
	UF_ASK_ALL,
	UF_ASK_PLAINLY,	   /* Without the extras. */
	UF_ASK_OWN_WHOLE,  /* And for what holds the switch's own facts, in place of each. */
	UF_ASK_PORTS_ONLY, /* Without its own facts. */
};

/* Between two polls. On a subscription the switch repeats its own facts as often, so that its
 * silence means something. */
enum { UF_BEAT_SECONDS = 5 };

struct uf_gnmi_request {
	const char *method;
	const uint8_t *body; /* One gRPC frame. NULL if memory ran out. */
	size_t size;
};

struct uf_gnmi_request uf_gnmi_request(struct uf_arena *arena, const struct uf_dialect *dialect,
				       enum uf_way way, enum uf_scope scope);

/* Asks for a set of the dialect's topics that have one target, by Get or by a sample. */
struct uf_gnmi_request uf_gnmi_request_topics(struct uf_arena *arena,
					      const struct uf_dialect *dialect, enum uf_way way,
					      unsigned topics);
