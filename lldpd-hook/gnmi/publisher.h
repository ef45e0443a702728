/* Keeps the status of each SwitchEndpoint that names a host, and has its counters read. It lives
 * for as long as this process holds their Lease, on the agent's thread. */
#pragma once

#include "k8s-sync/cluster.h"

struct uf_switch_publisher;

/* Returns NULL for want of memory, threads or file descriptors. */
struct uf_switch_publisher *uf_switch_publisher_new(struct uf_cluster *cluster);

/* Hangs up on every switch. 'may_return' is as for uf_sampler_stop(). Accepts NULL. */
void uf_switch_publisher_free(struct uf_switch_publisher *publisher, bool may_return);

/* Call this for every change in a cache. */
void uf_switch_publisher_notice(struct uf_switch_publisher *publisher, const struct uf_kind *kind,
				const void *before, const void *after);

/* Sets when to be called again at the latest. After -ENOMEM it is fit only to be freed. */
int uf_switch_publisher_run(struct uf_switch_publisher *publisher, int64_t now_ms,
			    int64_t *wake_ms);

/* Whether it has anything to follow or to write. */
bool uf_switch_publisher_is_busy(const struct uf_switch_publisher *publisher);
