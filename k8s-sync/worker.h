/* The threads that run a sync's agents, and the mailbox between them and the source. */
#pragma once

#include <pthread.h>

#include "k8s-sync/agent.h"

/* A thread that runs one agent. */
struct uf_worker {
	struct uf_worker *next;
	struct uf_crew *crew;
	struct uf_agent_setup setup;
	pthread_t thread;
	bool lacks_cuts; /* Its agent has a subnet, but not all that this has lost. */

	/* Under the lock: */
	bool stop;
	bool has_mail;
	size_t n_cuts; /* How many it has had. */
	int64_t turned_ms;
	struct uf_sync_progress progress;
	struct uf_guid_index unresolved; /* Its items are from malloc(). */
};

/* All zero but for the lock is empty. */
struct uf_crew {
	/* Held only to swap or copy what follows, so that an offer never waits for long. */
	pthread_mutex_t lock;
	struct uf_worker *workers;
	struct uf_subnet *subnet;
	struct uf_report *report;
	struct uf_cuts cuts; /* Since 'subnet'. */
	struct uf_arena cuts_arena;
};

/* Starts a worker, which gets the last offer, and makes its 'wake_fd'. */
int uf_crew_add(struct uf_crew *crew, struct uf_agent_setup setup, struct uf_error *err);

/* Ends every worker. The last offer stays for the next. */
void uf_crew_stop(struct uf_crew *crew);

/* As in sync.h. */
void uf_crew_offer(struct uf_crew *crew, struct uf_subnet *subnet, struct uf_report *report);
int uf_crew_offer_cuts(struct uf_crew *crew, struct uf_cuts cuts, size_t first);

/* Call this once it has stopped. */
void uf_crew_clear(struct uf_crew *crew);
