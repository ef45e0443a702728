#include "tests/unit/unit.h"

#include "common/schedule/drain.h"

#define OURS UF_DRAIN_PREFIX "LinkDown: port 2"

enum health { WELL, SICK, RECOVERING, DISCOVERING, UNJUDGED, STALE_WELL, STALE_SICK, NO_NICS };

static struct uf_drain_step decide(struct uf_arena *arena, enum health health, const char *message,
				   struct uf_slurm_node node, bool stale)
{
	bool well = health == WELL || health == RECOVERING || health == STALE_WELL;
	struct uf_host host = { .verdict.hold_down.withdrawn = health == RECOVERING };

	if (health != NO_NICS)
		UF_APPEND(arena, &host.facts.compute, { .name = "mlx5_0" });
	if (health != UNJUDGED)
		UF_APPEND(arena, &host.verdict.conditions,
			  { UF_READY, uf_truth(well),
			    health == DISCOVERING ? "Discovering" : "LinkDown",
			    .message = message });
	if (health == STALE_WELL || health == STALE_SICK)
		UF_APPEND(arena, &host.verdict.conditions, { UF_STALE, .status = UF_TRUE });
	return uf_drain_decide(arena, &node, &host, stale);
}

TEST(only_our_own_drains_are_touched)
{
	static const struct {
		const char *state, *reason;
		enum health health;
		enum uf_drain_action action;
	} rows[] = {
		{ "IDLE", NULL, WELL, UF_DRAIN_NOTHING },
		{ "ALLOCATED", NULL, SICK, UF_DRAIN_START },
		{ "IDLE", NULL, RECOVERING, UF_DRAIN_START },
		{ "IDLE+POWERED_DOWN", NULL, SICK, UF_DRAIN_NOTHING },
		{ "ALLOCATED+POWERING_UP", NULL, RECOVERING, UF_DRAIN_NOTHING },
		{ "IDLE+DRAIN+POWERED_DOWN", OURS, WELL, UF_DRAIN_END },
		{ "DOWN", OURS, SICK, UF_DRAIN_START },
		{ "DOWN", OURS, WELL, UF_DRAIN_NOTHING },
		{ "DOWN", "Not responding", SICK, UF_DRAIN_LEAVE },
		{ "FUTURE", NULL, SICK, UF_DRAIN_LEAVE },
		{ "IDLE+DRAIN", NULL, SICK, UF_DRAIN_LEAVE },
		{ "IDLE+DRAIN", "fans", SICK, UF_DRAIN_LEAVE },
		{ "IDLE+DRAIN", "fans", WELL, UF_DRAIN_NOTHING },
		{ "IDLE+DRAIN", "see " OURS, WELL, UF_DRAIN_NOTHING },
		{ "IDLE+DRAIN", OURS, SICK, UF_DRAIN_KEEP },
		{ "IDLE+DRAIN", OURS "0", SICK, UF_DRAIN_REWORD },
		{ "DOWN+DRAIN", OURS " : Not responding", SICK, UF_DRAIN_KEEP },
		{ "IDLE+DRAIN", OURS, RECOVERING, UF_DRAIN_KEEP },
		{ "MIXED+DRAIN", OURS, WELL, UF_DRAIN_END },
		{ "MIXED+DRAIN+REBOOT_REQUESTED", OURS, WELL, UF_DRAIN_LEAVE },
		{ "IDLE+DRAIN", OURS, STALE_WELL, UF_DRAIN_LEAVE },
		{ "IDLE+DRAIN", OURS, NO_NICS, UF_DRAIN_LEAVE },
		{ "IDLE", NULL, STALE_SICK, UF_DRAIN_LEAVE },
		{ "IDLE", NULL, DISCOVERING, UF_DRAIN_LEAVE },
		{ "IDLE", NULL, UNJUDGED, UF_DRAIN_LEAVE },
		{ "IDLE", NULL, NO_NICS, UF_DRAIN_NOTHING },
	};
	struct uf_arena arena = { 0 };

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		struct uf_slurm_node node = { "n1", rows[i].state, rows[i].reason };
		enum uf_drain_action action =
			decide(&arena, rows[i].health, "port 2", node, false).action;

		if (action != rows[i].action)
			fail_msg("row %zu gives %d", i, action);
		assert_true(decide(&arena, rows[i].health, "port 2", node, true).action <=
			    UF_DRAIN_LEAVE);
	}
	uf_arena_free(&arena);
}

TEST(a_reason_is_plain_and_short)
{
	const struct uf_slurm_node idle = { "n1", .state = "IDLE" };
	struct uf_arena arena = { 0 };
	char endless[4096] = "";

	assert_string_equal(
		decide(&arena, SICK, "a\" State=DOWN\n$(x)|`y`; [z] \xc3\xa9", idle, false).reason,
		UF_DRAIN_PREFIX "LinkDown: a_ State_DOWN___x___y_, _z_ __");
	memset(endless, 'x', sizeof(endless) - 1);
	assert_true(strlen(decide(&arena, SICK, endless, idle, false).reason) < 256);
	uf_arena_free(&arena);
}

TEST(fields_are_read_only_where_slurm_puts_them)
{
	struct uf_arena arena = { 0 };
	struct uf_slurm_nodes nodes =
		uf_slurm_nodes_read(&arena, "NodeName=n1 CoresPerSocket=1 \n"
					    "   State=IDLE+DRAIN ThreadsPerCore=1\n"
					    "   NextState=RESUME\n"
					    "   Reason=fan [2] [root@2026-01-01T00:00:00]\n"
					    "          State=IDLE\n"
					    "\n"
					    "NodeName=stateless\n"
					    "NodeName=n2 Arch=x86_64\n"
					    "   State=MIXED\n"
					    "   Comment=was Reason=" OURS);

	require(nodes.n == 2);
	assert_string_equal(nodes.items[0].state, "IDLE+DRAIN");
	assert_string_equal(nodes.items[0].reason, "fan [2]");
	assert_string_equal(nodes.items[1].name, "n2");
	assert_null(nodes.items[1].reason);
	assert_int_equal(uf_slurm_nodes_read(&arena, "No nodes in the system\n").n, 0);
	uf_arena_free(&arena);
}

TEST(the_brake_spares_a_single_host)
{
	assert_false(uf_drain_is_excessive(1, 1, 50));
	assert_false(uf_drain_is_excessive(4, 8, 50));
	assert_true(uf_drain_is_excessive(5, 8, 50));
	assert_false(uf_drain_is_excessive(8, 8, 100));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_our_own_drains_are_touched),
		cmocka_unit_test(a_reason_is_plain_and_short),
		cmocka_unit_test(fields_are_read_only_where_slurm_puts_them),
		cmocka_unit_test(the_brake_spares_a_single_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
