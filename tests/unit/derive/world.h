/* A fabric to try the rules on, and what a leader would have stored about it. */
#pragma once

#include "common/derive/health.h"

enum { MOST_HOSTS = 200, MOST_NICS = 9, MOST_SWITCHES = 128 };
enum { NO_SWITCH = -1 };

struct world_switch {
	char id[24], name[24], address[24];
	bool id_per_port;
};

struct world_nic {
	int on; /* The switch last heard. */
	bool up;
	enum uf_lldp_state lldp;
	bool storage;
	const char *heard_name; /* If not the switch's own. */
};

struct world_host {
	char name[16];
	struct world_nic nics[MOST_NICS];
	int n_nics;
	const char *accepted; /* As letters. */
	struct uf_host_verdict verdict;
	enum uf_labelling labelling;
};

struct world {
	struct world_switch switches[MOST_SWITCHES]; /* The first are called A, B, C and so on. */
	struct world_host hosts[MOST_HOSTS];
	int n_hosts;
	int64_t now_ms, restore_delay_ms;
	unsigned shuffle; /* A seed for the order of the input, or 0. */

	struct uf_arena arena;
	struct uf_grouping *grouping;
};

struct world *world_new(void);
void world_free(struct world *world);

/* A copy of the hardware, with no past. */
struct world *world_restarted(const struct world *world);

/* Adds 'count' hosts with one NIC on each of 'leaves', such as "ABCD". Returns the first. */
struct world_host *world_add(struct world *world, int count, const char *leaves);

/* Plugs a host's NICs into 'leaves', and removes the rest. */
void world_recable(struct world_host *host, const char *leaves);

/* Groups and judges every host, as a leader would. */
void world_derive(struct world *world);

/* Groups only the district of the host at 'moved', and checks that this places every host as
 * world_derive() then does. Returns whether the district sufficed. The input must not be shuffled.
 */
bool world_derive_district(struct world *world, int moved);

/* Prints one line, such as "2×A,B 5d1e Healthy | 1×A,C! 5d1e LinkDown", where '!' is a link down.
 */
void world_print(const struct world *world);

/* The value of the host's group label, or "". */
const char *world_label(const struct world_host *host);
const struct uf_condition *world_condition(const struct world_host *host, const char *type);

static inline const char *world_reason(const struct world_host *host)
{
	return world_condition(host, UF_READY)->reason;
}
