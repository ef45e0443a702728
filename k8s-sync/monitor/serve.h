/* What the endpoint serves of all the monitors of a process. No lock is held between calls. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "k8s-sync/monitor/monitor.h"

/* One pass over the metrics of docs/telemetry.md. It holds a few tens of kB. */
struct uf_scrape;

/* Returns NULL if memory ran out. Close it before 'monitors' is freed. */
struct uf_scrape *uf_scrape_open(struct uf_monitors *monitors);
void uf_scrape_close(struct uf_scrape *scrape); /* Accepts NULL. */

/* Writes the next bytes, as read() does: 'size' may be any but 0, and lines are cut anywhere.
 * Returns how many, 0 at the end, or -ENOMEM. */
ssize_t uf_scrape_read(struct uf_scrape *scrape, char *buffer, size_t size);

/* Answers /api/v1/ROUTE as docs/api.md says, for the routes of common/telemetry/api.c. 'query' is
 * decoded, and untrusted. Returns the HTTP status, which is 404 for another route. The body is JSON
 * of a few MB at most, but of no use after a 500. It must be a stream in memory. */
unsigned int uf_monitors_answer(struct uf_monitors *monitors, const char *route,
				struct uf_pairs query, FILE *body);
