#include "opensm-plugin/prober.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/text.h"
#include "k8s-sync/client/child-input.h"
#include "opensm-plugin/programs.h"

enum {
	ANSWER_MS = 3000,
	LONGEST_RESTART_MS = 60000,
	OUTPUT_LIMIT = 64 << 10,
	MADS_PER_MS = 4,
	BURST_MS = 2000, /* So much of that rate can be used at once. */
};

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
	int rc = uf_find_program("probe", path, err)
			 ?: uf_child_start_with_socket(&prober->child,
						       (char *[]){ path, guid.text, NULL }, environ,
						       &prober->input, err);

	if (rc == 0 && prober->asking)
		send_question(prober, now_ms);
	return rc;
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
