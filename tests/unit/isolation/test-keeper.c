/* A drain's way from the desk to OpenSM's tables and back, short of memory. Two spines, 0 and 1,
 * join the leaves 2 and 3, which have the hosts 4 and 5. Node N has the LID N + 1. */
#include <unistd.h>

#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "opensm-plugin/engines.h"
#include "opensm-plugin/keeper.h"
#include "tests/unit/memory/manager.h"
#include "tests/unit/memory/shortage.h"
#include "tests/unit/scratch.h"

enum { NODES = 6, SWITCHES = 4, PORTS = 4, LIDS = NODES + 1, FIRST_GUID = 0x500, NONE = 255 };

/* By LID. All goes through spine 0. */
static const uint8_t engine_tables[SWITCHES][LIDS] = {
	{ NONE, 0, 1, 1, 2, 1, 2 },
	{ NONE, 1, 0, 1, 2, 1, 2 },
	{ NONE, 1, 2, 0, 1, 3, 1 },
	{ NONE, 1, 2, 1, 0, 1, 3 },
};

static struct rig {
	osm_node_t *nodes[NODES];
	osm_switch_t switches[SWITCHES];
	uint8_t lfts[SWITCHES][LIDS], new_lfts[SWITCHES][LIDS], *hops[SWITCHES][LIDS];
	struct osm_routing_engine engine;
	struct uf_config *config;
	struct uf_desk desk;
	struct uf_keeper keeper;
	const char *last_event;
	int64_t now_ms;
	bool caching;
} rig;

static char config_path[PATH_MAX], record_path[PATH_MAX];
osm_event_plugin_t osm_event_plugin;

int64_t uf_monotonic_ms(void)
{
	return rig.now_ms;
}

const struct uf_config *uf_sync_config(const struct uf_sync *sync UF_UNUSED)
{
	return rig.config;
}

struct uf_journal *uf_sync_journal(const struct uf_sync *sync UF_UNUSED)
{
	return NULL;
}

void uf_journal_add(struct uf_journal *journal UF_UNUSED, const struct uf_event *event)
{
	rig.last_event = event->kind;
}

static void drop_log(void *context UF_UNUSED, enum uf_log_level level UF_UNUSED,
		     const char *message UF_UNUSED)
{
}

static osm_physp_t *port_of(int node, int number)
{
	return (osm_physp_t *)((char *)rig.nodes[node] + offsetof(osm_node_t, physp_table)) +
	       number;
}

static void add_node(int n)
{
	osm_node_t *node = rig.nodes[n] = calloc(1, sizeof(*node) + PORTS * sizeof(osm_physp_t));

	require(node);
	node->node_info.node_type = n < SWITCHES ? IB_NODE_TYPE_SWITCH : IB_NODE_TYPE_CA;
	node->node_info.node_guid = cl_hton64(FIRST_GUID + n);
	node->physp_tbl_size = PORTS;
	for (int number = 0; number < PORTS; number++)
		*port_of(n, number) = (osm_physp_t){ .p_node = node,
						     .port_num = number,
						     .healthy = TRUE,
						     .port_info.state_info1 = IB_LINK_ACTIVE,
						     .port_guid = node->node_info.node_guid,
						     .port_info.base_lid = cl_hton16(n + 1) };
	cl_qmap_insert(&manager.osm.subn.node_guid_tbl, node->node_info.node_guid, &node->map_item);
	if (n >= SWITCHES)
		return;
	node->sw = &rig.switches[n];
	*node->sw = (osm_switch_t){ .p_node = node,
				    .max_lid_ho = NODES,
				    .num_ports = PORTS,
				    .num_hops = LIDS,
				    .hops = rig.hops[n],
				    .lft = rig.lfts[n],
				    .new_lft = rig.new_lfts[n],
				    .lft_size = LIDS };
}

static int build_tables(void *context)
{
	require(context == &rig);
	memcpy(rig.new_lfts, engine_tables, sizeof(engine_tables));
	return 0;
}

static void configure(bool drain)
{
	struct uf_error err;
	char text[PATH_MAX + 64];

	snprintf(text, sizeof(text), "stateDir: %s\ninfiniband: {actions: {drain: %s}}\n",
		 scratch_path("state"), drain ? "true" : "false");
	snprintf(config_path, sizeof(config_path), "%s", scratch_write("config", text));
	uf_config_free(rig.config);
	require(!uf_config_load(config_path, &rig.config, &err));
}

