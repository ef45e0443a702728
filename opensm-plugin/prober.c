#include "opensm-plugin/prober.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/text.h"

#ifndef UF_LIBDIR_TO_LIBEXECDIR
#define UF_LIBDIR_TO_LIBEXECDIR "../libexec/unifabric"
#endif

enum {
	ANSWER_MS = 3000,
	LONGEST_RESTART_MS = 60000,
	OUTPUT_LIMIT = 64 << 10,
	MADS_PER_MS = 4,
	BURST_MS = 2000, /* So much of that rate can be used at once. */
};

/* The probe is found from where the plugin is, so that an installed tree can be moved. */
int uf_prober_find_program(char path[PATH_MAX], struct uf_error *err)
{
	static const char anchor;
	char plugin[PATH_MAX];
	Dl_info info;

	if (!dladdr(&anchor, &info) || !realpath(info.dli_fname, plugin))
		return uf_fail(err, -ENOENT, "the plugin's own file is gone");
	snprintf(path, PATH_MAX, "%s/%s/probe", dirname(plugin), UF_LIBDIR_TO_LIBEXECDIR);
	return 0;
}

/* A probe that cannot take the question has ended or hangs, and is found out either way. */
static void send_question(struct uf_prober *prober, int64_t now_ms)
{
	send(prober->input, &prober->question, sizeof(prober->question),
	     MSG_DONTWAIT | MSG_NOSIGNAL);
	prober->deadline_ms = now_ms + ANSWER_MS;
}

static int start(struct uf_prober *prober, int64_t now_ms, struct uf_error *err)
{
	struct uf_guid_text guid = uf_guid_text(prober->port_guid);
	char path[PATH_MAX];
	int ends[2], rc = uf_prober_find_program(path, err);

	if (rc < 0)
		return rc;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return uf_fail(err, -EIO, "cannot make a socket: %m");
	rc = uf_child_start_fed(&prober->child, (char *[]){ path, guid.text, NULL }, environ,
				ends[1], err);
	close(ends[1]);
	if (rc < 0) {
		close(ends[0]);
		return uf_wrap(err, rc, "%s", path);
	}
	prober->input = ends[0];
	if (prober->asking)
		send_question(prober, now_ms);
	return 0;
}

static void end_child(struct uf_prober *prober)
{
	if (prober->child.pid)
		close(prober->input);
	uf_child_stop(&prober->child);
}

/* Returns 1 for an answer, 0 for none yet, or an error. */
static int check(struct uf_prober *prober, struct uf_answer *answer, int64_t now_ms,
		 struct uf_error *err)
{
	struct uf_buffer *said = &prober->child.out.got;
	int rc = uf_child_check(&prober->child, OUTPUT_LIMIT, err);

	if (rc != -EAGAIN)
		return rc ?: uf_fail(err, -EIO, "it has ended");
	if (said->length > (prober->asking ? sizeof(*answer) : 0))
		return uf_fail(err, -EPROTO, "it does not match the plugin");
	if (said->length == sizeof(*answer)) {
		memcpy(answer, said->bytes, sizeof(*answer));
		uf_buffer_free(said);
		return 1;
	}
	if (prober->asking && now_ms >= prober->deadline_ms)
		return uf_fail(err, -ETIMEDOUT, "no answer in %d s", ANSWER_MS / 1000);
	return 0;
}

bool uf_prober_run(struct uf_prober *prober, struct uf_answer *answer, int64_t now_ms)
{
	struct uf_error err;
	int rc = 0;

	if (!prober->port_guid)
		uf_prober_stop(prober);
	else if (prober->child.pid)
		rc = check(prober, answer, now_ms, &err);
	else if (now_ms >= prober->restart.due_ms)
		rc = start(prober, now_ms, &err);

	if (rc < 0) {
		end_child(prober);
		uf_backoff_fail(&prober->restart, LONGEST_RESTART_MS, now_ms);
		uf_log_news(
			&prober->failure, UF_LOG_WARNING,
			"the probe failed: %s; until it is back, a lost link waits for the sweep",
			err.text);
	} else if (rc > 0) {
		prober->asking = false;
		prober->restart = (struct uf_backoff){ 0 };
		if (uf_log_forget(&prober->failure))
			uf_log(UF_LOG_INFO, "the probe works again");
	}
	return rc > 0;
}

bool uf_prober_is_ready(const struct uf_prober *prober, int64_t now_ms)
{
	return prober->child.pid && !prober->asking && now_ms > prober->paid_ms - BURST_MS;
}

void uf_prober_ask(struct uf_prober *prober, const struct uf_question *question, int64_t now_ms)
{
	size_t mads = 1;

	for (size_t i = 0; i < UF_COUNT(question->ports); i++)
		mads += question->ports[i];
	prober->question = *question;
	prober->asking = true;
	prober->paid_ms = MAX(prober->paid_ms, now_ms) + howmany(mads, MADS_PER_MS);
	send_question(prober, now_ms);
}

int uf_prober_fd(const struct uf_prober *prober)
{
	return prober->child.pid ? prober->child.out.fd : -1;
}

int64_t uf_prober_due(const struct uf_prober *prober, int64_t now_ms)
{
	if (!prober->child.pid)
		return prober->port_guid ? prober->restart.due_ms : UF_NEVER;
	if (prober->asking)
		return prober->deadline_ms;
	return uf_prober_is_ready(prober, now_ms) ? UF_NEVER : prober->paid_ms - BURST_MS + 1;
}

void uf_prober_stop(struct uf_prober *prober)
{
	end_child(prober);
	prober->asking = false;
}
