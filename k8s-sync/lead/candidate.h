/* A process that may lead. It stands for the leader's Lease, and has a leader while it holds it. */
#pragma once

#include "k8s-sync/lead/leader.h"
#include "k8s-sync/progress.h"

struct uf_candidate {
	struct uf_cluster *cluster;
	struct uf_election election;
	struct uf_leader *leader; /* NULL while another leads. */
	struct uf_backoff backoff;

	/* The config's settings, with the ConfigMap's on top. */
	struct uf_arena settings_arena;
	struct uf_derive_config settings;
	bool settings_due;
	struct uf_log_memory logged, logged_settings;
};

void uf_candidate_open(struct uf_candidate *candidate, struct uf_cluster *cluster);
void uf_candidate_close(struct uf_candidate *candidate);

/* Ends the term, if there is one, and stands no more. The election then gives up the Lease. */
void uf_candidate_resign(struct uf_candidate *candidate);

/* Call this for every change in a cache. */
void uf_candidate_notice(struct uf_candidate *candidate, const struct uf_kind *kind,
			 const void *before, const void *after);

/* As uf_leader_run(). */
int64_t uf_candidate_run(struct uf_candidate *candidate, bool more_coming, int64_t now_ms);

/* Adds to 'progress', and sets '*problem' if a write keeps failing. */
void uf_candidate_report(const struct uf_candidate *candidate, struct uf_sync_progress *progress,
			 const struct uf_error **problem);
