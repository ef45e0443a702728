/* The daemons that a command asks: those of --endpoint, or else those that the cluster names, which
 * it keeps looking up since they move. */
#pragma once

#include "common/base/log.h"
#include "common/base/map.h"
#include "contrib/cli/cli.h"
#include "contrib/cli/daemons/scout.h"

#define UF_TAKES_DAEMONS \
	UF_TAKES(ENDPOINT), UF_TAKES(TOKEN_FILE), UF_TAKES(CA_FILE), UF_TAKES(SERVER_NAME)

/* With --from, only a daemon that --endpoint names may be asked. */
static inline bool uf_daemons_may_ask(const struct uf_cli *cli)
{
	return !uf_cli_flag(cli, UF_FLAG_FROM) || uf_cli_flag(cli, UF_FLAG_ENDPOINT);
}

enum { UF_DAEMON_QUESTIONS = 2 };

/* What a command asks of a daemon again and again. */
struct uf_question {
	struct uf_daemon *daemon;
	bool pending;
	cJSON *items; /* The last answer's, or NULL if that failed. They are untrusted. */
	long status;  /* Of the last answer, or 0 if there was none. */
	struct uf_error problem; /* Why it failed, and what to set. */
};

struct uf_daemon {
	const char *url;
	const char *subject; /* As in "fabric ib0", or NULL for one of --endpoint. */
	struct uf_question questions[UF_DAEMON_QUESTIONS];
	/* For the command. */
	char cursor[64];
	struct uf_log_memory logged;

	struct uf_daemons *all;
	const char *host;
};

/* It must not move. */
struct uf_daemons {
	struct uf_map by_url;
	struct uf_scout *known;	 /* The last survey that counts. Never NULL. */
	bool surveyed;		 /* The first has ended, or none is needed. */
	struct uf_error problem; /* Why the last one failed, or empty. */
	size_t endings;		 /* Of questions, so far. */

	struct uf_cli *cli;
	bool with_leader;
	struct uf_api_keys flagged;
	struct uf_api_client client;
	struct uf_scout surveys[2], *running;
	int64_t surveyed_ms;
};

/* Reads the flags, and connects to the cluster if it is needed. A hook that only leads has events
 * and no counters: 'with_leader' includes it. Close 'daemons' whatever the result. */
int uf_daemons_open(struct uf_cli *cli, bool with_leader, struct uf_daemons *daemons);
void uf_daemons_close(struct uf_daemons *daemons);

/* Asks for /api/v1/ROUTE, unless that question is still pending. */
void uf_daemon_ask(struct uf_daemon *daemon, size_t question, const char *route);

/* The same for a caller that keeps track itself, as with uf_api_client_get() on 'all->client'. The
 * daemon may be gone when the reply comes. */
int uf_daemon_get(const struct uf_daemon *daemon, const char *route,
		  void (*callback)(void *context, const struct uf_reply *reply), void *context);

/* Says why such a request failed, and what to set. */
void uf_daemon_explain(const struct uf_daemon *daemon, const struct uf_reply *reply,
		       struct uf_error *problem);

bool uf_daemons_are_busy(const struct uf_daemons *daemons);

/* Moves questions, surveys and the other calls of 'cli->client' along, as uf_client_poll() does.
 * Daemons come and go only here. */
void uf_daemons_poll(struct uf_daemons *daemons, int wake_fd, int64_t timeout_ms);

/* Polls until the first survey and every question have ended. */
void uf_daemons_await(struct uf_daemons *daemons);
