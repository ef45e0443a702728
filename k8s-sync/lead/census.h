/* Finds out which Nodes have pods that a drain must wait for. It keeps no replica, and lists pods
 * only while somebody asks. */
#pragma once

#include "common/maintenance/course.h"
#include "k8s-sync/list.h"

struct uf_pod_census {
	/* The owner sets these, and zeroes the rest. */
	struct uf_client *client;
	const char *ignored_namespaces;

	struct uf_map nodes;
	struct uf_listing listing;
	char only[256];
	bool counting;		  /* A round is under way. */
	int64_t began_ms, due_ms; /* Of this round, and of the next. */
	int64_t trusted_until_ms; /* The last round's word that a Node is idle. */
	bool changed;		  /* A round has ended with news. The owner clears this. */
	bool failed;		  /* Memory ran out. */
};

/* Says what the last round found, and has the next look at 'node' too. The message is lent until
 * the client is next polled. */
struct uf_pods uf_pod_census_look(struct uf_pod_census *census, const char *node, int64_t now_ms);

/* Forgets the Nodes that nobody has looked for since the last call. */
void uf_pod_census_prune(struct uf_pod_census *census);

/* Returns when to be called again at the latest. */
int64_t uf_pod_census_run(struct uf_pod_census *census, int64_t now_ms);

void uf_pod_census_close(struct uf_pod_census *census);

/* Whether a drain waits for the pod. Like kubectl's, it does not for one that has finished, a
 * DaemonSet's or a static one. */
bool uf_pod_is_job(const cJSON *pod, const char *ignored_namespaces);
