#include "k8s-sync/client/credentials.h"

#include "common/base/text.h"
#include "k8s-sync/client/exec.h"
#include "k8s-sync/clock.h"

enum {
	RELOAD_MS = UF_MINUTE,
	SOONEST_RELOAD_MS = 250,
	SOONEST_RERUN_MS = UF_SECOND,
	LONGEST_BACKOFF_MS = 30 * UF_SECOND,
	EXPIRY_MARGIN_MS = 10 * UF_SECOND,
	PLUGIN_LIMIT_MS = 30 * UF_SECOND,
	PLUGIN_LIMIT_ON_TERMINAL_MS = 5 * UF_MINUTE,
	PLUGIN_CHECK_MS = 10,
};

static void warn_if_unsafe(const struct uf_access *access)
{
	if (!access->encrypted)
		uf_log(UF_LOG_WARNING,
		       "%s is reached without TLS, so no credentials are sent to it",
		       access->server);
	else if (access->insecure)
		uf_log(UF_LOG_WARNING,
		       "insecure-skip-tls-verify is set: whoever poses as %s gets our credentials",
		       access->server);
}

int uf_credentials_open(struct uf_credentials *c, const struct uf_client_options *options,
			int64_t now_ms, struct uf_error *err)
{
	*c = (struct uf_credentials){ .interactive = options->interactive,
				      .loaded_ms = now_ms,
				      .reload_ms = now_ms + RELOAD_MS };

	int rc = uf_access_load(options->kubeconfig, options->context, &c->access, err);

	if (rc < 0)
		return rc;
	c->kubeconfig = uf_strdup(&c->arena, options->kubeconfig);
	c->context = uf_strdup(&c->arena, c->access.context);
	c->server = uf_strdup(&c->arena, c->access.server);
	if (c->arena.failed) {
		uf_credentials_close(c);
		return uf_no_memory(err);
	}
	warn_if_unsafe(&c->access);
	return 0;
}

void uf_credentials_close(struct uf_credentials *c)
{
	uf_child_stop(&c->plugin.child);
	uf_arena_free(&c->plugin.arena);
	uf_arena_free(&c->access.arena);
	uf_arena_free(&c->arena);
}

/* Our callers hold what they have read from one cluster, so they are never handed to another. */
static void reload(struct uf_credentials *c, int64_t now_ms)
{
	struct uf_access fresh;
	struct uf_error err;
	int rc = uf_access_load(c->kubeconfig, c->context, &fresh, &err);

	c->loaded_ms = now_ms;
	c->reload_ms = now_ms + RELOAD_MS;
	if (!rc && !uf_same(fresh.server, c->server)) {
		rc = uf_fail(&err, -EINVAL, "the server is now %s, which takes a restart",
			     fresh.server);
		uf_arena_free(&fresh.arena);
	}
	if (rc < 0) {
		uf_log_news(&c->reload_news, UF_LOG_WARNING,
			    "keeping the old credentials for %s: %s", c->server, err.text);
		return;
	}
	uf_log_forget(&c->reload_news);
	if (fresh.insecure && !c->access.insecure)
		warn_if_unsafe(&fresh);
	if (!uf_strings_equal(fresh.exec.argv, c->access.exec.argv) ||
	    !uf_strings_equal(fresh.exec.env, c->access.exec.env))
		c->plugin.rerun_ms = 0;
	uf_arena_free(&c->access.arena);
	c->access = fresh;
}

static void note_plugin_failure(struct uf_credentials *c, int64_t now_ms)
{
	uf_error_prefix(&c->plugin.problem, "credential plugin %s", c->access.exec.argv.items[0]);
	uf_backoff_fail(&c->plugin.backoff, LONGEST_BACKOFF_MS, now_ms);
}

static void start_plugin(struct uf_credentials *c, int64_t now_ms)
{
	if (uf_exec_start(&c->access.exec, c->interactive, &c->plugin.child, &c->plugin.problem) <
	    0)
		note_plugin_failure(c, now_ms);
	c->plugin.deadline_ms = now_ms + (c->plugin.child.on_terminal ? PLUGIN_LIMIT_ON_TERMINAL_MS
								      : PLUGIN_LIMIT_MS);
}

static int take_answer(struct uf_credentials *c, int64_t now_ms)
{
	int64_t expires_ms;

	uf_arena_free(&c->plugin.arena);

	int rc = uf_exec_parse(&c->plugin.arena, &c->access.exec, c->plugin.child.out.got.bytes,
			       &c->plugin.identity, &expires_ms, &c->plugin.problem);

	if (rc < 0)
		return rc;
	c->plugin.backoff = (struct uf_backoff){ 0 };
	c->plugin.answered_ms = now_ms;
	c->plugin.rerun_ms = UF_NEVER;
	if (expires_ms != UF_NEVER) {
		int64_t life_ms = expires_ms - uf_wall_ms();

		/* One that seems expired is still tried, since our clock may be the wrong one. */
		life_ms -= MIN(life_ms / 2, EXPIRY_MARGIN_MS);
		c->plugin.rerun_ms = now_ms + MAX(life_ms, SOONEST_RERUN_MS);
	}
	return 0;
}

void uf_credentials_run(struct uf_credentials *c, int64_t now_ms)
{
	if (!c->plugin.child.pid)
		return;

	int rc = uf_child_check(&c->plugin.child, UF_CREDENTIAL_SIZE_LIMIT, &c->plugin.problem);

	if (rc == -EAGAIN && now_ms < c->plugin.deadline_ms)
		return;
	if (rc == -EAGAIN)
		uf_error_set(&c->plugin.problem, "did not finish in time, and was killed");
	if (rc < 0 || take_answer(c, now_ms) < 0)
		note_plugin_failure(c, now_ms);
	uf_child_stop(&c->plugin.child);
}

int64_t uf_credentials_due(const struct uf_credentials *c, int64_t now_ms)
{
	return c->plugin.child.pid ? now_ms + PLUGIN_CHECK_MS : UF_NEVER;
}

int uf_credentials_get(struct uf_credentials *c, int64_t now_ms,
		       const struct uf_identity **identity, struct uf_error *err)
{
	if (c->plugin.child.pid)
		return -EAGAIN;
	if (now_ms >= c->reload_ms)
		reload(c, now_ms);
	*identity = c->access.exec.argv.n ? &c->plugin.identity : &c->access.identity;
	if (!c->access.exec.argv.n || now_ms < c->plugin.rerun_ms)
		return 0;
	if (now_ms >= c->plugin.backoff.due_ms)
		start_plugin(c, now_ms);
	if (c->plugin.child.pid)
		return -EAGAIN;
	*err = c->plugin.problem;
	return -EACCES;
}

void uf_credentials_doubt_files(struct uf_credentials *c)
{
	c->reload_ms = MIN(c->reload_ms, c->loaded_ms + SOONEST_RELOAD_MS);
}

void uf_credentials_doubt_identity(struct uf_credentials *c, int64_t sent_ms)
{
	uf_credentials_doubt_files(c);
	if (sent_ms >= c->plugin.answered_ms)
		c->plugin.rerun_ms =
			MIN(c->plugin.rerun_ms, c->plugin.answered_ms + SOONEST_RERUN_MS);
}
