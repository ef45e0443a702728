/* A maintenance from its creation to its end, through the plugin's agent, short of memory. */
#include "common/base/log.h"
#include "common/model/labels.h"
#include "k8s-sync/agent.h"
#include "k8s-sync/codec.h"
#include "k8s-sync/lead/census.h"
#include "k8s-sync/orders/desk.h"
#include "tests/unit/infiniband/site.h"
#include "tests/unit/memory/shortage.h"
#include "tests/unit/memory/stand-in.h"

#define NODE "/api/v1/nodes/gpu-2"
#define POD "/api/v1/pods/train"
#define DRAINS "/apis/unifabric.io/v1beta1/fabricmaintenances"
#define DRAIN DRAINS "/m"
#define member cJSON_GetObjectItemCaseSensitive

enum { SHORTAGE_MS = 150, PATIENCE_MS = 60000, STRIDE = 5 };

static struct site *site;
static struct uf_subnet *subnet;
static struct uf_agent *agent;
static struct uf_desk desk;
static size_t writes;
static bool held; /* The label has gone, and must stay away. */

static void ignore(void *context UF_UNUSED, enum uf_log_level level UF_UNUSED,
		   const char *message UF_UNUSED)
{
}

static const cJSON *stored(const char *path, const char *part)
{
	return member(member(stand_in.store.objects, path), part);
}

static const char *status(const char *key)
{
	return uf_or(uf_json_string(stored(DRAIN, "status"), key), "");
}

static bool is_labelled(void)
{
	return member(member(stored(NODE, "metadata"), "labels"), UF_LABEL_GROUP);
}

static void check_write(const struct uf_request *request)
{
	/* A new publisher puts its name in the Fabric. */
	writes += !strstr(request->path, "/leases") && !strstr(request->path, "/fabrics/");
	if (uf_same(status("phase"), "Isolating") || uf_same(status("phase"), "Drained")) {
		assert_null(stored(POD, "spec"));
		assert_false(is_labelled());
	}
	assert_false(held && is_labelled());
}

/* A shortage that lasts ends on the way. */
#define RUN_UNTIL(condition)                                                       \
	for (int64_t end_ms = stand_in.now_ms + PATIENCE_MS; !(condition); turn()) \
	require(stand_in.now_ms < end_ms)

static void turn(void)
{
	static int64_t back_ms = UF_NEVER;
	int64_t timeout_ms = uf_agent_run(agent);

	uf_agent_wait(agent, -1, MIN(timeout_ms, 500));
	back_ms = shortage_struck() ? MIN(back_ms, stand_in.now_ms + SHORTAGE_MS) : UF_NEVER;
	if (stand_in.now_ms >= back_ms) {
		shortage_end();
		back_ms = UF_NEVER;
	}
}

static void run_for(int64_t ms)
{
	int64_t until_ms = stand_in.now_ms + ms;

	RUN_UNTIL(stand_in.now_ms >= until_ms);
}

static void start(void)
{
	static struct uf_agent_setup setup = { UF_SOURCE_PLUGIN, .host_name = "sm",
					       .fabric = "ib0",	 .namespace = "unifabric",
					       .desk = &desk,	 .wake_fd = -1 };
	struct uf_error err;

	setup.config = site->config;
	desk = (struct uf_desk)UF_EMPTY_DESK;
	require(!uf_agent_open(&setup, &agent, &err));
	uf_agent_offer(agent, uf_subnet_clone(subnet), NULL);
}

static void stop(void)
{
	uf_agent_close(agent);
	assert_false(desk.orders.drains_known);
	uf_desk_clear(&desk);
}

static void begin(void)
{
	held = false;
	stand_in_open(check_write);
	stand_in_write("POST", "/api/v1/nodes", "{\"metadata\": {\"name\": \"gpu-2\"}}");
	stand_in_write("POST", "/api/v1/pods",
		       "{\"metadata\": {\"name\": \"train\", \"namespace\": \"ml\"},"
		       " \"spec\": {\"nodeName\": \"gpu-2\"}}");
	start();
	RUN_UNTIL(is_labelled());
	run_for(2000);
	stand_in_write("POST", DRAINS,
		       "{\"metadata\": {\"name\": \"m\"}, \"spec\": {\"host\": \"gpu-2\"}}");
}

static void await_pod(void)
{
	RUN_UNTIL(uf_same(status("message"), "gpu-2 has the pod ml/train"));
	held = true;
}

static void await_order(void)
{
	RUN_UNTIL(desk.orders.drains.n == 1);
	assert_string_equal(desk.orders.drains.items[0].status.request, status("request"));
	assert_int_equal(desk.orders.drains.items[0].status.scope.links.n, 1);
}

static void isolate(void)
{
	RUN_UNTIL(!uf_desk_answer_drain(&desk, status("request"), UF_ISOLATION_DONE, "done\n"));
	RUN_UNTIL(uf_same(status("phase"), "Drained"));
	assert_string_equal(status("message"), "ib0: done");
}

static void await_return(void)
{
	held = false;
	RUN_UNTIL(is_labelled() && desk.orders.drains_known && !desk.orders.drains.n);
}

static void assert_successor_writes_nothing(void)
{
	run_for(5000);
	stop();
	start();
	writes = 0;
	run_for(30000);
	assert_true(uf_agent_progress(agent).leading);
	assert_int_equal(writes, 0);
}

