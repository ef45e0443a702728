/* Asks a cluster, without waiting, where its daemons serve /api/v1/ and what opens it. */
#pragma once

#include "contrib/cli/daemons/api-client.h"
#include "k8s-sync/list.h"

#define UF_CLIENT_SECRET "unifabric-endpoint-client"

struct uf_sighting {
	const char *subject; /* As in "fabric ib0". */
	const char *fabric;  /* Set if it publishes one. */
	const char *host;    /* The machine that it runs on, if that is known. */
	const char *url;     /* NULL if it has published none. */
};

/* The caller sets the first group, and zeroes the rest. It must not move once started. */
struct uf_scout {
	struct uf_client *client;
	const char *namespace;
	bool seeks_sources; /* The publisher of each fabric, and the hook that follows switches. */
	bool seeks_leader;
	bool seeks_keys; /* Also if no URL that it finds has https. */

	struct uf_arena arena;
	struct UF_LIST(struct uf_sighting) sightings;
	struct uf_api_keys keys;
	struct uf_error problem;      /* Why sightings may be missing, or empty. */
	struct uf_error keys_problem; /* Why there are no keys, or empty. */

	struct uf_search {
		struct uf_scout *scout;
		struct uf_listing listing;
		const char *host;
		bool found;
	} fabrics, switches_lease, switches, leader_lease, leader;
	struct uf_call *secret_call;
	bool asked_for_keys;
};

/* It goes on as the client is polled. */
void uf_scout_start(struct uf_scout *scout);
bool uf_scout_is_running(const struct uf_scout *scout);

/* Ends it, and leaves it all zero. */
void uf_scout_clear(struct uf_scout *scout);
