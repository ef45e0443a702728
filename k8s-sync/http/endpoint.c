#include "k8s-sync/http/endpoint.h"

#include <bsd/string.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/http/api.h"
#include "k8s-sync/http/keys.h"
#include "k8s-sync/http/office.h"
#include "k8s-sync/http/pages.h"
#include "k8s-sync/http/server.h"
#include "k8s-sync/monitor/serve.h"
#include "k8s-sync/noticeboard.h"

struct uf_endpoint {
	struct uf_sync *sync;
	const char *program;
	struct uf_http_server *server;
	uint64_t secret_edition; /* That the keys are from. */
	struct uf_log_memory logged;

	pthread_mutex_t lock; /* Held only to swap or copy what follows. */
	int64_t turned_ms;
	char *metrics;
	struct uf_keys keys;
	struct uf_office *office;
	struct uf_daemon_names names;
};

static unsigned int show(struct uf_endpoint *endpoint,
			 unsigned int (*page)(const struct uf_vitals *, FILE *), FILE *body)
{
	struct uf_arena arena = { 0 };
	struct uf_vitals vitals = { endpoint->program, uf_monotonic_ms(),
				    .sync = uf_sync_status(endpoint->sync, &arena) };

	pthread_mutex_lock(&endpoint->lock);
	vitals.turned_ms = endpoint->turned_ms;
	if (page == uf_page_metrics)
		vitals.metrics = uf_strdup(&arena, endpoint->metrics);
	pthread_mutex_unlock(&endpoint->lock);

	unsigned int status = arena.failed ? UF_HTTP_SERVER_ERROR : page(&vitals, body);

	uf_arena_free(&arena);
	return status;
}

static ssize_t read_scrape(void *scrape, char *buffer, size_t size)
{
	return uf_scrape_read(scrape, buffer, size);
}

static void close_scrape(void *scrape)
{
	uf_scrape_close(scrape);
}

static unsigned int show_metrics(struct uf_endpoint *endpoint, struct uf_http_reply *reply)
{
	struct uf_monitors *monitors = uf_sync_monitors(endpoint->sync);
	unsigned int status = show(endpoint, uf_page_metrics, reply->body);

	if (status != UF_HTTP_OK)
		return status;
	reply->content_type = UF_METRICS_CONTENT_TYPE;
	uf_noticeboard_write_metrics(uf_sync_board(endpoint->sync), reply->body);
	uf_journal_write_metrics(uf_sync_journal(endpoint->sync), reply->body);
	if (!monitors)
		return status;

	struct uf_scrape *scrape = uf_scrape_open(monitors);

	if (!scrape)
		return UF_HTTP_SERVER_ERROR;
	reply->rest = (struct uf_http_stream){ read_scrape, close_scrape, scrape };
	return status;
}

static unsigned int show_api(struct uf_endpoint *endpoint, const struct uf_http_request *request,
			     struct uf_http_reply *reply)
{
	struct uf_arena arena = { 0 };
	struct uf_http_api api = { .monitors = uf_sync_monitors(endpoint->sync),
				   .journal = uf_sync_journal(endpoint->sync) };

	pthread_mutex_lock(&endpoint->lock);
	api.token = uf_strdup(&arena, endpoint->keys.token);
	api.office = endpoint->office;
	api.names = endpoint->names;
	pthread_mutex_unlock(&endpoint->lock);

	unsigned int status =
		arena.failed ? UF_HTTP_SERVER_ERROR : uf_http_serve_api(&api, request, reply);

	uf_arena_free(&arena);
	return status;
}

static unsigned int route(void *endpoint, const struct uf_http_request *request,
			  struct uf_http_reply *reply)
{
	if (uf_same(request->path, "/healthz"))
		return show(endpoint, uf_page_health, reply->body);
	if (uf_same(request->path, "/readyz"))
		return show(endpoint, uf_page_readiness, reply->body);
	if (uf_same(request->path, "/metrics"))
		return show_metrics(endpoint, reply);
	if (uf_after(request->path, UF_API_PREFIX))
		return show_api(endpoint, request, reply);
	fputs("No such page. There are:\n/healthz\n/metrics\n/readyz\n" UF_API_PREFIX "...\n",
	      reply->body);
	return UF_HTTP_NOT_FOUND;
}

