/* Keeps the probe running, and puts one question to it at a time without ever waiting. One thread
 * uses it throughout, since the probe ends with the thread that started it. Times are monotonic. */
#pragma once

#include "common/base/log.h"
#include "common/base/timing.h"
#include "k8s-sync/client/child.h"
#include "opensm-plugin/question.h"

/* All zero is idle. */
struct uf_prober {
	uint64_t port_guid; /* The owner sets this to OpenSM's port, or to 0 for no probe. */

	struct uf_child child;
	int input;
	struct uf_backoff restart;
	struct uf_log_memory failure;
	struct uf_question question;
	bool asking;	     /* 'question' has no answer yet. The next probe gets it too. */
	int64_t deadline_ms; /* For that answer. */
	int64_t paid_ms;     /* The questions so far have used up the rate until then. */
};

/* Starts, checks or stops the probe. Returns whether it has filled in 'answer'. */
bool uf_prober_run(struct uf_prober *prober, struct uf_answer *answer, int64_t now_ms);

bool uf_prober_is_ready(const struct uf_prober *prober, int64_t now_ms);

/* Only when it is ready. */
void uf_prober_ask(struct uf_prober *prober, const struct uf_question *question, int64_t now_ms);

/* Run it again when this descriptor, which may be -1, is readable, or at that time. */
int uf_prober_fd(const struct uf_prober *prober);
int64_t uf_prober_due(const struct uf_prober *prober, int64_t now_ms);

void uf_prober_stop(struct uf_prober *prober);
