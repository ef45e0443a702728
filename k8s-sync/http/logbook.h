/* The last 32 KiB that this process has logged. It allocates nothing while nobody asks, and a
 * thread that logs never waits for one that reads. */
#pragma once

#include "common/logs/excerpt.h"

/* Keeps what is logged from now on. Call it while no other thread logs. */
void uf_logbook_open(void);

/* Writes 'excerpt' with these lines, as uf_excerpt_write() does. For any thread. */
bool uf_logbook_write(struct uf_excerpt excerpt, const struct uf_log_request *request, FILE *out);
