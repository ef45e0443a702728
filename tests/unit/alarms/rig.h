/* A made-up fabric, the objects that its sources would store, and a leader's machines with a clock
 * that the test turns.
 *
 * Each four hosts h0, h1... share two leaves, L0 and L1 and so on, with their NICs nic0 and nic1 on
 * ports 1 to 4. Their storage NICs nic2 are on ports 5 to 8 of the first. Ports 9 and 10 of each
 * leaf lead to the spines S0 and S1. */
#pragma once

#include "tests/unit/memory/shortage.h"

#include "common/alarms/board.h"
#include "common/alarms/news.h"

enum { RIG_SPINES = 2, RIG_NICS = 3 };

enum medium { INFINIBAND, LLDP_ONLY, GNMI, GNMI_WITH_ALIASES, N_MEDIA };

struct cable {
	bool pulled, slow;
	int shift; /* Added to the number of its leaf's port. */
};

struct box {
	bool dead, silent, maintained;
	struct cable cables[RIG_NICS]; /* A host's NICs, or a leaf's uplinks. */
	struct uf_symptoms symptoms;
	bool unheard; /* Its source has not published it yet. */
};

struct rig {
	/* The test changes these, and then lets time pass. */
	enum medium medium;
	size_t n_hosts, n_leaves;
	struct box *hosts, *leaves, *spines, fabric;
	bool held;
	bool id_per_port; /* On Ethernet, switches send a chassis ID for each port. */
	const char *publisher;
	struct uf_alarm_config config; /* Takes a restart. */

	struct uf_arena arena;
	struct uf_moment at;
	struct uf_map objects[UF_N_WITNESS_KINDS], stored;
	struct uf_roster roster;
	struct uf_board board;
	struct uf_news news;
	struct uf_map asked; /* The alarms that are to be planned. */
	struct uf_events events;
	size_t writes, heard; /* Of alarms, and by the board of witnesses. */
};

struct rig *rig_new(enum medium medium, size_t n_hosts);
void rig_free(struct rig *rig);

/* Publishes what has changed, and runs the machines whenever they are due. */
void rig_pass(struct rig *rig, int64_t ms);

/* A new leader takes over. */
void rig_restart(struct rig *rig);

/* The stored alarms that are active, as sorted names less their digits, with a space between. */
const char *rig_alarms(struct rig *rig);
#define assert_alarms(rig, text) assert_string_equal(rig_alarms(rig), text)

/* Returns the one stored alarm whose name starts so. */
const struct uf_alarm *rig_alarm(struct rig *rig, const char *start);

/* Stores a copy of 'alarm', or deletes one. */
void rig_store(struct rig *rig, struct uf_alarm alarm);
void rig_delete(struct rig *rig, const char *name);
void rig_silence(struct rig *rig, const char *start, int64_t ms);

/* The kinds of the events since the last call, with a space between. They stay in 'events.items'.
 */
const char *rig_events(struct rig *rig);
#define assert_events(rig, text) assert_string_equal(rig_events(rig), text)

/* An end is such as "h1 nic0" or "L0 9". */
void rig_symptom(struct rig *rig, struct box *source, const char *rule, const char *at);

const char *rig_join(struct rig *rig, struct uf_strings strings);

/* hall.c: the objects, in 'arena'. */
struct uf_host hall_host(struct uf_arena *arena, const struct rig *rig, size_t host);
struct uf_switch hall_switch(struct uf_arena *arena, const struct rig *rig, size_t index);
struct uf_fabric hall_fabric(struct uf_arena *arena, const struct rig *rig);