static void start(void)
{
	static const int cables[][4] = { { 2, 1, 0, 1 }, { 2, 2, 1, 1 }, { 3, 1, 0, 2 },
					 { 3, 2, 1, 2 }, { 2, 3, 4, 1 }, { 3, 3, 5, 1 } };

	manager_open(NULL);
	rig = (struct rig){
		.engine = { OSM_ROUTING_ENGINE_TYPE_MINHOP, "minhop", &rig,
			    .ucast_build_fwd_tables = build_tables },
		.desk = UF_EMPTY_DESK,
		.keeper = { { &manager.osm, .mutex = PTHREAD_MUTEX_INITIALIZER },
			    .desk = &rig.desk },
	};
	manager.osm.subn.sm_port_guid = cl_hton64(FIRST_GUID + 4);
	manager.osm.default_routing_engine = manager.osm.routing_engine_used = &rig.engine;
	for (int n = 0; n < NODES; n++)
		add_node(n);
	for (size_t i = 0; i < UF_COUNT(cables); i++) {
		osm_physp_t *a = port_of(cables[i][0], cables[i][1]);

		a->p_remote_physp = port_of(cables[i][2], cables[i][3]);
		a->p_remote_physp->p_remote_physp = a;
	}
	configure(true);
	snprintf(record_path, sizeof(record_path), "%s",
		 scratch_path("state/opensm/drains-ib0.json"));
}

static void stop(void)
{
	if (rig.engine.destroy)
		rig.engine.destroy(rig.engine.context);
	uf_keeper_clear(&rig.keeper);
	uf_desk_clear(&rig.desk);
	uf_config_free(rig.config);
	for (int n = 0; n < NODES; n++)
		free(rig.nodes[n]);
	for (int i = 0; i < SWITCHES * LIDS; i++)
		free(rig.hops[i / LIDS][i % LIDS]);
	manager_close();
}

static void steer(void *isolator, const char *engine)
{
	uf_isolator_steer(isolator, engine);
}

/* The tables are the engine's, or else moved as a whole. */
static bool is_moved(void)
{
	assert_int_equal(rig.lfts[2][6], rig.lfts[3][5]);
	return rig.lfts[2][6] == 2;
}

static void route(void)
{
	struct uf_isolator *isolator = &rig.keeper.isolator;

	manager.sweeps_requested = 0;
	if (uf_isolator_prepare(isolator))
		uf_engines_hook(&manager.osm, steer, isolator);
	if (!manager.osm.sm.ucast_mgr.cache_valid)
		assert_int_equal(rig.engine.ucast_build_fwd_tables(rig.engine.context), 0);
	manager.osm.sm.ucast_mgr.cache_valid = rig.caching;
	memcpy(rig.lfts, rig.new_lfts, sizeof(rig.lfts));
}

static void sweep(void)
{
	route();
	uf_isolator_settle(&rig.keeper.isolator);
}

static enum uf_isolation_state answer(void)
{
	struct uf_arena arena = { 0 };
	struct uf_isolation isolation = { 0 };

	shortage_spare(true);
	uf_desk_isolation(&rig.desk, &arena, "first", &isolation);
	uf_arena_free(&arena);
	shortage_spare(false);
	return isolation.state;
}

static void run(void)
{
	for (int round = 0; round < 6; round++) {
		if (round == 3)
			shortage_end();
		uf_keeper_tend(&rig.keeper, NULL, true, rig.now_ms += 60000);
		require(answer() != UF_ISOLATION_DONE || is_moved() ||
			!rig.config->infiniband.actions.drain);
		require(answer() <= UF_ISOLATION_DONE);
		if (manager.sweeps_requested)
			sweep();
	}
	assert_int_equal(manager.sweeps_requested, 0);
}

static void post(size_t n_drains, bool known)
{
	static struct uf_piece spine = { "ib0", .at.id = "0x0000000000000500" };
	static struct uf_maintenance drain = {
		.meta.name = "spine",
		.status = { .request = "first", .scope.switches = { &spine, .n = 1 } },
	};

	uf_desk_post(&rig.desk, &(struct uf_arena){ 0 },
		     (struct uf_orders){ known, .drains = { &drain, .n = n_drains } });
}

static void drain_and_undrain(void *context UF_UNUSED)
{
	start();
	rig.caching = true;
	sweep();
	assert_ptr_equal(rig.engine.context, &rig);

	post(1, true);
	shortage_begin();
	run();
	assert_int_equal(answer(), UF_ISOLATION_DONE);
	assert_string_equal(rig.last_event, UF_EVENT_ROUTES_MOVED);
	assert_int_equal(access(record_path, F_OK), 0);
	/* For multicast, leaf 3 is nearest to leaf 2 through spine 1. */
	assert_true(rig.hops[2][4][0] == 2 && rig.hops[2][4][1] > 2 && rig.hops[2][4][2] == 2);

	post(0, false);
	sweep();
	run();
	assert_true(is_moved());
	assert_false(manager.osm.subn.ignore_existing_lfts);

	post(0, true);
	shortage_begin();
	run();
	assert_false(is_moved());
	assert_true(manager.osm.subn.ignore_existing_lfts);
	assert_string_equal(rig.last_event, UF_EVENT_ROUTES_RESTORED);
	assert_int_equal(access(record_path, F_OK), -1);
	stop();
}