TEST(a_new_leader_carries_on_with_no_write)
{
	begin();
	await_pod();
	assert_successor_writes_nothing();
	stand_in_write("DELETE", POD, "{}");
	await_order();
	assert_successor_writes_nothing();
	isolate();
	assert_successor_writes_nothing();
	assert_int_equal(desk.orders.drains.n, 1);

	/* The stand-in's day began at 22:30. */
	stand_in_write("PATCH", DRAIN, "{\"spec\": {\"until\": \"2023-11-14T22:32:30Z\"}}");
	run_for(3000);
	assert_string_equal(status("phase"), "Drained");
	RUN_UNTIL(uf_same(status("phase"), "Ended"));
	await_return();
	assert_int_equal(cJSON_GetArraySize(member(stored(DRAIN, "status"), "fabrics")), 0);
	stop();
	stand_in_close();
}

static struct uf_reply refuse_labels(const struct uf_request *request)
{
	return (struct uf_reply){ .status = strstr(request->path, NODE) ? 403 : 200 };
}

TEST(a_label_that_cannot_be_taken_holds_it_up_with_a_message)
{
	begin();
	stand_in.admit = refuse_labels;
	stand_in_write("DELETE", POD, "{}");
	RUN_UNTIL(uf_after(status("message"), "gpu-2 still has its group label"));
	stand_in.admit = NULL;
	await_order();
	stop();
	stand_in_close();
}

static void add_pod(const char *name, const char *node)
{
	char json[128];

	snprintf(json, sizeof(json),
		 "{\"metadata\": {\"name\": \"%s\"}, \"spec\": {\"nodeName\": \"%s\"}}", name,
		 node);
	stand_in_write("POST", "/api/v1/pods", json);
}

/* Returns how many requests it took. */
static int take_round(struct uf_pod_census *census)
{
	int requests = 0;

	stand_in.now_ms = MAX(stand_in.now_ms, census->due_ms);
	for (uf_pod_census_run(census, stand_in.now_ms); census->counting; requests++)
		uf_client_poll(census->client, -1, 0);
	return requests;
}

TEST(many_nodes_are_counted_in_one_list)
{
	struct uf_pod_census census = { 0 };
	struct uf_error err;
	char node[8];

	stand_in_open(NULL);
	require(!uf_client_open(NULL, &census.client, &err));
	add_pod("a", "n7");
	add_pod("b", "n7");
	add_pod("c", "elsewhere");
	stand_in_write("POST", "/api/v1/pods", "{\"metadata\": {\"name\": \"unscheduled\"}}");
	for (int round = 0; round < 3; round++) {
		static const enum uf_pods_state idle[] = { UF_PODS_UNSEEN, UF_PODS_NONE_SO_FAR,
							   UF_PODS_NONE };

		for (int i = 0; i < 40; i++) {
			snprintf(node, sizeof(node), "n%d", i);
			assert_int_equal(uf_pod_census_look(&census, node, stand_in.now_ms).state,
					 i == 7 && round ? UF_PODS_SOME : idle[round]);
		}
		uf_pod_census_prune(&census);
		assert_int_equal(take_round(&census), 1);
		assert_null(census.listing.only);
	}
	assert_contains(uf_pod_census_look(&census, "n7", stand_in.now_ms).message, "has 2 pods");
	assert_int_equal(uf_pod_census_look(&census, "n8", stand_in.now_ms + UF_MINUTE).state,
			 UF_PODS_NONE_SO_FAR);
	uf_pod_census_close(&census);
	uf_client_close(census.client);
	stand_in_close();
}

static void live(void *context UF_UNUSED)
{
	begin();
	shortage_begin();
	await_pod();
	shortage_end();
	stand_in_write("DELETE", POD, "{}");
	shortage_begin();
	await_order();
	isolate();
	shortage_end();
	stand_in_write("DELETE", DRAIN, "{}");
	shortage_begin();
	await_return();
	shortage_end();
	stop();
	stand_in_close();
}

TEST(a_shortage_never_takes_a_link_from_a_job)
{
	shortage_try_every(getenv("UNIFABRIC_EVERY_ALLOCATION") ? 1 : STRIDE, live, NULL);
}

TEST(only_pods_that_can_be_jobs_count)
{
	static const struct {
		const char *json;
		bool job;
	} rows[] = {
		{ "{}", true },
		{ "{\"status\": {\"phase\": \"Pending\"}}", true },
		{ "{\"status\": {\"phase\": \"Succeeded\"}}", false },
		{ "{\"status\": {\"phase\": \"Failed\"}}", false },
		{ "{\"metadata\": {\"namespace\": \"kube-system\"}}", false },
		{ "{\"metadata\": {\"namespace\": \"kube\"}}", true },
		{ "{\"metadata\": {\"namespace\": \"system\"}}", true },
		{ "{\"metadata\": {\"annotations\": {\"kubernetes.io/config.mirror\": \"\"}}}",
		  false },
		{ "{\"metadata\": {\"ownerReferences\": [{\"kind\": \"DaemonSet\", \"controller\": "
		  "true}]}}",
		  false },
		{ "{\"metadata\": {\"ownerReferences\": [{\"kind\": \"Job\", \"controller\": "
		  "true}]}}",
		  true },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		cJSON *pod = cJSON_Parse(rows[i].json);

		require(pod);
		assert_int_equal(uf_pod_is_job(pod, "a,kube-system"), rows[i].job);
		cJSON_Delete(pod);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_new_leader_carries_on_with_no_write),
		cmocka_unit_test(a_label_that_cannot_be_taken_holds_it_up_with_a_message),
		cmocka_unit_test(many_nodes_are_counted_in_one_list),
		shortage_test(a_shortage_never_takes_a_link_from_a_job),
		cmocka_unit_test(only_pods_that_can_be_jobs_count),
	};

	uf_log_setup(ignore, NULL, UF_LOG_DEBUG);
	site = site_new(2, 1);
	site_configure(site, "infiniband: {actions: {drain: true}}\nhealth: {restoreDelay: 1s}");
	subnet = site_subnet(site, false);

	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	uf_subnet_free(subnet);
	site_free(site);
	return failed;
}
