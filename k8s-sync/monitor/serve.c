#include "k8s-sync/monitor/serve.h"

#include <stdlib.h>
#include <string.h>

#include "common/telemetry/api.h"
#include "common/telemetry/series.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/monitor/shared.h"

struct uf_scrape {
	struct uf_monitors *monitors;
	struct uf_series_cursor cursor;
	size_t sent; /* Of the cursor's piece. */
	int error;
};

struct uf_scrape *uf_scrape_open(struct uf_monitors *monitors)
{
	struct uf_scrape *scrape = calloc(1, sizeof(*scrape));

	if (scrape)
		scrape->monitors = monitors;
	return scrape;
}

void uf_scrape_close(struct uf_scrape *scrape)
{
	if (scrape)
		uf_series_close(&scrape->cursor);
	free(scrape);
}

ssize_t uf_scrape_read(struct uf_scrape *scrape, char *buffer, size_t size)
{
	struct uf_monitors *monitors = scrape->monitors;
	struct uf_series_cursor *cursor = &scrape->cursor;
	size_t filled = 0;

	while (filled < size && !scrape->error) {
		size_t n = MIN(size - filled, cursor->length - scrape->sent);

		if (n) {
			memcpy(buffer + filled, cursor->text + scrape->sent, n);
			filled += n;
			scrape->sent += n;
			continue;
		}
		if (cursor->done)
			break;
		pthread_mutex_lock(&monitors->ledger_lock);
		scrape->error =
			uf_series_next(cursor, monitors->ledgers, monitors->n, uf_monotonic_ms());
		pthread_mutex_unlock(&monitors->ledger_lock);
		scrape->sent = 0;
	}
	return scrape->error ? scrape->error : (ssize_t)filled;
}

unsigned int uf_monitors_answer(struct uf_monitors *monitors, const char *route,
				struct uf_pairs query, FILE *body)
{
	pthread_mutex_lock(&monitors->ledger_lock);

	struct uf_api_request request = { route, query, uf_monotonic_ms(), uf_wall_ms() };
	unsigned int status = uf_api_answer(&request, monitors->ledgers, monitors->n, body);

	pthread_mutex_unlock(&monitors->ledger_lock);
	return status;
}
