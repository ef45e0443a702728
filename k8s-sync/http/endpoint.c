#include "k8s-sync/http/endpoint.h"

#include <pthread.h>
#include <stdlib.h>

#include "common/metrics/exposition.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/http/pages.h"
#include "k8s-sync/http/server.h"

enum { SERVER_ERROR = 500 };

struct uf_endpoint {
	struct uf_sync *sync;
	const char *program;
	struct uf_http_server *server;

	pthread_mutex_t lock; /* Held only to swap or copy these two. */
	int64_t turned_ms;
	char *metrics;
};

static unsigned int show(struct uf_endpoint *endpoint,
			 unsigned int (*page)(const struct uf_vitals *, FILE *), FILE *body)
{
	struct uf_arena arena = { 0 };
	struct uf_vitals vitals = { endpoint->program, uf_monotonic_ms(),
				    .sync = uf_sync_status(endpoint->sync, &arena) };

	pthread_mutex_lock(&endpoint->lock);
	vitals.turned_ms = endpoint->turned_ms;
	vitals.metrics = uf_strdup(&arena, endpoint->metrics);
	pthread_mutex_unlock(&endpoint->lock);

	unsigned int status = arena.failed ? SERVER_ERROR : page(&vitals, body);

	uf_arena_free(&arena);
	return status;
}

static unsigned int show_health(void *endpoint, FILE *body)
{
	return show(endpoint, uf_page_health, body);
}

static unsigned int show_readiness(void *endpoint, FILE *body)
{
	return show(endpoint, uf_page_readiness, body);
}

static unsigned int show_metrics(void *endpoint, FILE *body)
{
	return show(endpoint, uf_page_metrics, body);
}

static const struct uf_http_page pages[] = {
	{ "/healthz", NULL, show_health },
	{ "/metrics", UF_METRICS_CONTENT_TYPE, show_metrics },
	{ "/readyz", NULL, show_readiness },
};

int uf_endpoint_start(struct uf_sync *sync, const char *program, struct uf_endpoint **result,
		      struct uf_error *err)
{
	struct uf_endpoint *endpoint = malloc(sizeof(*endpoint));

	if (!endpoint)
		return uf_no_memory(err);
	*endpoint = (struct uf_endpoint){ sync, program, .lock = PTHREAD_MUTEX_INITIALIZER,
					  .turned_ms = uf_monotonic_ms() };

	struct uf_http_options options = { pages, UF_COUNT(pages), endpoint, UF_HTTP_CLIENT_MS };
	int rc = uf_http_start(&options, &endpoint->server, err);

	if (rc < 0)
		free(endpoint);
	else
		*result = endpoint;
	return rc;
}

void uf_endpoint_stop(struct uf_endpoint *endpoint)
{
	if (!endpoint)
		return;
	uf_http_stop(endpoint->server);
	free(endpoint->metrics);
	free(endpoint);
}

void uf_endpoint_tend(struct uf_endpoint *endpoint, const struct uf_endpoint_config *where)
{
	pthread_mutex_lock(&endpoint->lock);
	endpoint->turned_ms = uf_monotonic_ms();
	pthread_mutex_unlock(&endpoint->lock);
	uf_http_listen(endpoint->server, where);
}

void uf_endpoint_set_metrics(struct uf_endpoint *endpoint, char *text)
{
	pthread_mutex_lock(&endpoint->lock);

	char *old = endpoint->metrics;

	endpoint->metrics = text;
	pthread_mutex_unlock(&endpoint->lock);
	free(old);
}
