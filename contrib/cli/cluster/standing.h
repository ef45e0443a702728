/* How hosts, fabrics and alarms stand, in the words and the order that every view shares. */
#pragma once

#include "contrib/cli/cluster/inventory.h"

/* 'fault' may be NULL. What is stale is never said to be 'fine'. */
const char *uf_status_text(struct uf_arena *arena, const char *fine, const char *fault, bool stale);

/* Adds the message of a condition to 'details', if its status is 'status'. */
void uf_details_add(struct uf_arena *arena, struct uf_strings *details,
		    struct uf_conditions conditions, const char *type, enum uf_truth status);

bool uf_host_is_stale(const struct uf_inventory *inventory, const struct uf_host *host);

/* As in "Healthy" and "LinkDown,Stale". */
const char *uf_host_status(struct uf_arena *arena, const struct uf_inventory *inventory,
			   const struct uf_host *host);

/* Why that is so. With 0 for 'now_ms' it gives times in place of spans, and so stays true. */
const char *uf_host_detail(struct uf_arena *arena, const struct uf_inventory *inventory,
			   const struct uf_host *host, int64_t now_ms);

/* "Current", "Scanned" or "Saved", by where the inventory came from. */
const char *uf_inventory_state(const struct uf_inventory *inventory);

/* The same, or "Held" or "Stale". */
const char *uf_fabric_state(const struct uf_inventory *inventory, const struct uf_fabric *fabric);

/* Why it is held or stale, or NULL. */
const char *uf_fabric_detail(const struct uf_fabric *fabric);

/* Orders pointers to alarms, worst first. Of equals, those that nobody has seen to, and then the
 * newest. */
int uf_alarm_refs_compare(const void *a, const void *b);
