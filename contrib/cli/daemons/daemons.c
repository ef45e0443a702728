#include "contrib/cli/daemons/daemons.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/libraries.h"
#include "k8s-sync/client/secrets.h"
#include "k8s-sync/clock.h"

#define CALM_SURVEY_MS (30 * UF_SECOND)
#define EAGER_SURVEY_MS (3 * UF_SECOND)

enum { TURN_MS = 20, HTTP_UNAUTHORIZED = 401 };

static void free_daemon(void *pointer)
{
	struct uf_daemon *daemon = pointer;

	for (size_t i = 0; i < UF_DAEMON_QUESTIONS; i++)
		cJSON_Delete(daemon->questions[i].items);
	free(daemon);
}

static struct uf_daemon *add_daemon(struct uf_daemons *daemons, const char *url)
{
	struct uf_daemon *daemon = uf_map_get(&daemons->by_url, url);

	if (daemon)
		return daemon;
	daemon = calloc(1, sizeof(*daemon));
	if (!daemon || uf_map_put(&daemons->by_url, url, daemon) < 0) {
		daemons->cli->arena.failed = true;
		free(daemon);
		return NULL;
	}
	daemon->all = daemons;
	daemon->url = uf_map_find(&daemons->by_url, url)->key;
	return daemon;
}

static int read_keys(struct uf_cli *cli, struct uf_api_keys *keys)
{
	const char *token = uf_cli_flag(cli, UF_FLAG_TOKEN_FILE);
	const char *authority = uf_cli_flag(cli, UF_FLAG_CA_FILE);
	struct uf_error *err = &cli->err;

	keys->server_name = uf_cli_flag(cli, UF_FLAG_SERVER_NAME);
	if (token && (uf_secret_read(&cli->arena, token, &keys->token, err) < 0 ||
		      uf_identity_check(&(struct uf_identity){ .token = keys->token }, err) < 0))
		return uf_wrap(err, UF_EXIT_USAGE, "--token-file");
	if (authority && (uf_secret_read(&cli->arena, authority, &keys->authority, err) < 0 ||
			  uf_authority_check(keys->authority, err) < 0))
		return uf_wrap(err, UF_EXIT_USAGE, "--ca-file");
	return 0;
}

static bool is_given(const struct uf_daemons *daemons)
{
	return daemons->cli->flags[UF_FLAG_ENDPOINT].n;
}

/* With --endpoint, all that a cluster can add is the Secret. */
static bool needs_cluster(const struct uf_daemons *daemons)
{
	UF_EACH (url, daemons->cli->flags[UF_FLAG_ENDPOINT])
		if (uf_after(*url, "https:") && !daemons->flagged.token)
			return true;
	return !is_given(daemons);
}

int uf_daemons_open(struct uf_cli *cli, bool with_leader, struct uf_daemons *daemons)
{
	*daemons = (struct uf_daemons){ .known = daemons->surveys,
					.surveyed = true,
					.cli = cli,
					.with_leader = with_leader,
					.surveyed_ms = UF_NEVER };
	if (uf_libraries_load(&cli->err) < 0)
		return UF_EXIT_UNREACHABLE;
	UF_EACH (url, cli->flags[UF_FLAG_ENDPOINT]) {
		if (uf_api_url_check(*url, &cli->err) < 0)
			return uf_wrap(&cli->err, UF_EXIT_USAGE, "--endpoint");
		add_daemon(daemons, *url);
	}

	int status = read_keys(cli, &daemons->flagged);

	if (status || !needs_cluster(daemons))
		return status;
	status = uf_cluster_connect(cli);
	if (!status) {
		daemons->surveyed = false;
		return 0;
	}
	if (!is_given(daemons))
		return uf_cli_fail(cli, status, "%s; or name a daemon with --endpoint URL",
				   cli->err.text);
	uf_error_set(&daemons->known->keys_problem, "there is no cluster to read the Secret from");
	return 0;
}

void uf_daemons_close(struct uf_daemons *daemons)
{
	uf_api_client_close(&daemons->client);
	uf_map_clear(&daemons->by_url, free_daemon);
	for (size_t i = 0; i < UF_COUNT(daemons->surveys); i++)
		uf_scout_clear(&daemons->surveys[i]);
}

/* Asking */

void uf_daemon_explain(const struct uf_daemon *daemon, const struct uf_reply *reply,
		       struct uf_error *problem)
{
	const struct uf_daemons *daemons = daemon->all;
	const char *no_keys = daemons->known->keys_problem.text;
	struct uf_error ignored;

	if (uf_after(daemon->url, "https:") && *no_keys && !daemons->flagged.token &&
	    (reply->status == HTTP_UNAUTHORIZED || strstr(reply->problem.text, "certificate")))
		uf_error_set(problem,
			     "its token and CA are not known, and --token-file and --ca-file can "
			     "give them: %s",
			     no_keys);
	else if (!reply->status && daemon->subject && uf_api_url_check(daemon->url, &ignored) > 0)
		uf_error_set(
			problem,
			"%s. That address works only on the daemon's own machine%s%s. From "
			"elsewhere, set metrics.secretName or infiniband.metrics.secretName "
			"there, as docs/metrics.md says, or forward the port and use --endpoint",
			reply->problem.text, daemon->host ? ", " : "", uf_or(daemon->host, ""));
	else
		*problem = reply->problem;
	if (daemon->subject)
		uf_error_prefix(problem, "%s at %s", daemon->subject, daemon->url);
	else
		uf_error_prefix(problem, "%s", daemon->url);
}

