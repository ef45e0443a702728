/* One switch on the sampler's thread: makes the calls of its rounds, and feeds what they bring. */
#pragma once

#include "common/base/log.h"
#include "k8s-sync/monitor/monitor.h"
#include "lldpd-hook/gnmi/grpc.h"
#include "lldpd-hook/gnmi/inquiry.h"

struct uf_subject {
	struct uf_target target;
	const char *object;

	/* Under the sampler's lock: */
	struct uf_subject *prev, *next; /* In 'added', until the thread takes it. */
	bool connected, dropped;

	/* The thread's: */
	bool reachable; /* What 'connected' last was. */
	uint64_t key;	/* Of its device. 0 while the layout lacks it. */
	bool in_round;
	bool flowing;	 /* Bytes came. libcurl 7.88 may hold more, and yet wait on the socket. */
	bool tried;	 /* A round has asked for counters. */
	bool counts;	 /* The last that did gave some. */
	bool was_missed; /* Its last round was not whole. */
	struct uf_inquiry inquiry;
	struct uf_rpc rpc;
	struct uf_log_memory lacks, trouble;
};

/* Returns NULL if memory ran out. */
struct uf_subject *uf_subject_new(const char *object, const struct uf_target *target,
				  const struct uf_telemetry_config *config);
void uf_subject_free(struct uf_subject *subject, CURLM *multi);

/* Begins a round, or carries it on. Returns when to be called again at the latest. */
int64_t uf_subject_run(struct uf_subject *subject, CURLM *multi, struct uf_monitor *monitor,
		       int64_t now_ms);

/* Tells that libcurl has ended its call. */
void uf_subject_finish_call(struct uf_subject *subject, CURLcode code);

/* Gives up the round, if there is one. */
void uf_subject_rest(struct uf_subject *subject, CURLM *multi);
