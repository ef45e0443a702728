/* One term as the leader. It follows the caches, keeps what should be stored, and has the
 * difference written. All that it knows at the start comes from the stored objects, so a term can
 * end at any moment and the next carries on. */
#pragma once

#include "k8s-sync/cluster.h"

struct uf_leader;

/* The caches must be current. Copies 'settings'. Returns NULL if memory ran out. */
struct uf_leader *uf_leader_new(struct uf_cluster *cluster,
				const struct uf_derive_config *settings);

/* Accepts NULL. */
void uf_leader_free(struct uf_leader *leader);

/* Call this for every change in a cache. */
void uf_leader_notice(struct uf_leader *leader, const struct uf_kind *kind, const void *before,
		      const void *after);

/* Call this only while the caches are current, and before the writer runs. 'more_coming' says that
 * this process is in the middle of publishing hosts, which are then grouped together. Returns when
 * to be called again at the latest. */
int64_t uf_leader_run(struct uf_leader *leader, bool more_coming, int64_t now_ms);

/* Whether memory ran out, so that this term must end and another begin. */
bool uf_leader_is_broken(const struct uf_leader *leader);

/* How many objects are still to be derived or written, labels that are held down included and
 * alarms not. Sets '*problem' if a write keeps failing. */
size_t uf_leader_backlog(const struct uf_leader *leader, const struct uf_error **problem);
