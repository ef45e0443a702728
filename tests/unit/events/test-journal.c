/* The journal with its threads, a real file and a real socket. */

#include "tests/unit/events/rig.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/events/backlog.h"
#include "tests/unit/scratch.h"

#define WAIT_FOR(condition)                             \
	for (int tries = 0; !(condition); tries++) {    \
		if (tries == 60000)                     \
			fail_msg("never: " #condition); \
		usleep(1000);                           \
	}

#define OF(output, metric) rig_metric(journal, "unifabric_output_" metric "{output=\"" output "\"}")

static struct uf_journal *journal;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static char log_text[16384];

static void keep_log(void *context UF_UNUSED, enum uf_log_level level UF_UNUSED, const char *line)
{
	pthread_mutex_lock(&log_lock);

	size_t length = strlen(log_text);

	snprintf(log_text + length, sizeof(log_text) - length, "%s\n", line);
	pthread_mutex_unlock(&log_lock);
}

static int logged(const char *part)
{
	int count = 0;

	pthread_mutex_lock(&log_lock);
	for (const char *at = log_text; (at = strstr(at, part)); at++)
		count++;
	pthread_mutex_unlock(&log_lock);
	return count;
}

static void configure(const char *outputs)
{
	struct uf_setup *setup = rig_setup(outputs);

	uf_journal_configure(journal, setup);
	uf_setup_free(setup);
}

static int set_up(void **state UF_UNUSED)
{
	struct uf_error err;

	*log_text = '\0';
	return uf_journal_new(&journal, &err);
}

static int tear_down(void **state UF_UNUSED)
{
	uf_journal_free(journal);
	journal = NULL;
	return 0;
}

static void add(enum uf_severity severity, const char *message)
{
	uf_journal_add(journal, &(struct uf_event){ .kind = UF_EVENT_TRAP,
						    .severity = severity,
						    .message = message });
}

/* Lends the message of each line, with "?" for a line that is not JSON. */
static const char *messages_in(const char *name)
{
	static char all[4096];
	struct uf_error err;
	char *text, *line, *end = all;

	*end = '\0';
	require(!uf_file_read(scratch_path(name), 1 << 20, &text, &err));
	for (struct uf_lines lines = { .rest = text }; (line = uf_lines_next(&lines));) {
		cJSON *json = cJSON_ParseWithOpts(line, NULL, true);

		end = stpcpy(stpcpy(end, uf_or(uf_json_string(json, "message"), "?")), ";");
		cJSON_Delete(json);
	}
	free(text);
	return all;
}

static const char *receive(int fd)
{
	static char line[4096];
	ssize_t n;

	WAIT_FOR((n = recv(fd, line, sizeof(line) - 1, MSG_DONTWAIT)) > 0);
	line[n] = '\0';
	return line;
}

static int count_threads(const char *name)
{
	DIR *tasks = opendir("/proc/self/task");
	int count = 0;

	require(tasks);
	for (struct dirent *task; (task = readdir(tasks));) {
		char path[300], comm[32] = "";

		snprintf(path, sizeof(path), "/proc/self/task/%s/comm", task->d_name);

		int fd = open(path, O_RDONLY);

		if (fd < 0)
			continue;
		count += read(fd, comm, sizeof(comm) - 1) > 0 && uf_after(comm, name);
		close(fd);
	}
	closedir(tasks);
	return count;
}

TEST(the_ring_keeps_the_newest_and_needs_no_thread)
{
	struct uf_arena arena = { 0 };

	configure("file: {path: unused, severity: critical}");
	for (int i = 0; i < UF_JOURNAL_LENGTH + 10; i++)
		add(UF_MINOR, uf_sprintf(&arena, "%d", i));
	assert_int_equal(count_threads("uf-"), 0);

	struct uf_events events = uf_journal_recent(journal, &arena);

	assert_int_equal(rig_metric(journal, "unifabric_events_total{severity=\"minor\"}"), 1034);
	tear_down(NULL);
	require(events.n == UF_JOURNAL_LENGTH);
	assert_string_equal(events.items[0].message, "10");
	assert_string_equal(events.items[events.n - 1].message, "1033");
	assert_string_equal(events.items[0].reporter, "unifabric-lldpd-hook@gpu-1");
	for (size_t i = 1; i < events.n; i++)
		assert_true(strcmp(events.items[i - 1].id, events.items[i].id) < 0);
	uf_arena_free(&arena);
}

TEST(hostile_text_stays_one_bounded_line)
{
	static const char *names[1000];
	static char huge[100000];
	struct uf_arena arena = { 0 };
	int fd = rig_syslog("hostile.sock");

	memset(huge, 'x', sizeof(huge) - 1);
	for (size_t i = 0; i < UF_COUNT(names); i++)
		names[i] = huge;
	configure("file: {path: hostile}, "
		  "syslog: {severity: info, socket: hostile.sock, facility: local3}");
	add(UF_MINOR, "a\n<0>b\033[2J\"}\xff%n\xe2\x80\xae");
	uf_journal_add(journal, &(struct uf_event){ .kind = "K\r\n",
						    .message = huge,
						    .at.device = huge,
						    .hosts = { names, UF_COUNT(names), 0 } });

	const char *line = receive(fd);

	assert_non_null(uf_after(line, "<155>")); /* local3.err */
	assert_string_equal(strstr(line, " minor "), " minor Trap: a <0>b [2J\"}?%n?");
	assert_contains(line, " unifabric-events[");
	assert_int_equal(strlen(strstr(receive(fd), " info K: ")), 9 + UF_MESSAGE_LIMIT);
	WAIT_FOR(OF("file", "sent_events_total") == 2);
	assert_non_null(uf_after(messages_in("hostile"), "a <0>b [2J\"}?%n?;xxx"));

	struct uf_event last = uf_journal_recent(journal, &arena).items[1];

	assert_int_equal(last.hosts.n, UF_EVENT_HOST_LIMIT);
	assert_int_equal(strlen(last.at.device), UF_TEXT_LIMIT);
	uf_arena_free(&arena);
	close(fd);
}

TEST(the_file_survives_rotation_and_a_torn_end)
{
	char old[4096];

	snprintf(old, sizeof(old), "%s", scratch_write("rotated", "{\"message\":\"to"));
	configure("file: {path: rotated, severity: warning}");
	add(UF_INFO, "too slight");
	add(UF_WARNING, "one");
	WAIT_FOR(OF("file", "sent_events_total") == 1);
	require(!rename(old, scratch_path("rotated.1")));
	add(UF_WARNING, "two");
	WAIT_FOR(OF("file", "sent_events_total") == 2);
	assert_string_equal(messages_in("rotated.1"), "?;one;");
	assert_string_equal(messages_in("rotated"), "two;");
	require(!truncate(old, 0));
	add(UF_WARNING, "three");
	WAIT_FOR(OF("file", "sent_events_total") == 3);
	assert_string_equal(messages_in("rotated"), "three;");
}

/* A limit on the size of files cuts a write short, as a full disk does. */
TEST(a_full_disk_tears_no_line_and_loses_none)
{
	struct rlimit before;
	struct stat file;

	configure("file: {path: full}");
	add(UF_INFO, "one");
	WAIT_FOR(OF("file", "sent_events_total") == 1);
	require(!stat(scratch_path("full"), &file) && !getrlimit(RLIMIT_FSIZE, &before));
	require(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ file.st_size + 20, before.rlim_max }));
	add(UF_INFO, "two");
	add(UF_CRITICAL, "three");
	WAIT_FOR(OF("file", "failures_total") >= 2);

	long up = OF("file", "up");

	require(!setrlimit(RLIMIT_FSIZE, &before));
	assert_int_equal(up, 0);
	WAIT_FOR(logged("outputs.file works again"));
	WAIT_FOR(OF("file", "sent_events_total") == 3);
	assert_string_equal(messages_in("full"), "one;two;three;");
	assert_int_equal(logged("cannot write to"), 1);
	assert_int_equal(OF("file", "up"), 1);
}

