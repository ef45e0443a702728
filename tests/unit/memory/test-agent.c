/* The plugin's agent, with its caches, writer, elections, publisher and leader, short of memory.
 *
 * A first run with enough memory shows what each step writes and how it ends. Under a shortage a
 * step may write only those things, and must end the same. */
#include "common/base/log.h"
#include "common/base/map.h"
#include "common/base/text.h"
#include "common/model/labels.h"
#include "k8s-sync/agent.h"
#include "k8s-sync/codec.h"
#include "tests/unit/infiniband/site.h"
#include "tests/unit/memory/shortage.h"
#include "tests/unit/memory/stand-in.h"

#define NODES "/api/v1/nodes"
#define OURS "/apis/unifabric.io/v1beta1"
#define LEASES "/apis/coordination.k8s.io/v1/namespaces/unifabric/leases"
#define member cJSON_GetObjectItemCaseSensitive

enum { SHORTAGE_MS = 150, QUIET_MS = 1200, PATIENCE_MS = 60000 };

/* Under AddressSanitizer each run takes four times as long. */
#ifdef __SANITIZE_ADDRESS__
enum { STRIDE = 7 };
#else
enum { STRIDE = 1 };
#endif

/* What the first run saw of one step. */
struct step {
	const char *name;
	struct uf_map writes;
	cJSON *result;
};

static struct step steps[] = { { .name = "first sync" },
			       { .name = "link down" },
			       { .name = "host withdrawn" },
			       { .name = "stop" },
			       { .name = "restart" } };
static struct step *step;
static struct site *site;
static struct uf_subnet *whole, *broken;
static struct uf_agent *agent;

static void ignore(void *context UF_UNUSED, enum uf_log_level level UF_UNUSED,
		   const char *message UF_UNUSED)
{
}

/* Blanks what differs from run to run, and leaves that it was there. */
static void blank(cJSON *json)
{
	static const char *const keys[] = { "resourceVersion", "uid",	    "publisher",
					    "lastFlapTime",    "downSince", "lastTransitionTime" };
	cJSON *item;

	cJSON_ArrayForEach (item, json) {
		for (size_t i = 0; cJSON_IsString(item) && i < UF_COUNT(keys); i++)
			if (uf_same(item->string, keys[i]))
				*item->valuestring = '\0';
		blank(item);
	}
}

/* In a first sync a host may be late, and its group is then written without it. */
static void leave_out_members(cJSON *status)
{
	const cJSON *total = member(status, "totalNodes");

	if (!total)
		return;
	assert_true(total->valueint > 0);
	assert_int_equal(cJSON_GetArraySize(member(status, "nodes")), total->valueint);
	assert_int_equal(cJSON_GetNumberValue(member(status, "healthyNodes")), total->valueint);
	cJSON_DeleteItemFromObjectCaseSensitive(status, "nodes");
	cJSON_DeleteItemFromObjectCaseSensitive(status, "healthyNodes");
	cJSON_DeleteItemFromObjectCaseSensitive(status, "totalNodes");
}

static void check_write(const struct uf_request *request)
{
	if (uf_after(request->path, LEASES))
		return;

	struct uf_arena arena = { 0 };
	cJSON *body = cJSON_Parse(request->body);

	blank(body);
	if (step == steps)
		leave_out_members(member(body, "status"));

	char *text = cJSON_PrintUnformatted(body);
	const char *write = uf_sprintf(&arena, "%s %s %s", request->method, request->path, text);

	if (!step->result)
		require(!uf_map_put(&step->writes, write, NULL));
	else if (!uf_map_find(&step->writes, write))
		fail_msg("%s: a wrong write: %s", step->name, write);
	cJSON_free(text);
	cJSON_Delete(body);
	uf_arena_free(&arena);
}

/* Every object, and of a Lease only whether it is held. */
static cJSON *snapshot(void)
{
	cJSON *result = cJSON_CreateObject(), *object;

	cJSON_ArrayForEach (object, stand_in.store.objects)
		cJSON_AddItemToObject(result, object->string,
				      uf_after(object->string, LEASES)
					      ? cJSON_CreateBool(!!member(member(object, "spec"),
									  "holderIdentity"))
					      : cJSON_Duplicate(object, true));
	blank(result);
	return result;
}

static bool ends_as_it_should(void)
{
	cJSON *result = snapshot();

	step->result = step->result ?: cJSON_Duplicate(result, true);

	bool same = cJSON_Compare(result, step->result, true);

	cJSON_Delete(result);
	return same;
}

static void fail_with_difference(void)
{
	cJSON *result = snapshot(), *object;

	cJSON_ArrayForEach (object, result)
		if (!cJSON_Compare(object, member(step->result, object->string), true))
			print_error("%s is %s\n", object->string, cJSON_PrintUnformatted(object));
	fail_msg("%s: it does not end as it should", step->name);
}

