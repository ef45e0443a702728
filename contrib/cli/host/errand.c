#include "contrib/cli/host/errand.h"

#include <string.h>

#include "common/base/timing.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/thread.h"

static void *run(void *context)
{
	struct uf_errand *errand = context;

	errand->run(&errand->exam, errand->context);
	return NULL;
}

void uf_errand_start(struct uf_errand *errand, int64_t limit_ms)
{
	int64_t due_ms = uf_wall_ms() + limit_ms;

	errand->exam.arena = &errand->arena;
	errand->deadline = (struct timespec){ due_ms / UF_SECOND, due_ms % UF_SECOND * 1000000 };
	errand->start_error = uf_thread_start(&errand->thread, "unifabric-check", run, errand);
}

bool uf_errand_finish(struct uf_errand *errand, struct uf_exam *exam)
{
	if (errand->start_error) {
		exam->arena->failed = true;
		return true;
	}
	if (pthread_timedjoin_np(errand->thread, NULL, &errand->deadline)) {
		UF_CANNOT_TELL(exam, .check = "time-limit", .subject = errand->subject,
			       .message = "These checks did not end in time, and were given up.",
			       .evidence = "A file, a driver or a file server does not answer.",
			       .remedy = "See what they wait for: strace -f unifabric doctor");
		return false;
	}
	UF_EACH (diagnosis, errand->exam.diagnoses)
		UF_APPEND(exam->arena, &exam->diagnoses, *diagnosis);
	exam->arena->failed |= errand->arena.failed;
	return true;
}
