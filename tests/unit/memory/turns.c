#include "tests/unit/memory/turns.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <utlist.h>

#include "k8s-sync/clock.h"
#include "tests/unit/memory/shortage.h"

enum { TURN_MS = 100 };

struct thread {
	struct thread *next;
	pthread_t id;
	void *(*run)(void *);
	void *argument;
	sem_t go, back;
	bool ended;
};

static struct thread *threads;
static _Thread_local struct thread *self; /* NULL in the main thread. */
static int64_t now_ms = 1000000;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
__typeof__(pthread_join) __real_pthread_join, __wrap_pthread_join;
__typeof__(poll) __real_poll, __wrap_poll;
/* NOLINTEND(bugprone-reserved-identifier) */

int64_t uf_monotonic_ms(void)
{
	return now_ms;
}

void turns_take(void)
{
	struct thread *thread;

	LL_FOREACH (threads, thread) {
		if (thread->ended)
			continue;
		sem_post(&thread->go);
		sem_wait(&thread->back);
		if (thread->ended)
			__real_pthread_join(thread->id, NULL);
	}
	now_ms += TURN_MS;
}

int turns_threads(void)
{
	struct thread *thread;
	int count;

	LL_COUNT(threads, thread, count);
	return count;
}

static void give_way(void)
{
	if (!self) {
		turns_take();
		return;
	}
	sem_post(&self->back);
	sem_wait(&self->go);
}

static void *live(void *thread)
{
	self = thread;
	give_way();
	self->run(self->argument);
	self->ended = true;
	sem_post(&self->back);
	return NULL;
}

int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
			  void *argument)
{
	struct thread *thread = malloc(sizeof(*thread));

	if (!thread)
		return EAGAIN;
	*thread = (struct thread){ .run = run, .argument = argument };
	sem_init(&thread->go, 0, 0);
	sem_init(&thread->back, 0, 0);
	shortage_spare(true);
	require(!__real_pthread_create(&thread->id, attributes, live, thread));
	sem_wait(&thread->back);
	shortage_spare(false);
	LL_APPEND(threads, thread);
	*id = thread->id;
	return 0;
}

int __wrap_pthread_join(pthread_t id, void **result UF_UNUSED)
{
	struct thread *thread;

	LL_SEARCH_SCALAR(threads, thread, id, id);
	require(thread);
	while (!thread->ended)
		give_way();
	LL_DELETE(threads, thread);
	free(thread);
	return 0;
}

int __wrap_poll(struct pollfd *fds, nfds_t n, int timeout_ms)
{
	int64_t until_ms = timeout_ms < 0 ? INT64_MAX : now_ms + timeout_ms;
	int ready;

	do {
		give_way();
		ready = __real_poll(fds, n, 0);
	} while (!ready && now_ms < until_ms);
	return ready;
}
