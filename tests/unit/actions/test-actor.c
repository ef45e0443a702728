/* The plugin's actor between a desk and a stand-in for its child. */
#include "tests/unit/memory/shortage.h"

#include <stdio.h>

#include "common/actions/renames.h"
#include "common/actions/status.h"
#include "common/base/text.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/events/journal.h"
#include "k8s-sync/subnet/plotter.h"
#include "opensm-plugin/actor.h"
#include "tests/unit/infiniband/site.h"

#define SPINE_ID "0x0000000000000100"
#define LEAF_ID "0x0000000000000200"
#define ADAPTER_ID "0x0000000000010100"

static struct world {
	struct uf_arena arena;
	struct uf_desk desk;
	struct uf_actor actor;
	struct uf_config config;
	struct site *site;
	struct uf_subnet *subnet;
	struct uf_action actions[2];
	struct uf_maintenance drain;
	struct uf_piece piece;
	struct uf_isolation isolation;
	bool standby, away, slow; /* With the last, no answer is stored. */
	int64_t now_ms;

	struct uf_order order;
	const char *reply; /* The reason with which the child is about to end. */
	bool replied;
	char trace[256]; /* Orders, dismissals and events. */
} world;

static void trace(const char *word)
{
	size_t length = strlen(world.trace);

	snprintf(world.trace + length, sizeof(world.trace) - length, "%s%s", length ? " " : "",
		 word);
}

int uf_runner_start(struct uf_runner *runner, uint64_t port_guid UF_UNUSED,
		    const struct uf_order *orders, size_t n, struct uf_error *err UF_UNUSED)
{
	static const char *const words[] = { "", "name", "check", "burn", "reset" };

	assert_false(uf_runner_is_busy(runner));
	assert_int_equal(n, 1);
	runner->child.pid = -1;
	world.order = *orders;
	trace(words[orders->kind]);
	return 0;
}

int uf_runner_take(struct uf_runner *runner, struct uf_receipt *receipt,
		   struct uf_error *err UF_UNUSED)
{
	if (!world.reply)
		return -EAGAIN;
	world.replied = !world.replied;
	if (!world.replied) {
		world.reply = NULL;
		return runner->child.pid = 0;
	}

	bool failed = uf_same(world.reply, "Unreachable") || uf_same(world.reply, "Interrupted");

	*receipt = (struct uf_receipt){ sizeof(*receipt), world.order.guid,
					failed ? UF_ACTION_FAILED : UF_ACTION_SUCCEEDED, !failed,
					.image_version = "27.2" };
	snprintf(receipt->reason, sizeof(receipt->reason), "%s", world.reply);
	return 1;
}

void uf_runner_dismiss(const struct uf_runner *runner UF_UNUSED)
{
	trace("dismiss");
}

