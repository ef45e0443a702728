/* When the writer and the Leases send what, on the stand-in's clock. */
#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/text.h"
#include "k8s-sync/lead/liveness.h"
#include "k8s-sync/writer.h"
#include "tests/unit/memory/stand-in.h"

#define LEASES "/apis/coordination.k8s.io/v1/namespaces/unifabric/leases"

enum { N_HOSTS = 100, ROUND_TRIP_MS = 5 };

/* One kind, whose objects "0" to "99" each get a label, and how the server treats writes to it. */
struct kind {
	struct uf_cache cache;
	struct uf_queue queue;
	const char *wanted[N_HOSTS];
	int64_t written_ms[N_HOSTS];
	bool paced, pressing;

	struct uf_reply answer;
	size_t n_requests;
	int64_t last_request_ms;
};

static struct world {
	struct uf_writer writer;
	struct kind hosts, nodes, leases;
	struct uf_election election;
	struct uf_heartbeat heartbeat;
	struct uf_liveness liveness;
	bool labels_follow; /* A change in a host asks urgently for its Node. */
	size_t n_liveness_changes;
} w;

static struct kind *kind_of(const struct uf_request *request)
{
	return uf_after(request->path, LEASES)	 ? &w.leases
	       : strstr(request->path, "/nodes") ? &w.nodes
						 : &w.hosts;
}

static struct uf_reply admit(const struct uf_request *request)
{
	struct kind *kind = kind_of(request);

	kind->n_requests++;
	kind->last_request_ms = stand_in.now_ms;
	return kind->answer;
}

static void on_write(const struct uf_request *request)
{
	long host = strtol(strrchr(request->path, '/') + 1, NULL, 10);

	kind_of(request)->written_ms[host] = stand_in.now_ms;
}

static void on_change(void *context, const struct uf_kind *kind UF_UNUSED, const void *before,
		      const void *after)
{
	const struct uf_meta *meta = after ?: before;

	if (context == &w.leases)
		uf_liveness_notice(&w.liveness, meta->name);
	if (context == &w.hosts && w.labels_follow)
		uf_queue_add(&w.nodes.queue, meta->name, true);
}

static void on_liveness_change(void *context UF_UNUSED, const char *lease UF_UNUSED)
{
	w.n_liveness_changes++;
}

static void plan(void *context, const char *name, const void *stored, struct uf_write *write)
{
	const struct kind *kind = context;
	const struct uf_meta *meta = stored;
	struct uf_pair label = { "state", kind->wanted[strtol(name, NULL, 10)] };

	if (uf_same(uf_pairs_get(meta->labels, label.key), label.value))
		return;
	uf_write_labels(write, meta, (struct uf_pairs){ .items = &label, .n = 1 });
	write->paced = kind->paced;
	write->pressing = kind->pressing;
}

/* Sleeps for as long as it is told to, so a deadline that is not reported is missed. */
static void run(int64_t duration_ms)
{
	for (int64_t end_ms = stand_in.now_ms + duration_ms; stand_in.now_ms < end_ms;) {
		int64_t now_ms = stand_in.now_ms;

		uf_liveness_run(&w.liveness, now_ms);

		const int64_t wakes_ms[] = {
			uf_cache_run(&w.hosts.cache, now_ms),
			uf_cache_run(&w.nodes.cache, now_ms),
			uf_cache_run(&w.leases.cache, now_ms),
			uf_writer_run(&w.writer, now_ms),
			uf_election_run(&w.election, now_ms),
			uf_heartbeat_run(&w.heartbeat, now_ms),
			w.liveness.due_ms,
		};
		int64_t wake_ms = end_ms;

		for (size_t i = 0; i < UF_COUNT(wakes_ms); i++)
			wake_ms = MIN(wake_ms, wakes_ms[i]);
		uf_client_poll(w.writer.client, -1, wake_ms - now_ms);
	}
}

static void want(struct kind *kind, int first, int count, const char *value, bool urgent)
{
	for (int host = first; host < first + count; host++) {
		char name[16];

		snprintf(name, sizeof(name), "%d", host);
		kind->wanted[host] = value;
		uf_queue_add(&kind->queue, name, urgent);
	}
}