TEST(a_dead_receiver_delays_no_other_and_a_reload_keeps_its_events)
{
	char message[16];

	configure("file: {path: beside}, syslog: {severity: info, socket: dead.sock}");
	add(UF_CRITICAL, "first");
	WAIT_FOR(logged("cannot connect to"));
	for (int i = 1; i < UF_BACKLOG_LIMIT + 50; i++) {
		snprintf(message, sizeof(message), "%d", i);
		add(UF_INFO, message);
		if (i % 500 == 0)
			WAIT_FOR(OF("file", "queued_events") == 0);
	}
	WAIT_FOR(OF("file", "sent_events_total") == UF_BACKLOG_LIMIT + 50);
	assert_int_equal(OF("syslog", "dropped_events_total"), 50);
	assert_int_equal(OF("syslog", "queued_events"), UF_BACKLOG_LIMIT);
	assert_int_equal(logged("outputs.syslog has no room"), 1);

	int fd = rig_syslog("alive.sock");

	configure("syslog: {severity: info, socket: alive.sock}");
	assert_int_equal(OF("file", "up"), -1);
	assert_string_equal(strrchr(receive(fd), ' ') + 1, "first");
	for (int i = 51; i < UF_BACKLOG_LIMIT + 50; i++)
		assert_int_equal(strtol(strrchr(receive(fd), ' '), NULL, 10), i);
	WAIT_FOR(logged("outputs.syslog has caught up, and dropped 50 events"));
	assert_int_equal(logged("cannot connect to"), 1);
	close(fd);
}

