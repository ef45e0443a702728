/* The ways to tell a receiver of an event. Each runs on its output's thread, and may block it. */
#pragma once

#include "common/base/error.h"
#include "k8s-sync/events/backlog.h"

#define UF_SEND_TIMEOUT_MS (10 * UF_SECOND)

/* Where events go, and from whom. A channel uses the part that is its own. */
struct uf_destination {
	const char *program, *host;
	const char *cluster, *kubeconfig, *context, *namespace;
	const char *path; /* The file, syslog's socket, or net-snmp's config. */
	const char *facility;
	const char *url, *token_file, *ca_file;
	const char *target, *community;
};

/* One try at sending one event. */
struct uf_attempt {
	const struct uf_destination *to;
	const struct uf_event *event;
	struct uf_arena arena;	/* Freed afterwards. */
	void **connection;	/* The channel's own, kept between attempts. NULL at first. */
	int64_t retry_after_ms; /* A channel sets it if the receiver asks for a pause. */

	int wake_fd; /* A channel that waits also waits for this, and then asks for the time left.
		      */
	int64_t deadline_ms;
	const _Atomic int64_t *stop_ms;
};

/* Returns how long the channel may still wait for its receiver. At 0 it must give up. */
int uf_attempt_time_left(struct uf_attempt *attempt);

/* Waits for 'events' on 'fd', or less. Returns false at once if no time is left. */
bool uf_attempt_wait(struct uf_attempt *attempt, int fd, short events);

struct uf_channel {
	const char *name; /* Its key in the config. */
	struct uf_pace pace;
	/* Returns 0, -EBADMSG if the receiver will never take this event, or another error. The
	 * text is the same each time for the same fault, and holds no secret. */
	int (*send)(struct uf_attempt *attempt, struct uf_error *err);
	void (*disconnect)(void *connection); /* NULL if it keeps none. */
};

extern const struct uf_channel uf_kubernetes_channel, uf_file_channel, uf_syslog_channel,
	uf_webhook_channel, uf_snmp_channel;

/* Whether an HTTP status blames the event, and not the receiver or our config. */
static inline bool uf_status_refuses_event(long status)
{
	return status == 400 || status == 413 || status == 422;
}
