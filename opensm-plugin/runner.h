/* One run of the child 'act', which is never waited for. All zero is idle. */
#pragma once

#include "common/actions/order.h"
#include "k8s-sync/client/child.h"

enum { UF_RUNNER_POLL_MS = 50 };

struct uf_runner {
	struct uf_child child;
	int rc; /* Its first failure. */
	struct uf_error failure;
};

static inline bool uf_runner_is_busy(const struct uf_runner *runner)
{
	return runner->child.pid;
}

/* 'port_guid' is OpenSM's. */
int uf_runner_start(struct uf_runner *runner, uint64_t port_guid, const struct uf_order *orders,
		    size_t n, struct uf_error *err);

/* Returns 1 with the next receipt, whose text is cleaned, or -EAGAIN. After the last receipt it
 * returns 0 or the child's failure, and is idle. */
int uf_runner_take(struct uf_runner *runner, struct uf_receipt *receipt, struct uf_error *err);

/* Asks the child to end. It lets mstflint tidy up first, and still sends a receipt. */
void uf_runner_dismiss(const struct uf_runner *runner);

/* The same, but leaves the child to itself. For when OpenSM exits. */
void uf_runner_abandon(struct uf_runner *runner);
