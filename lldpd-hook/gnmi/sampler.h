/* A thread that reads the switches' counters, modules and sensors into a monitor. It has calls of
 * its own, so that neither a large reply nor a refusal bears on the news of a link. The agent's
 * thread calls these functions, and none but the last waits. */
#pragma once

#include "k8s-sync/cluster.h"
#include "lldpd-hook/gnmi/atlas.h"
#include "lldpd-hook/gnmi/target.h"

struct uf_sampler;
struct uf_subject;

/* Returns NULL if the program keeps no counters, or after logging why it cannot. The rest accept
 * NULL for a sampler or a subject, and then do nothing. */
struct uf_sampler *uf_sampler_start(const struct uf_cluster *cluster);

/* Copies both. A subject is sampled while it is connected, from when an atlas has it. Returns NULL
 * if memory ran out. */
struct uf_subject *uf_sampler_add(struct uf_sampler *sampler, const char *object,
				  const struct uf_target *target);
void uf_sampler_set_connected(struct uf_sampler *sampler, struct uf_subject *subject,
			      bool connected);
void uf_sampler_drop(struct uf_sampler *sampler, struct uf_subject *subject);

/* Takes the arena of 'atlas', and gives the monitor its layout. */
void uf_sampler_redraw(struct uf_sampler *sampler, struct uf_atlas *atlas);

/* Drops every subject, and closes the monitor. With 'may_return', its history waits a while for the
 * next sampler. */
void uf_sampler_stop(struct uf_sampler *sampler, bool may_return);