static size_t pending(const struct kind *kind)
{
	return uf_map_count(&kind->queue.jobs);
}

static void open_kind(struct kind *kind, const struct uf_kind *api_kind)
{
	kind->cache = (struct uf_cache){ .listing = { w.writer.client, api_kind, "unifabric" },
					 .on_change = on_change,
					 .context = kind };
	kind->queue = (struct uf_queue){ &w.writer, &kind->cache, plan, .context = kind };
	kind->answer.status = 200;
}

static void close_kind(struct kind *kind)
{
	uf_queue_clear(&kind->queue);
	uf_cache_close(&kind->cache);
}

static struct uf_lease_link lease_link(const char *name, const char *identity)
{
	return (struct uf_lease_link){ w.writer.client, "unifabric", name, .identity = identity };
}

static void start_publisher(const char *identity)
{
	w.election = (struct uf_election){ lease_link(UF_FABRIC_LEASE_PREFIX "ib0", identity),
					   &w.leases.cache, .wanted = true };
}

static void start_hook(const char *identity)
{
	w.heartbeat = (struct uf_heartbeat){ lease_link(UF_HOST_LEASE_PREFIX "gpu", identity),
					     .wanted = true };
}

static void kill_sources(void)
{
	uf_call_cancel(w.election.link.call);
	uf_call_cancel(w.heartbeat.link.call);
	w.election =
		(struct uf_election){ lease_link("none", "nobody"), .leases = &w.leases.cache };
	w.heartbeat = (struct uf_heartbeat){ 0 };
}

static void start_leader(void)
{
	uf_liveness_close(&w.liveness);
	w.liveness = (struct uf_liveness){ &w.leases.cache, .on_change = on_liveness_change };
}

static int set_up(void **state UF_UNUSED)
{
	struct uf_error err;

	w = (struct world){ 0 };
	stand_in_open(on_write);
	stand_in.admit = admit;
	require(!uf_client_open(NULL, &w.writer.client, &err));
	for (int host = 0; host < N_HOSTS; host++) {
		char body[64];

		snprintf(body, sizeof(body), "{\"metadata\": {\"name\": \"%d\"}}", host);
		stand_in_write("POST", "/api/v1/nodes", body);
		stand_in_write("POST", "/apis/unifabric.io/v1beta1/fabricnodes", body);
	}
	open_kind(&w.hosts, &uf_host_kind);
	open_kind(&w.nodes, &uf_node_kind);
	open_kind(&w.leases, &uf_lease_kind);
	kill_sources();
	start_leader();
	run(UF_SECOND);
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	close_kind(&w.hosts);
	close_kind(&w.nodes);
	close_kind(&w.leases);
	uf_liveness_close(&w.liveness);
	uf_client_close(w.writer.client);
	stand_in_close();
	return 0;
}

/* The writer */

static void flap(int times)
{
	for (int i = 0; i < times; i++) {
		want(&w.hosts, 0, 1, i % 2 ? "up" : "down", true);
		run(20);
	}
}

TEST(a_paced_object_is_written_8_times_at_once_and_then_every_3_s)
{
	int64_t began_ms = stand_in.now_ms;

	w.hosts.paced = true;
	flap(100);
	assert_int_equal(w.hosts.n_requests, 8);

	want(&w.hosts, 0, 2, "last", true);
	run(20);
	assert_int_equal(w.hosts.n_requests, 9);
	assert_int_equal(pending(&w.hosts), 1);
	assert_int_equal(uf_queue_backlog(&w.hosts.queue), 0);
	run(UF_MINUTE);
	assert_int_equal(w.hosts.written_ms[0], began_ms + 3000);
	assert_int_equal(pending(&w.hosts), 0);

	w.hosts.n_requests = 0;
	flap(500);
	assert_int_equal(w.hosts.n_requests, 8 + 10 / 3);
}

TEST(a_pressing_write_counts_but_never_waits)
{
	w.hosts.paced = w.hosts.pressing = true;
	flap(100);
	assert_int_equal(w.hosts.n_requests, 100);

	int64_t last_ms = w.hosts.written_ms[0];

	w.hosts.pressing = false;
	want(&w.hosts, 0, 1, "last", true);
	run(UF_MINUTE);
	assert_int_equal(w.hosts.written_ms[0], last_ms + 3000);
}