int uf_endpoint_start(struct uf_sync *sync, const char *program, struct uf_endpoint **result,
		      struct uf_error *err)
{
	struct uf_endpoint *endpoint = malloc(sizeof(*endpoint));

	if (!endpoint)
		return uf_no_memory(err);
	*endpoint = (struct uf_endpoint){ sync, program, .lock = PTHREAD_MUTEX_INITIALIZER,
					  .turned_ms = uf_monotonic_ms() };

	struct uf_http_options options = { route, endpoint, UF_HTTP_PATIENCE_MS };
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
	uf_arena_free(&endpoint->keys.arena);
	free(endpoint->metrics);
	free(endpoint);
}

/* Swaps 'keys' for those in force. Returns 0 or -ENOMEM. */
static int use_keys(struct uf_endpoint *endpoint, struct uf_keys *keys)
{
	struct uf_keys old = endpoint->keys;

	if ((!uf_same(keys->certificate, old.certificate) || !uf_same(keys->key, old.key)) &&
	    uf_http_set_certificate(endpoint->server, keys->certificate, keys->key) < 0)
		return -ENOMEM;
	pthread_mutex_lock(&endpoint->lock);
	endpoint->keys = *keys;
	pthread_mutex_unlock(&endpoint->lock);
	*keys = old;
	return 0;
}

/* A Secret that is gone or spoilt closes the API, since that may be how a token is revoked. */
static void follow_secret(struct uf_endpoint *endpoint)
{
	struct uf_noticeboard *board = uf_sync_board(endpoint->sync);
	uint64_t edition = uf_noticeboard_secret_edition(board);
	struct uf_keys keys = { 0 };
	struct uf_error err;
	int rc = 0;

	if (edition == endpoint->secret_edition)
		return;

	struct uf_posted_secret secret = uf_noticeboard_secret(board, &keys.arena);

	if (secret.name && !keys.arena.failed)
		rc = secret.exists ? uf_keys_read(secret.data, &keys, &err)
				   : uf_fail(&err, -ENOENT, "it does not exist");
	if (rc != -ENOMEM && !keys.arena.failed && use_keys(endpoint, &keys) == 0) {
		endpoint->secret_edition = edition;
		if (rc < 0)
			uf_log_news(&endpoint->logged, UF_LOG_WARNING,
				    "the Secret %s: %s; " UF_API_PREFIX
				    " is closed to other machines",
				    secret.name, err.text);
		else if (secret.name)
			uf_log_news(&endpoint->logged, UF_LOG_INFO,
				    "the Secret %s opens " UF_API_PREFIX " to other machines",
				    secret.name);
	}
	uf_arena_free(&keys.arena);
}

void uf_endpoint_tend(struct uf_endpoint *endpoint, const struct uf_endpoint_config *where)
{
	pthread_mutex_lock(&endpoint->lock);
	endpoint->turned_ms = uf_monotonic_ms();
	snprintf(endpoint->names.daemon, sizeof(endpoint->names.daemon), "%s on %s",
		 endpoint->program, uf_sync_host_name(endpoint->sync));
	pthread_mutex_unlock(&endpoint->lock);
	if (endpoint->office)
		uf_office_set_names(endpoint->office, &endpoint->names);
	uf_http_listen(endpoint->server, where);
	follow_secret(endpoint);
}

void uf_endpoint_set_metrics(struct uf_endpoint *endpoint, char *text)
{
	pthread_mutex_lock(&endpoint->lock);

	char *old = endpoint->metrics;

	endpoint->metrics = text;
	pthread_mutex_unlock(&endpoint->lock);
	free(old);
}

void uf_endpoint_set_office(struct uf_endpoint *endpoint, struct uf_office *office,
			    const char *fabric)
{
	pthread_mutex_lock(&endpoint->lock);
	endpoint->office = office;
	strlcpy(endpoint->names.fabric, fabric, sizeof(endpoint->names.fabric));
	pthread_mutex_unlock(&endpoint->lock);
}
