/* All that lies between OpenSM and the agent, short of memory: the plugin's entry points, the copy
 * of the tables, the prober, and the threads of the supervisor and the sync.
 *
 * This file takes the place of the agent, and notes what it would publish. */
#include <bsd/string.h>
#include <glob.h>
#include <poll.h>

#include "common/base/text.h"
#include "k8s-sync/agent.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/subnet/shelf.h"
#include "opensm-plugin/lookups.h"
#include "opensm-plugin/tables.h"
#include "tests/unit/memory/manager.h"
#include "tests/unit/memory/shortage.h"
#include "tests/unit/memory/turns.h"
#include "tests/unit/scratch.h"

enum { SHORTAGE_TURNS = 15, PATIENCE_TURNS = 100 };

struct uf_agent {
	const char *fabric;
	struct uf_subnet *subnet;
	bool offered;
};

/* The name of the fabric, and the description of each adapter that has a link. */
static char published[128];
/* What the agent says. */
static struct uf_guid_index unresolved;
static int64_t displaced_ms;

int uf_agent_open(const struct uf_agent_setup *setup, struct uf_agent **agent, struct uf_error *err)
{
	*agent = calloc(1, sizeof(**agent));
	if (!*agent)
		return uf_no_memory(err);
	(*agent)->fabric = setup->fabric;
	return 0;
}

void uf_agent_close(struct uf_agent *agent)
{
	if (agent)
		uf_subnet_free(agent->subnet);
	free(agent);
}

void uf_agent_offer(struct uf_agent *agent, struct uf_subnet *subnet,
		    struct uf_report *report UF_UNUSED)
{
	agent->offered |= subnet != NULL;
	uf_subnet_free(agent->subnet);
	agent->subnet = subnet;
}

int uf_agent_cut(struct uf_agent *agent, const struct uf_cut *cut)
{
	struct uf_cut copy = *cut;
	struct uf_subnet *rest =
		uf_cuts_subtract(agent->subnet, (struct uf_cuts){ .items = &copy, .n = 1 });

	if (!rest)
		return -ENOMEM;
	uf_agent_offer(agent, rest, NULL);
	return 0;
}

int64_t uf_agent_run(struct uf_agent *agent)
{
	const struct uf_subnet *subnet = agent->subnet;

	if (agent->offered)
		snprintf(published, sizeof(published), "%s:", agent->fabric);
	for (size_t i = 0; subnet && i < subnet->n_ports; i++) {
		const struct uf_ib_node *node = &subnet->nodes[subnet->ports[i].node];

		if (node->kind == UF_IB_ADAPTER && subnet->ports[i].peer != UF_NO_PEER) {
			strlcat(published, " ", sizeof(published));
			strlcat(published, node->description, sizeof(published));
		}
	}
	return INT_MAX; /* A retry must not depend on the agent's timers. */
}

void uf_agent_wait(struct uf_agent *agent UF_UNUSED, int wake_fd, int64_t timeout_ms)
{
	poll(&(struct pollfd){ .fd = wake_fd, .events = POLLIN }, 1, (int)timeout_ms);
}

struct uf_sync_progress uf_agent_progress(const struct uf_agent *agent UF_UNUSED)
{
	return (struct uf_sync_progress){ .state = UF_SYNC_DONE, .displaced_ms = displaced_ms };
}

struct uf_guid_index uf_agent_unresolved(const struct uf_agent *agent UF_UNUSED)
{
	return unresolved;
}

/* Returns whether 'expected' gets published. Nothing else may be, on the way or afterwards. */
static bool arrives(const char *expected)
{
	char before[sizeof(published)];
	int short_turns = 0;

	strlcpy(before, published, sizeof(before));
	for (int turn = 0; turn < PATIENCE_TURNS; turn++) {
		turns_take();
		manager_probe();
		if (!uf_same(published, before)) {
			assert_string_equal(published, expected);
			strlcpy(before, published, sizeof(before));
		}
		if (shortage_struck() && ++short_turns == SHORTAGE_TURNS)
			shortage_end();
	}
	shortage_end();
	return uf_same(published, expected);
}