void uf_runner_abandon(struct uf_runner *runner)
{
	runner->child.pid = 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
typeof(uf_journal_add) __wrap_uf_journal_add;
typeof(uf_plotter_name) __wrap_uf_plotter_name;

void __wrap_uf_journal_add(struct uf_journal *journal UF_UNUSED, const struct uf_event *event)
{
	trace(event->kind);
}

struct uf_end __wrap_uf_plotter_name(struct uf_plotter *plotter UF_UNUSED, uint16_t lid UF_UNUSED,
				     struct uf_arena *arena)
{
	return (struct uf_end){ .device = uf_strdup(arena, "spine") };
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void sweep(void)
{
	uf_subnet_free(world.subnet);
	world.subnet = site_subnet(world.site, false);
	world.subnet->began_ms = ++world.now_ms;
	for (size_t i = 0; i < world.subnet->n_nodes; i++) {
		world.subnet->nodes[i].by_nvidia = true;
		world.subnet->nodes[i].lid = i + 1;
	}
	for (size_t i = 0; i < world.subnet->n_ports; i++)
		world.subnet->ports[i].lid = 100 + i;
}

static void open_world(void)
{
	world = (struct world){
		.desk = UF_EMPTY_DESK,
		.config.infiniband = { .fabric = "ib0",
				       .actions = { true, true, true, "/images" } },
		.site = site_new(2, 1),
		.actions[0] = { { "a", "uid-a", .created_ms = 1 },
				.spec = { UF_FIRMWARE_UPGRADE, "ib0", SPINE_ID, .image = "a.bin",
					  .maintenance = "m" } },
		.drain = { .meta.name = "m",
			   .status = { UF_MAINTENANCE_DRAINED, UF_DRAINED_ISOLATED, .request = "r",
				       .scope.switches = { &world.piece, .n = 1 } },
			   .answers.fabrics = { &world.isolation, .n = 1 } },
		.isolation = { "ib0", "r", .state = UF_ISOLATION_DONE },
		.piece = { "ib0", .at.id = SPINE_ID },
	};
	sweep();
}

static void close_world(void)
{
	world.actor.namer.runner.child.pid = 0;
	uf_actor_stop(&world.actor);
	uf_desk_clear(&world.desk);
	uf_subnet_free(world.subnet);
	site_free(world.site);
	uf_arena_free(&world.arena);
}

/* Does what the agent would. */
static void exchange(void)
{
	struct uf_orders orders = { !world.away, !world.away, .publishing = !world.standby };
	struct uf_arena arena = { 0 };
	struct uf_action_status answer;

	for (struct uf_action *action = world.actions; action < world.actions + 2; action++) {
		if (!action->meta.uid || world.away)
			continue;
		if (!world.standby && !world.slow &&
		    uf_desk_outcome(&world.desk, &world.arena, action->meta.uid, &answer) &&
		    uf_action_takes(action, &answer))
			action->status = answer;
		UF_APPEND(&arena, &orders.actions, *action);
	}
	if (!world.away)
		UF_APPEND(&arena, &orders.drains, world.drain);
	uf_desk_post(&world.desk, &arena, orders);
}

/* Has the child end with 'reply', if that is not NULL, and returns all that follows. */
static const char *settle(const char *reply)
{
	world.trace[0] = '\0';
	world.reply = reply;
	for (int i = 0; i < 8; i++) {
		shortage_spare(true);
		exchange();
		shortage_spare(false);
		uf_actor_run(&world.actor,
			     (struct uf_scene){ &world.desk, .config = &world.config,
						.host_name = "sm", .subnet = world.subnet,
						.now_ms = world.now_ms += 30 });
	}
	return world.trace;
}

static void assert_status(size_t index, enum uf_action_phase phase, const char *reason)
{
	assert_string_equal(uf_or(world.actions[index].status.reason, ""), reason);
	assert_int_equal(world.actions[index].status.phase, phase);
}

TEST(nothing_is_burned_until_the_claim_is_stored)
{
	world.slow = true;
	assert_string_equal(settle(NULL), "");
	world.slow = false;
	assert_string_equal(settle(NULL), "burn");
	assert_string_equal(world.order.image, "/images/a.bin");
	assert_string_equal(settle("Burned"), "FirmwareBurned reset");
	assert_string_equal(world.order.version, "27.2");
	assert_string_equal(settle("Upgraded"), "SwitchReset");
	assert_status(0, UF_ACTION_SUCCEEDED, "Upgraded");
}

TEST(a_claim_that_another_won_is_never_run)
{
	world.slow = true;
	settle(NULL);
	world.actions[0].status =
		(struct uf_action_status){ UF_ACTION_RUNNING, .executor = "other" };
	world.slow = false;
	assert_string_equal(settle(NULL), "ActionFailed");
	assert_status(0, UF_ACTION_FAILED, "Interrupted");
}

TEST(a_restart_runs_nothing_again)
{
	assert_string_equal(settle(NULL), "burn");
	uf_actor_stop(&world.actor);
	uf_desk_retract(&world.desk);
	assert_string_equal(settle(NULL), "ActionFailed");
	assert_status(0, UF_ACTION_FAILED, "Interrupted");
}

TEST(a_successors_word_stops_the_burn_and_stands)
{
	settle(NULL);
	world.standby = true;
	world.actions[0].status = uf_action_interrupted(world.actions[0].status);
	assert_string_equal(settle(NULL), "dismiss");
	world.standby = false;
	assert_string_equal(settle("Burned"), "FirmwareBurned");
	assert_status(0, UF_ACTION_FAILED, "Interrupted");
}

TEST(a_burn_outlasts_an_outage_and_its_reset_waits)
{
	settle(NULL);
	world.away = true;
	assert_string_equal(settle("Burned"), "FirmwareBurned");
	world.away = false;
	assert_string_equal(settle(NULL), "reset");
}

TEST(no_reset_follows_once_the_drain_has_ended)
{
	settle(NULL);
	world.drain.meta.name = "another";
	assert_string_equal(settle("Burned"), "FirmwareBurned ActionFailed");
	assert_status(0, UF_ACTION_FAILED, "NotDrained");
}

TEST(a_drain_that_is_lifted_during_the_queries_stops_the_reset)
{
	settle(NULL);
	assert_string_equal(settle("Burned"), "FirmwareBurned reset");
	uf_desk_answer_drain(&world.desk, "r", UF_ISOLATION_LIFTED, NULL);
	assert_string_equal(settle(NULL), "dismiss");
	assert_string_equal(settle("Interrupted"), "ActionFailed");
	assert_status(0, UF_ACTION_FAILED, "NotDrained");
	assert_contains(world.actions[0].status.message, "in flash, but was not loaded");
}

TEST(actions_take_turns_by_age)
{
	world.actions[1] = world.actions[0];
	world.actions[1].meta = (struct uf_meta){ "b", .uid = "uid-b" };
	world.actions[1].spec.type = UF_FIRMWARE_RESET;
	assert_string_equal(settle(NULL), "reset");
	assert_status(0, UF_ACTION_PENDING, "Waiting");
	assert_string_equal(settle("Reset"), "SwitchReset burn");
}

static void assert_refused(const char *reason, const char *words)
{
	assert_string_equal(settle(NULL), "ActionFailed");
	assert_status(0, UF_ACTION_FAILED, reason);
	assert_contains(world.actions[0].status.message, words);
	close_world();
	open_world();
}

TEST(the_plugin_enforces_every_rule_itself)
{
	world.config.infiniband.actions.firmware = false;
	assert_refused("Disabled", "actions.firmware is off");
	world.config.infiniband.actions.firmware_dir = NULL;
	assert_refused("Disabled", "firmwareDir");
	world.actions[0].spec.image = "../a.bin";
	assert_refused("BadImage", "not the name of an image");
	world.actions[0].spec.maintenance = NULL;
	assert_refused("NotDrained", "names no FabricMaintenance");
	world.actions[0].spec.device = LEAF_ID;
	assert_refused("NotDrained", "does not cover it");
	world.actions[0].spec.device = "0x00000000000000ff";
	assert_refused("Unreachable", "not up");
	world.drain.status.phase = UF_MAINTENANCE_ISOLATING;
	assert_refused("NotDrained", "is Isolating");
	world.drain.status.reason = UF_DRAINED_UNMOVED;
	assert_refused("NotDrained", "moved no traffic");
	world.drain.status.forced = true;
	assert_refused("NotDrained", "forced");
	world.config.infiniband.actions.drain = false;
	assert_refused("Disabled", "actions.drain is off");
	world.isolation.state = UF_ISOLATION_LIFTED;
	assert_refused("NotDrained", "routes may cross");
	uf_desk_answer_drain(&world.desk, "r", UF_ISOLATION_WORKING, NULL);
	assert_refused("NotDrained", "routes may cross");
	world.drain.spec.until_ms = uf_wall_ms() + UF_MINUTE;
	assert_refused("NotDrained", "ends in less than");
	world.drain.spec.until_ms = 1;
	assert_refused("NotDrained", "has ended");
	world.actions[0].spec = (struct uf_action_spec){ UF_FIRMWARE_RESET, .device = ADAPTER_ID };
	assert_refused("Unsupported", "mstfwreset");
	for (size_t i = 0; i < world.subnet->n_nodes; i++)
		world.subnet->nodes[i].by_nvidia = false;
	assert_refused("Unsupported", "NVIDIA");
}

static void drain_adapter(const char *port)
{
	world.actions[0].spec.device = ADAPTER_ID;
	world.piece.at = (struct uf_end){ .id = LEAF_ID, .port = port };
	world.drain.status.scope = (struct uf_scope){ .links = { &world.piece, .n = 1 } };
}

TEST(an_adapter_needs_its_own_cable_drained_and_is_not_reset)
{
	drain_adapter("2");
	assert_refused("NotDrained", "does not cover it");
	drain_adapter("1");
	assert_string_equal(settle(NULL), "burn");
	assert_string_equal(settle("Burned"), "FirmwareBurned");
	assert_status(0, UF_ACTION_SUCCEEDED, "Burned");
}

static void rename_leaf(size_t index, const char *name)
{
	world.actions[index] =
		(struct uf_action){ { name, name, .created_ms = (int64_t)index },
				    .spec = { UF_RENAME, "ib0", LEAF_ID, .name = name } };
}

TEST(a_name_is_looked_at_after_each_sweep_and_not_between)
{
	uint64_t guid;

	rename_leaf(0, "old");
	rename_leaf(1, "new");
	assert_string_equal(settle(NULL), "name");
	assert_string_equal(world.order.name, "new");
	assert_string_equal(settle("Written"), "SwitchRenamed");
	assert_status(0, UF_ACTION_FAILED, "Superseded");
	assert_status(1, UF_ACTION_SUCCEEDED, "Written");
	assert_int_equal(uf_namer_take_rereads(&world.actor.namer, &guid, 1), 1);
	uf_namer_return_rereads(&world.actor.namer, &guid, 1);
	assert_int_equal(uf_namer_take_rereads(&world.actor.namer, &guid, 1), 1);
	assert_int_equal(uf_namer_take_rereads(&world.actor.namer, &guid, 1), 0);
	world.now_ms += UF_HOUR;
	assert_string_equal(settle(NULL), "");
	sweep();
	assert_string_equal(settle(NULL), "name");
	assert_string_equal(settle("Unreachable"), "name");
	settle("Written");
	world.standby = true;
	sweep();
	assert_string_equal(settle(NULL), "");
}

TEST(a_given_name_wins_and_outlasts_not_knowing)
{
	struct uf_map renames = { 0 };
	struct uf_view *named, *kept, *cleared;
	struct uf_error err;

	site_map(world.site, UF_NODE_NAME_MAP, LEAF_ID " \"mapped\"\n");
	rename_leaf(0, "given");
	assert_int_equal(uf_renames_add(&renames, world.actions), 0);

	struct uf_view_input input = site_input(world.site, world.subnet);

	input.renames = &renames;
	require(!uf_view_build(&input, &named, &err));
	input.renames = NULL;
	input.previous = named;
	require(!uf_view_build(&input, &kept, &err));
	assert_same_view(named, kept);
	assert_string_equal(kept->hosts.items->facts.compute.items->neighbor.hostname, "given");
	uf_map_clear(&renames, NULL);
	input.renames = &renames;
	require(!uf_view_build(&input, &cleared, &err));
	assert_string_equal(cleared->hosts.items->facts.compute.items->neighbor.hostname, "mapped");
	uf_view_free(named);
	uf_view_free(kept);
	uf_view_free(cleared);
}

/* Returns how many orders of that kind were given. */
static int finish(const char *order, size_t index)
{
	int given = 0;

	for (int i = 0; i < 4; i++) {
		bool busy = uf_runner_is_busy(index ? &world.actor.namer.runner
						    : &world.actor.burner.runner);

		given += strstr(settle(!busy ? NULL : index ? "Written" : "Reset"), order) != NULL;
	}
	return given;
}

static void attempt(void *context)
{
	size_t index = *(size_t *)context;

	open_world();
	world.actions[0].spec.type = UF_FIRMWARE_RESET;
	if (index) {
		world.actions[0] = (struct uf_action){ 0 };
		rename_leaf(1, "new");
	}
	shortage_begin();

	int given = finish(index ? "name" : "reset", index);

	shortage_end();
	world.now_ms += UF_MINUTE;
	given += finish(index ? "name" : "reset", index);
	assert_true(index ? given >= 1 : given == 1);
	assert_status(index, UF_ACTION_SUCCEEDED, index ? "Written" : "Reset");
	close_world();
}

TEST(a_lack_of_memory_loses_no_action_and_repeats_no_reset)
{
	for (size_t index = 0; index < 2; index++)
		shortage_try_each(attempt, &index);
}

static int set_up(void **state UF_UNUSED)
{
	open_world();
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	close_world();
	return 0;
}

#define staged(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		staged(nothing_is_burned_until_the_claim_is_stored),
		staged(a_claim_that_another_won_is_never_run),
		staged(a_restart_runs_nothing_again),
		staged(a_successors_word_stops_the_burn_and_stands),
		staged(a_burn_outlasts_an_outage_and_its_reset_waits),
		staged(no_reset_follows_once_the_drain_has_ended),
		staged(a_drain_that_is_lifted_during_the_queries_stops_the_reset),
		staged(actions_take_turns_by_age),
		staged(the_plugin_enforces_every_rule_itself),
		staged(an_adapter_needs_its_own_cable_drained_and_is_not_reset),
		staged(a_name_is_looked_at_after_each_sweep_and_not_between),
		staged(a_given_name_wins_and_outlasts_not_knowing),
		shortage_test(a_lack_of_memory_loses_no_action_and_repeats_no_reset),
	};

	uf_log_setup(NULL, NULL, UF_LOG_ERROR);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