TEST(a_label_follows_its_status_at_once_and_bulk_30_ms_after_the_last)
{
	int64_t last_ms = 0;

	w.labels_follow = true;
	want(&w.nodes, 80, 20, "bulk", false);
	want(&w.hosts, 0, 80, "down", true);
	for (int host = 0; host < 80; host++)
		w.nodes.wanted[host] = "down";
	run(UF_SECOND);
	for (int host = 0; host < 80; host++) {
		assert_int_equal(w.nodes.written_ms[host],
				 w.hosts.written_ms[host] + ROUND_TRIP_MS);
		last_ms = MAX(last_ms, w.nodes.written_ms[host]);
	}
	assert_int_equal(w.nodes.written_ms[80], last_ms + 30);
	assert_int_equal(pending(&w.nodes), 0);
}

static void check_nodes_that_fail(long status)
{
	w.nodes.answer.status = status;
	want(&w.nodes, 0, 80, "down", true);
	run(UF_MINUTE);

	w.nodes.n_requests = 0;
	for (int second = 0; second < 60; second++) {
		want(&w.hosts, 0, 20, second % 2 ? "up" : "down", false);
		run(UF_SECOND);
		assert_int_equal(pending(&w.hosts), 0);
	}
	assert_in_range(w.nodes.n_requests, 1, 8 * (60 / 5 + 1));

	w.nodes.answer.status = 200;
	run(11 * UF_SECOND);
	assert_int_equal(pending(&w.nodes), 0);
}

TEST(labels_that_are_denied_hold_up_no_other_write)
{
	check_nodes_that_fail(403);
}

TEST(nor_do_those_that_meet_a_broken_webhook)
{
	check_nodes_that_fail(500);
}

TEST(an_urgent_write_that_hangs_holds_bulk_up_for_half_a_second)
{
	int64_t began_ms = stand_in.now_ms;

	w.nodes.answer.status = STAND_IN_HANGS;
	want(&w.nodes, 0, 1, "down", true);
	want(&w.hosts, 0, 1, "bulk", false);
	run(UF_SECOND);
	assert_int_equal(w.hosts.written_ms[0], began_ms + 500);
}

TEST(retries_that_hang_leave_streams_for_the_rest)
{
	w.nodes.answer.status = 500;
	want(&w.nodes, 0, 80, "down", true);
	run(UF_SECOND);
	w.nodes.answer.status = STAND_IN_HANGS;
	run(6 * UF_SECOND);
	want(&w.hosts, 0, N_HOSTS, "bulk", false);
	run(200);
	assert_int_equal(pending(&w.hosts), 0);
}

TEST(every_write_waits_for_retry_after)
{
	int64_t began_ms = stand_in.now_ms;

	w.nodes.answer = (struct uf_reply){ 429, .retry_after_ms = 7000 };
	want(&w.nodes, 0, 1, "down", true);
	run(20);
	want(&w.hosts, 0, 1, "down", true);
	w.nodes.answer.status = 200;
	run(UF_MINUTE);
	assert_int_equal(w.nodes.n_requests, 2);
	assert_int_equal(w.hosts.written_ms[0], began_ms + 7000);
	assert_int_equal(pending(&w.nodes), 0);
}

/* Leases */

/* Refuses one write of a Lease, and returns how much later the next one comes. */
static int64_t time_to_retry(int64_t retry_after_ms)
{
	size_t before = w.leases.n_requests;

	w.leases.answer = (struct uf_reply){ 429, .retry_after_ms = retry_after_ms };
	while (w.leases.n_requests == before)
		run(50);

	int64_t refused_ms = w.leases.last_request_ms;

	w.leases.answer.status = 200;
	while (w.leases.n_requests == before + 1)
		run(50);
	return w.leases.last_request_ms - refused_ms;
}