static void expect(const char *expected)
{
	if (!arrives(expected))
		fail_msg("'%s' is published, not '%s'. The log: %s", published, expected,
			 manager.error);
}

static void sweep(const char *expected)
{
	manager_begin_sweep();
	manager_end_sweep();
	expect(expected);
}

static size_t count_descriptors(void)
{
	glob_t found;

	require(!glob("/proc/self/fd/*", 0, NULL, &found));

	size_t n = found.gl_pathc;

	globfree(&found);
	return n;
}

static void load(void)
{
	manager.plugin = osm_event_plugin.create(&manager.osm);
	if (manager.plugin)
		return;
	require(shortage_end());
	assert_contains(manager.error, "unifabric: error: ");
	manager.plugin = osm_event_plugin.create(&manager.osm);
	require(manager.plugin);
}

static void open_manager(void)
{
	static char options[PATH_MAX];

	snprintf(options, sizeof(options), "--unifabric-config=%s",
		 scratch_write("config",
			       "nodeName: sm\ninfiniband: {fabric: a, metrics: {port: 0}}\n"));
	manager_open(options);
	*published = '\0';
}

static void live(void *context UF_UNUSED)
{
	size_t descriptors = count_descriptors();

	open_manager();
	shortage_begin();
	load();
	sweep("a: gpu-1 gpu-2");

	shortage_begin();
	manager_describe(0, "gpu-9");
	expect("a: gpu-9 gpu-2");

	scratch_write("config", "nodeName: sm\ninfiniband: {fabric: other, metrics: {port: 0}}\n");
	shortage_begin();
	expect("other: gpu-9 gpu-2");

	/* What the probe has seen may be left to the sweep. */
	shortage_begin();
	manager_pull(1);
	if (arrives("other: gpu-9")) {
		/* A new agent is given the subnet and the cut again. */
		scratch_write("config",
			      "nodeName: sm-1\ninfiniband: {fabric: other, metrics: {port: 0}}\n");
		shortage_begin();
		expect("other: gpu-9");
	} else {
		require(shortage_struck());
	}
	shortage_begin();
	sweep("other: gpu-9");

	manager.down[1] = false;
	shortage_begin();
	sweep("other: gpu-9 gpu-2");

	shortage_begin();
	manager_stand_by();
	expect("other:");

	shortage_begin();
	osm_event_plugin.delete(manager.plugin);
	shortage_end();
	manager_close();
	assert_int_equal(turns_threads(), 0);
	assert_int_equal(count_descriptors(), descriptors);
}

TEST(the_plugin_hands_on_nothing_wrong_and_catches_up)
{
	shortage_try_each(live, NULL);
}

TEST(rereads_wait_until_opensm_is_idle_and_spare_adapters_that_have_a_host)
{
	static struct uf_guid_entry second = { .guid = 0x300 };

	open_manager();
	load();
	manager_describe(0, "localhost");
	manager_describe(1, "localhost");
	unresolved = (struct uf_guid_index){ .items = &second, .n = 1 };
	manager.osm.stats.qp0_mads_outstanding = 1;
	sweep("a: localhost localhost");
	assert_int_equal(manager.asked[1], 0);

	manager.osm.stats.qp0_mads_outstanding = 0;
	manager_begin_sweep();
	expect("a: localhost localhost");
	assert_int_equal(manager.asked[1], 0);

	manager_end_sweep();
	expect("a: localhost localhost");
	assert_true(manager.asked[1] > 0);
	assert_int_equal(manager.asked[0], 0);
	osm_event_plugin.delete(manager.plugin);
	manager_close();
	unresolved.n = 0;
}