TEST(a_drain_is_never_called_done_in_vain_and_catches_up)
{
	shortage_try_each(drain_and_undrain, NULL);
}

static void start_drained(void)
{
	start();
	post(1, true);
	run();
	assert_int_equal(answer(), UF_ISOLATION_DONE);
}

static void leave_record(void)
{
	start_drained();
	stop();
}

static void restart(void *context UF_UNUSED)
{
	start();
	shortage_begin();
	uf_keeper_recall(&rig.keeper, config_path);

	bool struck = shortage_end();

	sweep();
	require(is_moved() || struck);
	stop();
}

TEST(the_first_routing_after_a_restart_follows_the_record)
{
	leave_record();
	shortage_try_leaky(restart, NULL);
}

TEST(turning_drains_off_needs_no_cluster)
{
	leave_record();
	start();
	uf_keeper_recall(&rig.keeper, config_path);
	sweep();
	run();
	assert_true(is_moved());
	assert_null(rig.last_event);
	configure(false);
	run();
	assert_false(is_moved());
	assert_int_equal(access(record_path, F_OK), -1);
	stop();
}

static void tend(bool at_rest)
{
	uf_keeper_tend(&rig.keeper, NULL, at_rest, rig.now_ms += UF_SECOND);
}

TEST(an_old_answer_does_not_return_when_drains_are_turned_on_again)
{
	start_drained();
	configure(false);
	run();
	assert_false(is_moved());
	configure(true);
	tend(true);
	assert_int_equal(answer(), UF_ISOLATION_WORKING);
	run();
	assert_int_equal(answer(), UF_ISOLATION_DONE);
	stop();
}

TEST(a_lifted_drain_is_told_of_before_the_sweep_ends)
{
	start_drained();
	port_of(3, 2)->p_remote_physp = port_of(1, 2)->p_remote_physp = NULL;
	route();
	tend(false);
	assert_false(is_moved());
	assert_int_equal(answer(), UF_ISOLATION_LIFTED);
	assert_string_equal(rig.last_event, UF_EVENT_DRAIN_LIFTED);
	stop();
}

static int count_sweeps(int seconds)
{
	int sweeps = 0;

	while (seconds--) {
		tend(true);
		if (manager.sweeps_requested) {
			sweeps++;
			sweep();
		}
	}
	return sweeps;
}

TEST(a_fault_that_lasts_is_swept_for_less_and_less_often)
{
	start_drained();
	for (int fault = 0; fault < 2; fault++) {
		port_of(3, 2)->port_info.state_info1 = IB_LINK_INIT;
		sweep();
		assert_int_equal(count_sweeps(60), 3);
		assert_in_range(count_sweeps(3600), 12, 15);
		assert_int_equal(answer(), UF_ISOLATION_WORKING);
		assert_true(is_moved());
		port_of(3, 2)->port_info.state_info1 = IB_LINK_ACTIVE;
		assert_int_equal(count_sweeps(900), 1);
		assert_int_equal(answer(), UF_ISOLATION_DONE);
	}
	stop();
}

TEST(a_master_that_returns_does_not_keep_the_routes_of_an_ended_drain)
{
	start_drained();
	manager.osm.subn.sm_state = IB_SMINFO_STATE_STANDBY;
	post(0, true);
	tend(false);
	manager.osm.subn.sm_state = IB_SMINFO_STATE_MASTER;
	sweep();
	assert_true(manager.osm.subn.ignore_existing_lfts);
	stop();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		shortage_test(a_drain_is_never_called_done_in_vain_and_catches_up),
		shortage_test(the_first_routing_after_a_restart_follows_the_record),
		cmocka_unit_test(turning_drains_off_needs_no_cluster),
		cmocka_unit_test(an_old_answer_does_not_return_when_drains_are_turned_on_again),
		cmocka_unit_test(a_lifted_drain_is_told_of_before_the_sweep_ends),
		cmocka_unit_test(a_fault_that_lasts_is_swept_for_less_and_less_often),
		cmocka_unit_test(a_master_that_returns_does_not_keep_the_routes_of_an_ended_drain),
	};

	uf_log_setup(drop_log, NULL, UF_LOG_ERROR);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
