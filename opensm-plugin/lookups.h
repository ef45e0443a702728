/* The routes of /api/v1/ that read OpenSM's tables when they are asked. Each is a function that is
 * declared here, and a row in lookups.c. They run on the office's thread: see
 * k8s-sync/http/office.h.
 */
#pragma once

#include <pthread.h>

#include "common/scan/subnet.h"
#include "k8s-sync/http/office.h"

struct osm_opensm;
struct uf_isolator;
struct uf_shelf;

/* What the route "log" must know of OpenSM. Either may be NULL. */
struct uf_log_source {
	const char *path, *plugin_options;
};

/* The context of each query. It starts with 'osm', 'isolator', 'log' and the mutex, and else zero.
 */
struct uf_lookups {
	struct osm_opensm *osm;
	struct uf_isolator *isolator;
	struct uf_log_source log;
	_Atomic bool swept; /* The last heavy sweep that began has brought the subnet up. */

	pthread_mutex_t mutex; /* Held only to swap or copy what follows. */
	char *options;	       /* As uf_options_strip() leaves them. From malloc(). */
	struct uf_ib_manager manager;

	struct uf_shelf *shelf; /* Set before the office opens. */
};

extern const struct uf_office_route uf_lookup_routes[];

int uf_lookup_path(struct uf_query *query);
int uf_lookup_audit(struct uf_query *query);
int uf_lookup_drain(struct uf_query *query);
int uf_lookup_inventory(struct uf_query *query);
int uf_lookup_log(struct uf_query *query);
int uf_lookup_manager(struct uf_query *query);

/* For the thread that loads the plugin, since OpenSM frees options later. A failure shows in
 * 'arena'. */
struct uf_log_source uf_log_source_of(struct uf_arena *arena, const struct osm_opensm *osm);

enum uf_lookup_need {
	UF_ANY_TIME, /* In a sweep, nodes that are gone may be listed, and new ones half known. */
	UF_AT_REST,  /* No sweep is under way, and the switches have answered every query. */
};

/* Takes OpenSM's read lock without waiting, and sets '*osm'. Otherwise, as when OpenSM is not
 * master, it returns an error for the route to pass on. OpenSM's writers wait while the lock is
 * held: copy what is needed to 'query->arena', unlock, and only then work on it or add items. */
int uf_lookup_lock(struct uf_query *query, enum uf_lookup_need need, struct osm_opensm **osm);
void uf_lookup_unlock(struct uf_query *query);

/* For OpenSM's sweeper, with NULL when a heavy sweep begins, and else when the subnet is up. */
void uf_lookups_note_sweep(struct uf_lookups *lookups, const struct uf_ib_manager *manager);

/* Once the office is closed, and OpenSM has ceased to report. */
void uf_lookups_clear(struct uf_lookups *lookups);
