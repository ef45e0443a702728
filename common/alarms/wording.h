/* How alarms and events name things. A failure shows in the arena, and no result is NULL. */
#pragma once

#include "common/alarms/wires.h"
#include "common/model/ends.h"

/* The most hosts that an alarm or an event lists. */
enum { UF_MOST_LISTED_HOSTS = 1024 };

/* "gpu-01 mlx5_0 to leaf-1 port 7". */
const char *uf_wire_text(struct uf_arena *arena, const struct uf_wire *wire);

/* "a, b, c and 5 more", where 'names' are the first of 'total'. */
const char *uf_some_names(struct uf_arena *arena, struct uf_strings names, size_t total);

/* The hosts on a switch, sorted and lent from the roster. */
struct uf_strings uf_switch_hosts(struct uf_arena *arena, const struct uf_witness *device,
				  bool compute_only);

/* "Switch leaf-1 is down, with 3 hosts on it: a, b, c". */
const char *uf_dead_switch_text(struct uf_arena *arena, const struct uf_witness *device);

/* An object name such as "link-down-gpu-01-mlx5-0-3fa9c1d2". The digits tell apart what differs
 * only in punctuation or letter case, or is cut off. */
const char *uf_alarm_name(struct uf_arena *arena, const char *rule, const struct uf_end *end);
