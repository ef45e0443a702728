/* Each allocation of the journal and of the channels fails in turn. No thread can be started, and
 * what would go to a server is caught just before libcurl. */

#include "tests/unit/events/rig.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "k8s-sync/client/transfer.h"
#include "k8s-sync/events/channel.h"
#include "tests/unit/memory/shortage.h"
#include "tests/unit/scratch.h"

static const char *hosts[] = { "gpu-1", "gpu-2" };
static const struct uf_event event = {
	.id = "1-1",
	.at_ms = 1700000000000,
	.kind = UF_EVENT_LINK_DOWN,
	.severity = UF_WARNING,
	.at = { .device = "leaf-1", .id = "0x00000000000000a1", .port = "7" },
	.hosts = { hosts, 2, 2 },
	.message = "<!all> & `more`",
};

static char sent[4096];

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(pthread_create) __wrap_pthread_create;
__typeof__(uf_client_send) __wrap_uf_client_send;
__typeof__(uf_transfer_open) __wrap_uf_transfer_open;
/* NOLINTEND(bugprone-reserved-identifier) */

int __wrap_pthread_create(pthread_t *id UF_UNUSED, const pthread_attr_t *attributes UF_UNUSED,
			  void *(*run)(void *)UF_UNUSED, void *argument UF_UNUSED)
{
	return EAGAIN;
}

struct uf_call *__wrap_uf_client_send(struct uf_client *client UF_UNUSED,
				      const struct uf_request *request)
{
	snprintf(sent, sizeof(sent), "%s", request->body);
	return NULL;
}

int __wrap_uf_transfer_open(struct uf_transfer *transfer UF_UNUSED,
			    const struct uf_request *request, const char *user_agent UF_UNUSED,
			    const struct uf_access *access UF_UNUSED,
			    const struct uf_identity *identity, struct uf_error *err)
{
	snprintf(sent, sizeof(sent), "%s %s", identity->token, request->body);
	return uf_no_memory(err);
}

static void ignore(void *context UF_UNUSED, enum uf_log_level level UF_UNUSED,
		   const char *line UF_UNUSED)
{
}

static void use_journal(void *setup)
{
	struct uf_arena arena = { 0 };
	struct uf_journal *journal;
	struct uf_error err;

	shortage_begin();
	if (uf_journal_new(&journal, &err) < 0) {
		assert_true(shortage_end());
		return;
	}
	for (int i = 0; i < 2; i++) {
		uf_journal_configure(journal, setup);
		uf_journal_add(journal, &event);
	}

	struct uf_events recent = uf_journal_recent(journal, &arena);
	bool struck = shortage_end();
	long kept = rig_metric(journal, "unifabric_events_total{severity=\"warning\"}");

	assert_int_equal(kept + rig_metric(journal, "unifabric_events_lost_total"), 2);
	if (!arena.failed) {
		assert_int_equal(recent.n, kept);
		UF_EACH (copy, recent)
			assert_true(uf_same(copy->message, event.message) &&
				    uf_strings_equal(copy->hosts, event.hosts));
	}
	if (!struck)
		assert_int_equal(
			rig_metric(journal, "unifabric_output_queued_events{output=\"file\"}"), 2);
	uf_journal_free(journal);
	uf_arena_free(&arena);
}

TEST(the_journal_counts_what_it_loses)
{
	struct uf_setup *setup =
		rig_setup("file: {path: unused}, syslog: {severity: info, socket: unused}");

	shortage_try_each(use_journal, setup);
	uf_setup_free(setup);
}

struct trial {
	const struct uf_channel *channel;
	struct uf_destination to;
	void *connection;
	int fd; /* From which what was sent can be read, or -1. */
	char whole[sizeof(sent)];
};

/* Either the whole event goes out, or none of it and it will be tried again. */
static void send_once(void *context)
{
	static const _Atomic int64_t never = UF_NEVER;
	struct trial *trial = context;
	struct uf_attempt attempt = { .to = &trial->to,
				      .event = &event,
				      .connection = &trial->connection,
				      .wake_fd = -1,
				      .stop_ms = &never };
	struct uf_error err;

	memset(sent, 0, sizeof(sent));
	shortage_begin();

	int rc = trial->channel->send(&attempt, &err);
	bool struck = shortage_end();

	uf_arena_free(&attempt.arena);
	if (trial->fd >= 0)
		assert_int_equal(read(trial->fd, sent, sizeof(sent) - 1) > 0, !rc);
	assert_int_not_equal(rc, -EBADMSG);
	if (!*trial->whole)
		memcpy(trial->whole, sent, sizeof(sent));
	if (*sent || !struck)
		assert_string_equal(sent, trial->whole);
}

static const char *try_channel(const struct uf_channel *channel, struct uf_destination to, int fd)
{
	static struct trial trial;

	trial = (struct trial){ channel, to, .fd = fd };
	trial.to.program = trial.to.host = trial.to.namespace = "test";
	send_once(&trial); /* Libraries keep what they allocate at first use. */
	shortage_try_each(send_once, &trial);
	if (trial.connection)
		channel->disconnect(trial.connection);
	if (fd >= 0)
		close(fd);
	return trial.whole;
}

TEST(the_file_gets_a_whole_line_or_none)
{
	const char *path = scratch_write("events", "");

	assert_contains(try_channel(&uf_file_channel, (struct uf_destination){ .path = path },
				    open(path, O_RDONLY)),
			"\"hosts\":[\"gpu-1\",\"gpu-2\"]");
}

TEST(syslog_gets_a_whole_message_or_none)
{
	int fd = rig_syslog("log");

	fcntl(fd, F_SETFL, O_NONBLOCK);
	assert_contains(try_channel(&uf_syslog_channel,
				    (struct uf_destination){ .path = scratch_path("log") }, fd),
			"1-1 warning LinkDown: <!all>");
}

TEST(the_webhook_gets_a_whole_body_or_none)
{
	struct uf_destination to = { .token_file = scratch_write("token", "sesame\n") };
	const char *whole = try_channel(&uf_webhook_channel, to, -1);

	assert_non_null(uf_after(whole, "sesame {"));
	assert_contains(whole, "\"text\":\"warning LinkDown: `&lt;!all&gt; &amp; 'more'`\"");
}

TEST(the_cluster_gets_a_whole_event_or_none)
{
	struct uf_destination to = {
		.kubeconfig = scratch_write(
			"kubeconfig",
			"current-context: a\ncontexts: [{name: a, context: {cluster: a, user: "
			"a}}]\n"
			"clusters: [{name: a, cluster: {server: 'https://127.0.0.1:1'}}]\n"
			"users: [{name: a, user: {token: a}}]\n")
	};

	assert_contains(try_channel(&uf_kubernetes_channel, to, -1),
			"\"kind\":\"SwitchEndpoint\",\"name\":\"ib-00000000000000a1\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		shortage_test(the_journal_counts_what_it_loses),
		shortage_test(the_file_gets_a_whole_line_or_none),
		shortage_test(syslog_gets_a_whole_message_or_none),
		shortage_test(the_webhook_gets_a_whole_body_or_none),
		shortage_test(the_cluster_gets_a_whole_event_or_none),
	};

	uf_log_setup(ignore, NULL, UF_LOG_ERROR);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
