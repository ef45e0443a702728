/* How the work in one cluster stands. Each role adds its part. */
#pragma once

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/model/resources.h"
#include "k8s-sync/delays.h"

/* Worst last. */
enum uf_sync_state {
	UF_SYNC_DONE,	     /* The last offer is published and, if we lead, derived. */
	UF_SYNC_WORKING,     /* Reading or writing. */
	UF_SYNC_WAITING,     /* Another publisher holds the fabric's Lease. */
	UF_SYNC_HELD,	     /* The last offer cannot be trusted, and the Fabric says so. */
	UF_SYNC_REFUSED,     /* Another fabric is stored under this name. */
	UF_SYNC_UNREACHABLE, /* The cluster does not answer or denies us. We keep trying. */
	UF_SYNC_UNUSABLE,    /* The kubeconfig is missing or bad. We keep trying. */
};

struct uf_sync_progress {
	enum uf_sync_state state;
	struct uf_error why;	  /* For every state after UF_SYNC_WORKING. */
	size_t written, pending;  /* Requests that changed something, and objects still to check. */
	size_t failed;		  /* Requests that failed. */
	bool leading, publishing; /* The second is of a fabric, or of the switches. */
	struct uf_label_delays label_delays;
	bool listed, published;	 /* Whether it has ever read the cluster, and published an offer. */
	struct uf_counts counts; /* Of the last offered subnet, once it is published. */
	size_t hosts;
	/* When another publisher last took over, in any cluster, on the monotonic clock. A subnet
	 * that predates this is not published: offer a newer one. */
	int64_t displaced_ms;
};

/* Does nothing if it is as bad already, or if 'why' is empty. With NULL there is no cause. */
static inline void uf_progress_worsen(struct uf_sync_progress *progress, enum uf_sync_state state,
				      const char *why)
{
	if (state <= progress->state || (why && !*why))
		return;
	progress->state = state;
	uf_error_set(&progress->why, "%s", uf_or(why, ""));
}
