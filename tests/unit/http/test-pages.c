#include "common/metrics/exposition.h"
#include "k8s-sync/http/pages.h"
#include "tests/unit/unit.h"

static char body[4096];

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_stuck_loop_is_unhealthy),
		cmocka_unit_test(one_cluster_is_enough_to_be_ready),
		cmocka_unit_test(a_reload_is_not_taken_for_having_nothing_to_do),
		cmocka_unit_test(each_cluster_has_its_samples),
		cmocka_unit_test(a_label_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
