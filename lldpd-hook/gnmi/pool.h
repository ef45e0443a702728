/* A thread that follows switches. Their handshakes, replies and timeouts thus cost the thread that
 * talks to Kubernetes nothing. That other thread calls these functions, and none but the last
 * waits.
 */
#pragma once

#include "lldpd-hook/gnmi/target.h"

struct uf_pool;
struct uf_gnmi_follower;

/* 'wake_fd' is an eventfd, which is raised when there is news. Returns NULL for want of memory,
 * threads or file descriptors. */
struct uf_pool *uf_pool_start(int wake_fd);

/* Takes the arena of 'target', even if it then returns NULL for want of memory. */
struct uf_gnmi_follower *uf_pool_follow(struct uf_pool *pool, struct uf_target *target,
					void *owner);

/* Hangs up, and gives no more news of it. Accepts NULL. */
void uf_pool_drop(struct uf_pool *pool, struct uf_gnmi_follower *follower);

/* Returns the newest sighting of a switch that has news, for the caller to free, and sets '*owner'.
 * Returns NULL if none has. */
struct uf_sighting *uf_pool_take(struct uf_pool *pool, void **owner);

/* Drops every follower. Accepts NULL. */
void uf_pool_stop(struct uf_pool *pool);
