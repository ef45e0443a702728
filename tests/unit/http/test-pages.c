#include <unistd.h>

#include "common/metrics/exposition.h"
#include "k8s-sync/http/pages.h"
#include "k8s-sync/noticeboard.h"
#include "k8s-sync/overview.h"
#include "k8s-sync/publish/telemetry.h"
#include "tests/unit/unit.h"

static char body[16384];

static unsigned int show(unsigned int (*page)(const struct uf_vitals *, FILE *),
			 struct uf_vitals vitals)
{
	FILE *out = fmemopen(body, sizeof(body), "w");

	require(out);

	unsigned int status = page(&vitals, out);

	assert_int_equal(fclose(out), 0);
	return status;
}

static struct uf_vitals with(struct uf_cluster_status *clusters, size_t n)
{
	return (struct uf_vitals){ "hook", .sync.clusters = { clusters, n } };
}

TEST(only_a_stuck_loop_is_unhealthy)
{
	struct uf_cluster_status dead = { "east", .progress.state = UF_SYNC_UNREACHABLE };
	struct uf_vitals vitals = with(&dead, 1);

	vitals.now_ms = UF_STUCK_MS;
	assert_int_equal(show(uf_page_health, vitals), 200);
	vitals.now_ms += UF_SECOND;
	vitals.turned_ms = vitals.now_ms;
	assert_int_equal(show(uf_page_health, vitals), 503);
	assert_string_equal(body, "the thread of cluster east has been stuck for 181 s\n");
	vitals.turned_ms = 0;
	dead.turned_ms = vitals.now_ms;
	assert_int_equal(show(uf_page_health, vitals), 503);
	assert_string_equal(body, "the main loop has been stuck for 181 s\n");
}

TEST(one_cluster_is_enough_to_be_ready)
{
	struct uf_cluster_status clusters[] = {
		{ "a", .progress = { UF_SYNC_WORKING } },
		{ "b", .progress = { UF_SYNC_WORKING, .listed = true } },
		{ "c", .progress = { UF_SYNC_UNREACHABLE,
				     { "gone" },
				     .listed = true,
				     .published = true } },
		{ "d", .progress = { UF_SYNC_WORKING, .pending = 1, .listed = true,
				     .published = true } },
	};

	assert_int_equal(show(uf_page_readiness, with(clusters, 3)), 503);
	assert_int_equal(show(uf_page_readiness, with(clusters, 4)), 200);
	assert_string_equal(body, "cluster a: connecting\ncluster b: not published yet\n"
				  "cluster c: gone\ncluster d: published\n");
}

TEST(a_reload_is_not_taken_for_having_nothing_to_do)
{
	struct uf_vitals vitals = with(NULL, 0);

	assert_int_equal(show(uf_page_readiness, vitals), 503);
	vitals.sync.idle = true;
	assert_int_equal(show(uf_page_readiness, vitals), 200);
}

TEST(each_cluster_has_its_samples)
{
	struct uf_cluster_status clusters[] = {
		{ "a",
		  .progress = { .written = 7, .pending = 3, .listed = true, .leading = true } },
		{ "b", .progress = { UF_SYNC_WORKING, .failed = 5 } },
	};

	assert_int_equal(show(uf_page_metrics, with(clusters, 2)), 200);
	assert_contains(body, "# TYPE unifabric_cluster_reachable gauge\n"
			      "unifabric_cluster_reachable{cluster_name=\"a\"} 1\n"
			      "unifabric_cluster_reachable{cluster_name=\"b\"} 0\n");
	assert_contains(body, "# TYPE unifabric_cluster_writes_total counter\n"
			      "unifabric_cluster_writes_total{cluster_name=\"a\"} 7\n");
	assert_contains(body, "_leading{cluster_name=\"a\"} 1\n");
	assert_contains(body, "_pending_writes{cluster_name=\"a\"} 3\n");
	assert_contains(body, "_request_errors_total{cluster_name=\"b\"} 5\n");
	assert_contains(body, "_delay_seconds_count{cluster_name=\"a\",change=\"other\"} 0\n");
	assert_null(strstr(body, "_delay_seconds_count{cluster_name=\"b\""));
}