static void on_reply(void *context, const struct uf_reply *reply)
{
	struct uf_question *question = context;

	cJSON_Delete(question->items);
	*question = (struct uf_question){ .daemon = question->daemon, .status = reply->status };
	question->daemon->all->endings++;
	if (uf_reply_ok(reply))
		question->items = cJSON_DetachItemFromObjectCaseSensitive(reply->json, "items");
	else
		uf_daemon_explain(question->daemon, reply, &question->problem);
}

int uf_daemon_get(const struct uf_daemon *daemon, const char *route,
		  void (*callback)(void *context, const struct uf_reply *reply), void *context)
{
	struct uf_daemons *daemons = daemon->all;
	const struct uf_api_keys *flagged = &daemons->flagged, *stored = &daemons->known->keys;
	struct uf_api_request request = {
		.url = daemon->url,
		.published = !is_given(daemons),
		.keys = { flagged->token ?: stored->token, flagged->authority ?: stored->authority,
			  flagged->server_name ?: stored->server_name },
		.route = route,
		.on_reply = callback,
		.context = context,
	};

	return uf_api_client_get(&daemons->client, &request);
}

void uf_daemon_ask(struct uf_daemon *daemon, size_t index, const char *route)
{
	struct uf_question *question = &daemon->questions[index];

	if (question->pending)
		return;
	question->daemon = daemon;
	question->pending = !uf_daemon_get(daemon, route, on_reply, question);
	daemon->all->cli->arena.failed |= !question->pending;
}

bool uf_daemons_are_busy(const struct uf_daemons *daemons)
{
	return daemons->client.calls;
}

/* Finding */

static void adopt_sightings(struct uf_daemons *daemons, struct uf_scout *survey)
{
	UF_MAP_EACH (entry, &daemons->by_url) {
		struct uf_daemon *daemon = entry->value;

		daemon->subject = daemon->host = NULL;
	}
	UF_EACH (sighting, survey->sightings) {
		struct uf_daemon *daemon =
			sighting->url ? add_daemon(daemons, sighting->url) : NULL;

		if (daemon && (!daemon->subject || sighting->fabric)) {
			daemon->subject = sighting->subject;
			daemon->host = sighting->host;
		}
	}
	UF_MAP_EACH (entry, &daemons->by_url) {
		struct uf_daemon *daemon = entry->value;

		if (daemon->subject)
			continue;
		for (size_t i = 0; i < UF_DAEMON_QUESTIONS; i++)
			uf_api_client_cancel(&daemons->client, &daemon->questions[i]);
		free_daemon(uf_map_remove(&daemons->by_url, entry->key));
	}
}

/* While the cluster is away, the daemons are still where they were. */
static void end_survey(struct uf_daemons *daemons)
{
	struct uf_scout *survey = daemons->running, *known = daemons->known;
	bool saw_less = *survey->problem.text && survey->sightings.n < known->sightings.n;
	bool lost_keys = *survey->keys_problem.text && known->keys.token;

	daemons->problem = survey->problem;
	if (!saw_less && !lost_keys) {
		if (!is_given(daemons))
			adopt_sightings(daemons, survey);
		daemons->known = survey;
		survey = known;
	}
	uf_scout_clear(survey);
	daemons->running = NULL;
	daemons->surveyed = true;
	daemons->surveyed_ms = uf_monotonic_ms();
}

static int64_t survey_due(const struct uf_daemons *daemons)
{
	bool calm = uf_map_count(&daemons->by_url) && !*daemons->problem.text;

	if (daemons->running || (daemons->surveyed && daemons->surveyed_ms == UF_NEVER))
		return UF_NEVER;
	if (!daemons->surveyed)
		return 0;
	UF_MAP_EACH (entry, &daemons->by_url)
		calm &= !*((struct uf_daemon *)entry->value)->questions[0].problem.text;
	return daemons->surveyed_ms + (calm ? CALM_SURVEY_MS : EAGER_SURVEY_MS);
}

static void start_survey(struct uf_daemons *daemons)
{
	daemons->running = &daemons->surveys[daemons->known == daemons->surveys];
	*daemons->running = (struct uf_scout){
		.client = daemons->cli->client,
		.namespace = daemons->cli->namespace,
		.seeks_sources = !is_given(daemons),
		.seeks_leader = !is_given(daemons) && daemons->with_leader,
		.seeks_keys = is_given(daemons),
	};
	uf_scout_start(daemons->running);
}

void uf_daemons_poll(struct uf_daemons *daemons, int wake_fd, int64_t timeout_ms)
{
	struct uf_client *cluster = daemons->cli->client;
	int64_t now_ms = uf_monotonic_ms();

	if (now_ms >= survey_due(daemons))
		start_survey(daemons);
	timeout_ms = MAX(MIN(MIN(timeout_ms, UF_MINUTE), survey_due(daemons) - now_ms), 0);
	/* The two clients cannot wait together, so they take turns. */
	if (uf_daemons_are_busy(daemons)) {
		uf_api_client_poll(&daemons->client, wake_fd, MIN(timeout_ms, TURN_MS));
		timeout_ms = 0;
	}
	if (cluster)
		uf_client_poll(cluster, wake_fd, timeout_ms);
	else
		poll(&(struct pollfd){ .fd = wake_fd, .events = POLLIN }, 1, (int)timeout_ms);
	if (daemons->running && !uf_scout_is_running(daemons->running))
		end_survey(daemons);
}

void uf_daemons_await(struct uf_daemons *daemons)
{
	while (!daemons->surveyed || uf_daemons_are_busy(daemons))
		uf_daemons_poll(daemons, -1, UF_SECOND);
}
