/* Sends writes, a few at a time and the urgent ones first. What waits in a queue is only the name
 * of an object: the request is planned when its turn comes, from the newest state, and the object
 * is planned again after each write until nothing differs. So a fabric that changes quickly, or a
 * server that is away, costs no memory and no outdated writes. */
#pragma once

#include "k8s-sync/cache.h"
#include "k8s-sync/delays.h"

/* One request. Planners fill it through the functions below. */
struct uf_write {
	struct uf_arena arena;
	const char *method, *suffix, *content_type;
	const char *uid; /* Of the object that it deletes. */
	cJSON *body;
	/* A source's writes to one object are spaced out after the first few, so that a flapping
	 * link costs a bounded number. A pressing one counts, but never waits. */
	bool paced, pressing;
};

/* Plans the next write to the object 'name', which the cache has as 'stored' or not at all. Leaves
 * 'write' alone if none is needed. */
typedef void uf_planner(void *context, const char *name, const void *stored,
			struct uf_write *write);

struct uf_writer {
	struct uf_client *client; /* The owner sets this, and zeroes the rest. */
	struct uf_job *urgent, *bulk, *waiting;
	struct uf_job *doubtful; /* Retries of a queue in which many jobs fail. */
	size_t in_flight, urgent_in_flight, retries_in_flight;
	int64_t retry_ms;	  /* When the first of those waiting is due. */
	int64_t bulk_ms;	  /* When bulk may follow the last urgent write. */
	struct uf_backoff pause;  /* For when the server as a whole is in trouble. */
	struct uf_backoff doubt;  /* The same for the doubtful alone. */
	size_t written, finished; /* Requests that succeeded, and jobs that left a backlog. */
	/* While the owner passes an event on, when that happened. Else 0. */
	int64_t event_ms;
	struct uf_label_delays label_delays;
};

/* The objects of one kind that one role writes. */
struct uf_queue {
	/* The owner sets these, and zeroes the rest. */
	struct uf_writer *writer;
	struct uf_cache *cache;
	uf_planner *plan;
	void *context;

	struct uf_map jobs;
	size_t n_failing;	 /* Jobs whose last attempt failed. */
	bool overflowed;	 /* A name was lost for want of memory. */
	size_t n_resting;	 /* Jobs that wait because they are paced. */
	struct uf_error problem; /* The last failure. */
	long logged_status;	 /* 1 more than the status of the failure last logged, or 0. */
};

/* Asks for 'name' to be planned. A job is never urgent while it fails. */
void uf_queue_add(struct uf_queue *queue, const char *name, bool urgent);

/* The same for every object in its cache, and not urgently. */
void uf_queue_all(struct uf_queue *queue);

/* When the event happened for which 'name' is in the queue, or 0 if it is not. */
int64_t uf_queue_event_ms(const struct uf_queue *queue, const char *name);

/* How many objects are still to be planned or written, less those that fail or rest. */
size_t uf_queue_backlog(const struct uf_queue *queue);

/* The same with those, and sets '*problem' if there are any. */
size_t uf_queue_pending(const struct uf_queue *queue, const struct uf_error **problem);

/* Drops every job, even those on the wire. The queue can be used again. */
void uf_queue_clear(struct uf_queue *queue);

/* Plans and sends what it can, and returns when to be called again at the latest. The caches of all
 * its queues must be current, but for optional ones, whose jobs then wait. */
int64_t uf_writer_run(struct uf_writer *writer, int64_t now_ms);

/* Creates the object, with no status. */
void uf_write_create(struct uf_write *write, const struct uf_kind *kind, const char *name);

/* Deletes the object, unless it has changed since 'stored'. */
void uf_write_delete(struct uf_write *write, const struct uf_meta *stored);

/* Sets and, where a value is NULL, removes labels, unless the object has changed since 'stored'.
 * Unlike an apply, this cannot create the object. */
void uf_write_labels(struct uf_write *write, const struct uf_meta *stored, struct uf_pairs labels);

/* Makes the part of the status that 'schema' covers equal to 'status', unless the object has
 * changed since 'stored'. */
void uf_write_merge_status(struct uf_write *write, const struct uf_meta *stored,
			   const struct uf_schema *schema, const void *status);

/* Makes 'status', which this takes, all that 'manager' owns of the status. Of 'target' the name is
 * used, and the resourceVersion as a condition if it has one. */
void uf_write_apply_status(struct uf_write *write, const struct uf_kind *kind,
			   const struct uf_meta *target, const char *manager, cJSON *status);