TEST(an_output_takes_nothing_while_it_is_off)
{
	configure("file: {path: missing/file}");
	add(UF_INFO, "stale");
	WAIT_FOR(logged("cannot open"));
	configure("");
	add(UF_INFO, "unwanted");
	configure("file: {path: again}");
	add(UF_INFO, "wanted");
	WAIT_FOR(OF("file", "queued_events") == 0);
	assert_null(strstr(messages_in("again"), "unwanted"));
	assert_contains(messages_in("again"), "wanted;");
}

/* Our lock on the file holds the thread in the kernel, as a hung disk does. */
TEST(stopping_leaves_a_hung_disk_and_a_deaf_socket_behind)
{
	int file = open(scratch_write("hung", ""), O_RDONLY), deaf = rig_syslog("deaf.sock");

	require(file >= 0 && !flock(file, LOCK_EX));
	configure("file: {path: hung}, syslog: {severity: info, socket: deaf.sock}");
	for (int i = 0; i < UF_BACKLOG_LIMIT; i++)
		add(UF_INFO, "late");
	tear_down(NULL);
	assert_int_equal(logged("outputs.file: stopping with 1024 events unsent"), 1);
	assert_int_equal(logged("outputs.syslog: stopping with"), 1);
	WAIT_FOR(count_threads("uf-syslog") == 0);
	close(file);
	WAIT_FOR(count_threads("uf-file") == 0);
	close(deaf);
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		CASE(the_ring_keeps_the_newest_and_needs_no_thread),
		CASE(hostile_text_stays_one_bounded_line),
		CASE(the_file_survives_rotation_and_a_torn_end),
		CASE(a_full_disk_tears_no_line_and_loses_none),
		CASE(a_dead_receiver_delays_no_other_and_a_reload_keeps_its_events),
		CASE(an_output_takes_nothing_while_it_is_off),
		CASE(stopping_leaves_a_hung_disk_and_a_deaf_socket_behind),
	};

	uf_log_setup(keep_log, NULL, UF_LOG_INFO);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