/* Runs the agent until it has nothing left to do. A shortage that lasts ends on the way. */
static void run(void)
{
	int64_t start_ms = stand_in.now_ms, busy_ms = start_ms, back_ms = UF_NEVER;

	while (stand_in.now_ms < busy_ms + QUIET_MS) {
		int64_t timeout_ms = uf_agent_run(agent);
		bool done = uf_agent_progress(agent).state == UF_SYNC_DONE;

		uf_agent_wait(agent, -1, MIN(timeout_ms, QUIET_MS / 2));
		if (!done || !stand_in.idle)
			busy_ms = stand_in.now_ms;
		if (shortage_struck())
			back_ms = MIN(back_ms, stand_in.now_ms + SHORTAGE_MS);
		if (stand_in.now_ms >= back_ms)
			shortage_end();
		if (stand_in.now_ms > start_ms + PATIENCE_MS)
			fail_msg("%s: the agent does not come to rest", step->name);
	}
	shortage_end();
}

static void settle(void)
{
	int64_t start_ms = stand_in.now_ms;

	for (run(); !ends_as_it_should(); run())
		if (stand_in.now_ms > start_ms + PATIENCE_MS)
			fail_with_difference();
}

static void start(struct uf_subnet *subnet)
{
	static struct uf_agent_setup setup = { UF_SOURCE_PLUGIN, .host_name = "sm", .fabric = "ib0",
					       .namespace = "unifabric" };
	struct uf_error err;

	setup.config = site->config;
	shortage_begin();
	if (uf_agent_open(&setup, &agent, &err) < 0) {
		require(shortage_end());
		assert_contains(err.text, "out of memory");
		require(!uf_agent_open(&setup, &agent, &err));
	}
	uf_agent_offer(agent, subnet, NULL);
	settle();
}

static void assert_labels(const char *node, bool grouped, const char *healthy)
{
	const cJSON *labels =
		member(member(member(stand_in.store.objects, node), "metadata"), "labels");

	assert_int_equal(!!uf_json_string(labels, UF_LABEL_GROUP), grouped);
	assert_string_equal(uf_or(uf_json_string(labels, UF_LABEL_HEALTHY), ""), healthy);
}

static void live(void *context UF_UNUSED)
{
	const struct uf_cut cut = { LEAF_GUID(0), ADAPTER_GUID(2, 0), .port = 2 };

	stand_in_open(check_write);
	stand_in_write("POST", NODES, "{\"metadata\": {\"name\": \"gpu-1\"}}");
	stand_in_write("POST", NODES, "{\"metadata\": {\"name\": \"gpu-2\"}}");
	step = steps;
	start(uf_subnet_clone(whole));
	assert_labels(NODES "/gpu-2", true, "true");

	/* The probe tells of it first, and then the sweep. */
	step++;
	shortage_begin();
	if (uf_agent_cut(agent, &cut) < 0) {
		require(shortage_end());
		uf_agent_offer(agent, uf_subnet_clone(whole), NULL);
		require(!uf_agent_cut(agent, &cut));
	}
	run();
	assert_labels(NODES "/gpu-2", false, "false");
	uf_agent_offer(agent, uf_subnet_clone(broken), NULL);
	shortage_begin();
	settle();
	assert_labels(NODES "/gpu-2", false, "false");

	step++;
	stand_in_write("PATCH", OURS "/fabrics/ib0",
		       "{\"spec\": {\"forget\": {\"request\": \"1\", \"hosts\": [\"gpu-2\"]}}}");
	shortage_begin();
	settle();
	assert_labels(NODES "/gpu-2", false, "");
	assert_null(member(stand_in.store.objects, OURS "/fabricnodes/gpu-2"));

	/* With no memory at all the Leases cannot be given up, and are left to run out. */
	step++;
	shortage_begin();
	uf_agent_close(agent);
	if (!(shortage_end() && shortage_lasts()) && !ends_as_it_should())
		fail_with_difference();

	step++;
	start(uf_subnet_clone(broken));
	assert_labels(NODES "/gpu-1", true, "true");
	uf_agent_close(agent);
	stand_in_close();
}

TEST(the_agent_writes_nothing_wrong_and_catches_up)
{
	uf_log_setup(ignore, NULL, UF_LOG_DEBUG);
	site = site_new(2, 1);
	site_pull_all(site, SPINE);
	whole = site_subnet(site, false);
	site_pull(site, ADAPTER_GUID(2, 0), 1);
	broken = site_subnet(site, false);
	shortage_try_every(getenv("UNIFABRIC_EVERY_ALLOCATION") ? 1 : STRIDE, live, NULL);
	for (size_t i = 0; i < UF_COUNT(steps); i++) {
		uf_map_clear(&steps[i].writes, NULL);
		cJSON_Delete(steps[i].result);
	}
	uf_subnet_free(whole);
	uf_subnet_free(broken);
	site_free(site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		shortage_test(the_agent_writes_nothing_wrong_and_catches_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
