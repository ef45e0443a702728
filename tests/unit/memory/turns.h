/* Makes threads take turns, so that they allocate in the same order in every run. It needs the
 * linker to wrap pthread_create(), pthread_join() and poll(), and takes the place of
 * k8s-sync/clock.c. Starting a thread makes one allocation that can fail. */
#pragma once

/* For the main thread. Lets each other thread run until it waits, and moves the clock on. */
void turns_take(void);

/* How many have been started and not joined. */
int turns_threads(void);
