/* One receiver's backlog, and the thread that works it off, which the first event starts. Only one
 * thread at a time may call these functions. None but uf_output_close() waits for anything. */
#pragma once

#include "k8s-sync/events/channel.h"

struct uf_output;

/* Returns an output that takes no events yet, or NULL. 'cluster' may be NULL. */
struct uf_output *uf_output_new(const struct uf_channel *channel, const char *cluster);

/* From now on it takes events of at least 'severity', and sends them and all that wait to a copy of
 * 'to'. Returns 0, or -ENOMEM and changes nothing. */
int uf_output_configure(struct uf_output *output, enum uf_severity severity,
			const struct uf_destination *to);

/* It takes no more events, and drops those that wait. */
void uf_output_disable(struct uf_output *output);

/* Queues the event if it is for this output. */
void uf_output_offer(struct uf_output *output, struct uf_notice *notice);

struct uf_output_status {
	const struct uf_channel *channel;
	const char *cluster; /* Lent until the output is closed. */
	bool enabled, failing;
	uint64_t queued, sent, dropped, failures;
};

struct uf_output_status uf_output_status(struct uf_output *output);

/* Has it send what it can until 'stop_ms'. */
void uf_output_finish(struct uf_output *output, int64_t stop_ms);

/* Follows uf_output_finish(), and frees the output. A thread that has not ended by 'latest_ms' is
 * stuck in the kernel: it is left to free the output itself, and logs nothing more. */
void uf_output_close(struct uf_output *output, int64_t latest_ms);
