/* Stored resources that a test changes, and the maintenances that are decided on them. */
#pragma once

#include "tests/unit/unit.h"

#include "common/maintenance/course.h"

enum { FLOOR_HOSTS = 16 };

struct floor {
	struct uf_arena arena;
	const char *fabric;
	struct uf_cabling_input stored;
	struct uf_device_groups groups;
	struct uf_maintenances all;
	struct uf_pods pods[FLOOR_HOSTS + 1]; /* By the host's number. */
	bool has_slurm;
	int64_t wall_ms;
};

/* Leaves leaf-1 and so on. Each has two hosts, h01 and so on, with their "nic" on its ports 1 and
 * 2. They are idle Nodes, in the domains "group-LEAF" and "pod". Its port 10 + S leads to the port
 * of spine-S that has the leaf's number. A switch's ID is "id-NAME". */
void floor_lay(struct floor *floor, const char *fabric, int leaves, int spines);

struct uf_host *floor_host(struct floor *floor, int number);
struct uf_switch *floor_switch(struct floor *floor, const char *name);
void floor_pull(struct floor *floor, int leaf, int spine);

/* Each is younger than the last. The pointer is good until the next is added. */
struct uf_maintenance *floor_add(struct floor *floor, struct uf_maintenance_spec spec);
#define DRAIN(floor, ...) floor_add(floor, (struct uf_maintenance_spec){ __VA_ARGS__ })

/* Decides as the leader would. It fails the test if a second decision would differ. */
void floor_decide(struct floor *floor);

/* Answers as the publisher, and decides. */
void floor_answer(struct floor *floor, struct uf_maintenance *drain, enum uf_isolation_state state);

/* As in "leaf-1 leaf-2:11 | h01 h02": its switches and links, and the hosts that it concerns. */
const char *floor_scope(struct floor *floor, const struct uf_maintenance *drain);
