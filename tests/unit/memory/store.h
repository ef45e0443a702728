/* The objects of an API server, in memory. It knows just enough of each verb for one publisher and
 * one leader. How the real server behaves is for the integration tests. */
#pragma once

#include "k8s-sync/client/client.h"

struct store {
	cJSON *objects; /* By path. */
	cJSON *applied; /* What each manager last applied, by the path and query of its request. */
	long version;
	/* Tells of a change to the object at 'path'. */
	void (*on_change)(const char *type, const char *path, const cJSON *object);
};

void store_open(struct store *store);
void store_close(struct store *store);

/* Carries out any request but a watch. Returns the status, and a body for the caller to delete. */
long store_serve(struct store *store, const struct uf_request *request, cJSON **answer);

/* Whether 'path' is that of an object which a list or a watch of 'query' covers. */
bool store_covers(const char *query, const char *path);
