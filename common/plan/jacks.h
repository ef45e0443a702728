/* The ends of cables, by whatever a plan may call them. */
#pragma once

#include "common/plan/plan.h"

struct uf_jack {
	const struct uf_cable *cable;
	const struct uf_cable_end *end;
	struct uf_jack *far;
	const struct uf_host *host; /* These two are of end B, if it is known so well. */
	const struct uf_nic *nic;
	/* For whoever compares. Both ends have the row that the cable was taken for. */
	const struct uf_planned_cable *row;
};

/* All that go by one name. */
struct uf_jack_set {
	struct UF_LIST(struct uf_jack *) jacks;
	bool ambiguous;	  /* They are of several devices. */
	bool several_ids; /* Of a host: it has several adapters. */
};

struct uf_jacks {
	struct uf_jack *all; /* Ends A and B of each cable in turn. */
	size_t n;
	struct uf_map by_name, by_nickname;
};

/* The result lives in 'arena', where a failure shows. Clear it in either case. */
struct uf_jacks uf_jacks_index(struct uf_arena *arena, const struct uf_plan_site *site);
void uf_jacks_clear(struct uf_jacks *jacks);

/* Returns the jacks of the device that a plan names, or NULL. Its ID and 'fabric' only tell
 * namesakes apart, so that a row that was edited means what it says. */
const struct uf_jack_set *uf_jacks_find(const struct uf_jacks *jacks, const char *fabric,
					struct uf_end end);

/* Whether 'port' names this jack of 'set'. NULL names any. */
bool uf_jack_answers_to(const struct uf_jack_set *set, const struct uf_jack *jack,
			const char *port);

/* Returns the number in "7", "07", "7.0", "P7" or "Port 7", and else -1. */
long uf_port_number(const char *port);
