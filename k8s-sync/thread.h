/* Threads that may run inside another program. */
#pragma once

#include <pthread.h>

/* Starts a thread that blocks every signal: they are the host program's, and a write to a closed
 * socket must not raise one. Returns 0 or a negative errno. */
int uf_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *context);