TEST(clusters_share_a_family_and_tell_only_what_they_know)
{
	struct uf_overview_fabric fabric = { "ib0", .held = true };
	struct uf_overview blind = { .cluster_name = "c", .has_leader = true };
	struct uf_overview follower = {
		.next = &blind, .cluster_name = "b", .sees_leases = true, .fabrics = { &fabric, 1 }
	};
	struct uf_standings standings = { .known = true, .n_unhealthy = 2 };
	struct uf_overview leader = {
		.next = &follower, .sees_leases = true, .has_leader = true, .standings = &standings
	};
	FILE *out = fmemopen(body, sizeof(body), "w");

	require(out);
	uf_overviews_write_metrics(&leader, out);
	assert_int_equal(fclose(out), 0);
	assert_contains(body, "# TYPE unifabric_cluster_has_leader gauge\n"
			      "unifabric_cluster_has_leader{cluster_name=\"default\"} 1\n"
			      "unifabric_cluster_has_leader{cluster_name=\"b\"} 0\n#");
	assert_contains(body, "_has_publisher{cluster_name=\"b\",fabric=\"ib0\"} 0\n");
	assert_contains(body, "_hosts{cluster_name=\"default\",health=\"unhealthy\"} 2\n#");
	assert_null(strstr(body, "unifabric_alarms"));
}

TEST(the_url_is_one_that_would_be_answered)
{
	static const struct {
		struct uf_endpoint_config where;
		const char *url;
	} cases[] = {
		{ { .port = 5025 }, "http://127.0.0.1:5025" },
		{ { .port = 5025, .address = "::" }, "http://127.0.0.1:5025" },
		{ { .port = 5025, .address = "::1" }, "http://[::1]:5025" },
		{ { .port = 5026, .address = "0.0.0.0", .secret_name = "s" }, "https://sm:5026" },
		{ { .port = 1, .address = "192.0.2.1", .secret_name = "s" },
		  "https://192.0.2.1:1" },
		{ { .port = 1, .url = "https://sm.example/x/" }, "https://sm.example/x" },
		{ { .url = "https://sm.example" }, "none" },
	};
	struct uf_arena arena = { 0 };

	for (size_t i = 0; i < UF_COUNT(cases); i++)
		assert_string_equal(uf_endpoint_url(&arena, &cases[i].where, "sm") ?: "none",
				    cases[i].url);
	uf_arena_free(&arena);
}

TEST(a_label_stays_text)
{
	const struct uf_metric metric = { "m", "" };
	const struct uf_metric_label labels[] = {
		{ "none", NULL }, { "blank", " " }, { "a", "x\"} 1\nm\\\xff" }, { "b", "é" }
	};
	FILE *out = fmemopen(body, sizeof(body), "w");

	require(out);
	uf_metric_sample(out, &metric, labels, UF_COUNT(labels), UINT64_MAX);
	uf_metric_sample(out, &metric, labels, 2, 0);
	assert_int_equal(fclose(out), 0);
	assert_string_equal(body, "m{a=\"x\\\"} 1 m\\\\?\",b=\"é\"} 18446744073709551615\nm 0\n");
}

static ssize_t ask_for_nics(void *board, const char *bytes UF_UNUSED, size_t size)
{
	struct uf_arena arena = { 0 };

	assert_int_equal(uf_noticeboard_own_facts(board, &arena).compute.n, 1);
	uf_arena_free(&arena);
	return (ssize_t)size;
}

/* They are asked for in the middle of the scrape, so waiting would never end. */
TEST(the_hook_does_not_wait_for_a_scrape)
{
	struct uf_noticeboard board = UF_EMPTY_NOTICEBOARD;
	struct uf_overview overview = { .sees_leases = true };
	FILE *out = fopencookie(&board, "w", (cookie_io_functions_t){ .write = ask_for_nics });

	require(out && !setvbuf(out, NULL, _IONBF, 0));
	require(UF_PUSH(&overview.arena, &overview.own.compute));
	assert_true(uf_noticeboard_post_overview(&board, &overview));
	alarm(60);
	uf_noticeboard_write_metrics(&board, out);
	alarm(0);
	fclose(out);
	uf_noticeboard_clear(&board);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_stuck_loop_is_unhealthy),
		cmocka_unit_test(one_cluster_is_enough_to_be_ready),
		cmocka_unit_test(a_reload_is_not_taken_for_having_nothing_to_do),
		cmocka_unit_test(each_cluster_has_its_samples),
		cmocka_unit_test(clusters_share_a_family_and_tell_only_what_they_know),
		cmocka_unit_test(the_url_is_one_that_would_be_answered),
		cmocka_unit_test(a_label_stays_text),
		cmocka_unit_test(the_hook_does_not_wait_for_a_scrape),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
