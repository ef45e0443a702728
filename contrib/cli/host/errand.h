/* Checks that run on a thread of their own, so that one that hangs, on a wedged driver or a dead
 * file server, holds up no other. */
#pragma once

#include <pthread.h>

#include "common/doctor/diagnosis.h"

struct uf_errand {
	const char *subject; /* What it checks. */
	void (*run)(struct uf_exam *exam, void *context);
	void *context;

	struct uf_arena arena; /* That of its exam. The caller frees it, if it ended. */
	struct uf_exam exam;
	pthread_t thread;
	struct timespec deadline;
	int start_error;
};

/* 'errand' has its first three members set, and the others zero. */
void uf_errand_start(struct uf_errand *errand, int64_t limit_ms);

/* Waits for it, and adds its diagnoses, which stay in its arena, to 'exam'. Returns false, and adds
 * an unknown, if it ran out of time: it then still runs, and nothing that it uses may be touched.
 */
bool uf_errand_finish(struct uf_errand *errand, struct uf_exam *exam);
