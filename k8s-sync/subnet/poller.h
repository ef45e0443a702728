/* Has a child process make passes over a subnet's ports, and feeds a monitor and a shelf with what
 * it reads. It never waits. One thread uses it throughout, since the child ends with the thread
 * that started it. Times are monotonic. */
#pragma once

#include <stdio.h>

#include "common/base/log.h"
#include "common/scan/subnet.h"
#include "k8s-sync/client/child.h"
#include "k8s-sync/monitor/monitor.h"
#include "k8s-sync/subnet/shelf.h"

/* The owner sets the first group of fields, and may change the second at any time. */
struct uf_poller {
	struct uf_monitor *monitor;
	struct uf_shelf *shelf;
	bool modules;			      /* It reads those, and not counters. */
	const char *program, *adapter, *port; /* As in pass.h. The last two may be NULL. */

	int64_t interval_ms; /* From the start of one pass to that of the next. 0 is never. */
	bool yielding;	     /* The child is to stand still for now. */
	bool on_request; /* A pass also waits for a request to the shelf, and feeds only that. */

	struct uf_child child;
	bool stopped;
	int64_t began_ms, heard_ms;
	uint64_t requests;	 /* The shelf's, when the last pass began. */
	struct uf_error failure; /* Of the last pass, or empty. */
	struct uf_log_memory logged;

	uint64_t passes;	    /* Those that came to their end. */
	int64_t took_ms;	    /* The last of them. */
	size_t silent, last_silent; /* Nodes that did not answer, in this pass and in that. */
};

/* Starts a pass if one is due, and takes in what has been read. With a NULL 'subnet' it ends the
 * pass. Returns when to be called again at the latest. */
int64_t uf_poller_run(struct uf_poller *poller, const struct uf_subnet *subnet, int64_t now_ms);

/* Run it again when this descriptor, which may be -1, is readable. */
int uf_poller_fd(const struct uf_poller *poller);

/* Writes how the passes of all 'n' pollers fare, in Prometheus's text format. */
void uf_pollers_write_metrics(const struct uf_poller *pollers, size_t n, const char *fabric,
			      FILE *out);

/* Ends the pass. */
void uf_poller_stop(struct uf_poller *poller);