TEST(a_rival_costs_one_sweep_and_only_if_none_is_under_way)
{
	open_manager();
	load();
	sweep("a: gpu-1 gpu-2");
	displaced_ms = uf_monotonic_ms();
	manager_describe(0, "gpu-8"); /* This makes the agent run. */
	expect("a: gpu-8 gpu-2");
	assert_int_equal(manager.sweeps_requested, 1);
	sweep("a: gpu-8 gpu-2");

	displaced_ms = uf_monotonic_ms();
	manager_begin_sweep();
	manager_describe(0, "gpu-9");
	expect("a: gpu-9 gpu-2");
	manager_end_sweep();
	expect("a: gpu-9 gpu-2");
	assert_int_equal(manager.sweeps_requested, 1);
	osm_event_plugin.delete(manager.plugin);
	manager_close();
}

/* Returns the status, and the body in 'text'. */
static unsigned int look_up(struct uf_office *office, const char *route, char text[1024])
{
	static struct uf_pair ends[] = { { "from", "0x201" }, { "to", "0x100" } };
	struct uf_http_request request = { .query = { ends, UF_COUNT(ends), 0 } };
	struct uf_http_reply reply = { .body = fmemopen(text, 1024, "w") };
	unsigned int status;

	require(reply.body && !setvbuf(reply.body, NULL, _IONBF, 0));
	shortage_begin();
	while ((status = uf_office_serve(office, route, &request, &reply)) == UF_HTTP_LATER)
		turns_take();
	shortage_end();
	fclose(reply.body);
	return status;
}

static void ask_everything(void *context UF_UNUSED)
{
	static const char *const expected[][2] = {
		{ "manager", "\"options\":{\"lmc\":\"0\"}}]}" },
		{ "inventory", "\"description\":\"gpu-2\"" },
		{ "routes", "\"missingTables\":1," },
		{ "path", "\"outcome\":\"deadPort\"" },
	};
	struct uf_lookups lookups = { &manager.osm, .mutex = PTHREAD_MUTEX_INITIALIZER };
	struct uf_office *office;
	char text[1024];

	open_manager();
	manager_plug_in();
	uf_lookups_note_sweep(&lookups, &(struct uf_ib_manager){ 0 });

	struct uf_subnet *subnet = uf_tables_copy(&manager.osm, &(struct uf_sweep){ 0 });

	lookups.shelf = uf_shelf_new();
	require(subnet && lookups.shelf);
	uf_shelf_offer(lookups.shelf, subnet);
	uf_subnet_free(subnet);
	require(!uf_office_open(uf_lookup_routes, &lookups, &office, &(struct uf_error){ 0 }));
	for (size_t i = 0; i < UF_COUNT(expected); i++) {
		if (look_up(office, expected[i][0], text) == UF_HTTP_OK)
			assert_contains(text, expected[i][1]);
		else
			require(shortage_struck() && strstr(text, "{\"error\":"));
		manager_plug_in();
	}
	uf_office_close(office);
	uf_shelf_free(lookups.shelf);
	uf_lookups_clear(&lookups);
	manager_close();
}

TEST(lookups_answer_in_full_or_fail_and_let_go_of_the_lock)
{
	shortage_try_each(ask_everything, NULL);
}

TEST(lookups_give_up_on_a_sweep_that_does_not_end)
{
	struct uf_lookups lookups = { &manager.osm, .mutex = PTHREAD_MUTEX_INITIALIZER };
	struct uf_office *office;
	char text[1024];

	open_manager();
	require(!uf_office_open(uf_lookup_routes, &lookups, &office, &(struct uf_error){ 0 }));
	assert_int_equal(look_up(office, "routes", text), UF_HTTP_UNAVAILABLE);
	assert_contains(text, "has not finished its sweep");
	uf_office_close(office);
	manager_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		shortage_test(the_plugin_hands_on_nothing_wrong_and_catches_up),
		cmocka_unit_test(
			rereads_wait_until_opensm_is_idle_and_spare_adapters_that_have_a_host),
		shortage_test(lookups_answer_in_full_or_fail_and_let_go_of_the_lock),
		cmocka_unit_test(lookups_give_up_on_a_sweep_that_does_not_end),
		cmocka_unit_test(a_rival_costs_one_sweep_and_only_if_none_is_under_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