TEST(an_election_heeds_retry_after_as_far_as_keeping_the_lease_allows)
{
	start_publisher("first");
	assert_int_equal(time_to_retry(20000), 20000);
	assert_int_equal(time_to_retry(3000), 3000);
	run(4 * UF_SECOND); /* Until renewals are on their beat again. */
	assert_int_equal(time_to_retry(20000), 4000);
	assert_true(uf_election_won(&w.election, stand_in.now_ms));
}

static void start_first_hook(void)
{
	/* The store makes no object for an apply. */
	stand_in_write("POST", LEASES,
		       "{\"metadata\": {\"name\": \"" UF_HOST_LEASE_PREFIX "gpu\"}}");
	start_hook("first");
}

TEST(so_does_a_heartbeat)
{
	start_first_hook();
	run(UF_SECOND);
	assert_int_equal(time_to_retry(40000), 40000);

	/* Refused at 2, 3 and 4 minutes, it has a last try at 4:30. */
	w.leases.answer = (struct uf_reply){ 429, .retry_after_ms = UF_MINUTE };
	run(200 * UF_SECOND);
	assert_int_equal(time_to_retry(UF_MINUTE), 30000);
}

static bool fabric_is_stale(void)
{
	return uf_liveness_lapsed(&w.liveness, UF_FABRIC_LEASE_PREFIX, "ib0", false);
}

/* A new process knows a Lease only from when it listed it. */
static void list_leases_anew(void)
{
	close_kind(&w.leases);
	open_kind(&w.leases, &uf_lease_kind);
	run(20);
}

TEST(a_killed_publisher_is_stale_only_if_no_successor_comes)
{
	start_publisher("first");
	run(3900);
	assert_false(fabric_is_stale());
	kill_sources();
	run(10 * UF_SECOND);

	/* The leader's replica is the older, so the successor has one of its own. */
	struct kind own = { 0 };

	open_kind(&own, &uf_lease_kind);
	start_publisher("second");
	w.election.leases = &own.cache;
	for (int tenth = 0; tenth < 160; tenth++) {
		uf_cache_run(&own.cache, stand_in.now_ms);
		run(100);
	}
	assert_true(uf_election_won(&w.election, stand_in.now_ms));
	assert_int_equal(w.n_liveness_changes, 0);

	kill_sources();
	close_kind(&own);
	run(31 * UF_SECOND);
	assert_true(fabric_is_stale());
}

TEST(a_new_leader_gives_a_successor_the_same_time)
{
	start_publisher("first");
	run(UF_SECOND);
	kill_sources();
	run(20 * UF_SECOND);
	list_leases_anew();
	assert_false(fabric_is_stale());

	run(10 * UF_SECOND);
	start_leader();
	assert_true(fabric_is_stale());
}

TEST(a_killed_hook_has_three_minutes_to_return)
{
	start_first_hook();
	run(119 * UF_SECOND);
	assert_false(uf_liveness_lapsed(&w.liveness, UF_HOST_LEASE_PREFIX, "gpu", false));
	kill_sources();
	run(180 * UF_SECOND);
	start_hook("second");
	run(UF_MINUTE);
	assert_int_equal(w.n_liveness_changes, 0);

	kill_sources();
	run(241 * UF_SECOND);
	assert_int_equal(w.n_liveness_changes, 1);
}

#define timing_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		timing_test(a_paced_object_is_written_8_times_at_once_and_then_every_3_s),
		timing_test(a_pressing_write_counts_but_never_waits),
		timing_test(a_label_follows_its_status_at_once_and_bulk_30_ms_after_the_last),
		timing_test(labels_that_are_denied_hold_up_no_other_write),
		timing_test(nor_do_those_that_meet_a_broken_webhook),
		timing_test(an_urgent_write_that_hangs_holds_bulk_up_for_half_a_second),
		timing_test(retries_that_hang_leave_streams_for_the_rest),
		timing_test(every_write_waits_for_retry_after),
		timing_test(an_election_heeds_retry_after_as_far_as_keeping_the_lease_allows),
		timing_test(so_does_a_heartbeat),
		timing_test(a_killed_publisher_is_stale_only_if_no_successor_comes),
		timing_test(a_new_leader_gives_a_successor_the_same_time),
		timing_test(a_killed_hook_has_three_minutes_to_return),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
