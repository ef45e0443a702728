/* Takes the place of k8s-sync/client/client.c and k8s-sync/clock.c: requests go to a store, and a
 * poll moves the clock on in place of waiting. Sending a request and reading an answer each make
 * one allocation that can fail. */
#pragma once

#include "tests/unit/memory/store.h"

enum { STAND_IN_HANGS = -1 };

struct stand_in {
	struct store store;
	int64_t now_ms;
	bool idle; /* The last poll had nothing to deliver. */
	/* Is shown each request that changed the store. */
	void (*on_write)(const struct uf_request *request);
	/* If set, it is shown each write first. Any status but 200 is the answer in the store's
	 * place. */
	struct uf_reply (*admit)(const struct uf_request *request);
};

extern struct stand_in stand_in;

/* Starts with no objects, at the same time of day each time. */
void stand_in_open(void (*on_write)(const struct uf_request *request));
void stand_in_close(void);

/* Writes as an operator would. */
void stand_in_write(const char *method, const char *path, const char *body);
