/* Everything that touches OpenSM's tables. Most of it takes OpenSM's read lock, so none may be
 * called from an event that already holds it. */
#pragma once

#include "opensm-plugin/sweep.h"

struct osm_opensm;

/* Returns a copy that the caller owns, or NULL if memory ran out. It is for OpenSM's sweeper: any
 * other thread could see half a sweep. Fills in all of 'sweep' but its time and traps. */
struct uf_subnet *uf_tables_copy(struct osm_opensm *osm, struct uf_sweep *sweep);

/* The same for a caller that holds the lock, and keeps it. The copy has no 'manager'. */
struct uf_subnet *uf_tables_copy_locked(struct osm_opensm *osm);

/* The rest is for our own thread, and never waits for the lock, which routing holds for seconds. */

/* As uf_tables_copy(), but also NULL if the lock is taken. The caller must make sure that no heavy
 * sweep ran meanwhile. */
struct uf_subnet *uf_tables_try_copy(struct osm_opensm *osm, struct uf_sweep *sweep);

/* Brings the descriptions in 'subnet' up to date. Returns how many changed, or -EBUSY. */
int uf_tables_refresh_descriptions(struct osm_opensm *osm, struct uf_subnet *subnet);

/* Whether OpenSM has queries queued or under way. Each step of a sweep waits until it has none. */
bool uf_tables_awaits_answers(const struct osm_opensm *osm);

/* Has OpenSM ask these nodes for their descriptions. The answers arrive in its tables, with no
 * event. Returns 0 or -EBUSY. */
int uf_tables_request_descriptions(struct osm_opensm *osm, const uint64_t *guids, size_t n);

/* Asks for a heavy sweep, as SIGHUP does. */
void uf_tables_request_sweep(struct osm_opensm *osm);

/* Whether OpenSM has left the subnet to another manager, or was told to stand still. */
bool uf_tables_is_standby(const struct osm_opensm *osm);
