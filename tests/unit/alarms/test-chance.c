/* What holds whatever happens, in whatever order, and when memory runs out. */

#include "tests/unit/alarms/rig.h"

#include <stdio.h>

#include "common/base/text.h"

enum { SEEDS = 60, STEPS = 40, HOSTS = 8 };

static size_t pick(unsigned *seed, size_t n)
{
	return (size_t)rand_r(seed) / 7 % n;
}

static void flip(bool *flag)
{
	*flag = !*flag;
}

static void add_symptom(struct rig *rig, unsigned *seed)
{
	static const char *const rules[] = { "linkErrors", "pauseStorm", "fanFault", "novel" };
	const char *rule = rules[pick(seed, UF_COUNT(rules))];
	size_t leaf = pick(seed, rig->n_leaves), host = pick(seed, HOSTS);

	rig_symptom(rig, rig->medium == INFINIBAND ? &rig->fabric : &rig->leaves[leaf], rule,
		    uf_sprintf(&rig->arena, "L%zu %zu", leaf, 1 + pick(seed, 11)));
	rig_symptom(rig, &rig->hosts[host], rule,
		    uf_sprintf(&rig->arena, "h%zu nic%zu", host, pick(seed, RIG_NICS)));
}

static void disturb(struct rig *rig, unsigned *seed)
{
	struct box *host = &rig->hosts[pick(seed, HOSTS)];
	struct box *device = &rig->leaves[pick(seed, rig->n_leaves + RIG_SPINES)];
	struct box *boxes[] = { host, host, host, device, device, &rig->fabric };
	struct box *box = boxes[pick(seed, UF_COUNT(boxes))];
	struct cable *cable = &box->cables[pick(seed, RIG_NICS)];
	bool *flags[] = { &cable->pulled, &cable->pulled,   &cable->slow,  &box->dead,
			  &box->silent,	  &box->maintained, &box->unheard, &rig->held };
	size_t choice = pick(seed, UF_COUNT(flags) + 4);

	if (choice < UF_COUNT(flags))
		flip(flags[choice]);
	else if (choice == UF_COUNT(flags))
		cable->shift = 20 - cable->shift;
	else if (choice == UF_COUNT(flags) + 1)
		box->symptoms.n = 0;
	else
		add_symptom(rig, seed);
}

static void repair(struct rig *rig)
{
	memset(rig->hosts, 0, rig->n_hosts * sizeof(struct box));
	memset(rig->leaves, 0, (rig->n_leaves + RIG_SPINES) * sizeof(struct box));
	rig->fabric = (struct box){ 0 };
	rig->held = false;
}

static void assert_raised_and_cleared_in_turn(const struct rig *rig)
{
	struct uf_map raised = { 0 };

	UF_EACH (event, rig->events) {
		if (!event->alarm)
			continue;

		bool raises = uf_same(event->kind, UF_EVENT_ALARM_RAISED);

		assert_int_equal(raises, !uf_map_find(&raised, event->alarm));
		if (raises)
			uf_map_put(&raised, event->alarm, NULL);
		else
			uf_map_remove(&raised, event->alarm);
	}
	assert_int_equal(uf_map_count(&raised), 0);
}

static const char *describe(struct rig *rig)
{
	struct uf_strings lines = { 0 };

	UF_MAP_EACH (each, &rig->stored) {
		const struct uf_alarm_status *status = &((struct uf_alarm *)each->value)->status;

		uf_strings_add(&rig->arena, &lines,
			       uf_sprintf(&rig->arena, "\n%s: %s [%s] [%s] %s", each->key,
					  status->message, rig_join(rig, status->hosts),
					  rig_join(rig, status->unhealthy_hosts), status->fabric));
	}
	return rig_join(rig, lines);
}

/* A new leader derives everything afresh, so if it writes nothing the old one missed nothing. */
static void assert_successor_agrees(struct rig *rig, unsigned seed)
{
	rig_pass(rig, UF_HOUR);

	size_t writes = rig->writes, events = rig->events.n;
	const char *before = describe(rig);
	bool crowded = rig->board.n_left_out;

	rig_restart(rig);
	rig_pass(rig, UF_HOUR);
	/* Of an alarm that was left out, and whose source has gone blind since, there is no record.
	 */
	if (crowded || (rig->writes == writes && rig->events.n == events))
		return;
	fprintf(stderr, "It had:%s\nIt has:%s\n", before, describe(rig));
	fail_msg("seed %u", seed);
}

static void live_through(unsigned first_seed, int64_t limit)
{
	unsigned seed = first_seed;
	struct rig *rig = rig_new(first_seed % N_MEDIA, HOSTS);

	rig->id_per_port = rig->medium != INFINIBAND && first_seed % 3 == 0;
	rig->config.limit = limit;
	for (enum uf_alarm_rule rule = 0; rule < UF_N_RULES; rule++)
		rig->config.rules[rule].unhealthy = pick(&seed, 2);
	for (size_t step = 1; step <= STEPS; step++) {
		disturb(rig, &seed);
		rig_pass(rig, (int64_t)1 << pick(&seed, 20));
		assert_in_range(uf_map_count(&rig->stored), 0, limit);
		assert_in_range(uf_map_count(&rig->board.condemned), 0, HOSTS / 2);
		if (rig->stored.entries && !pick(&seed, 10))
			rig_silence(rig, rig->stored.entries->key, 10 * UF_MINUTE);
		if (step % 10 == 0)
			assert_successor_agrees(rig, first_seed);
	}
	repair(rig);
	rig_pass(rig, UF_HOUR);
	assert_int_equal(uf_map_count(&rig->stored), 0);
	assert_int_equal(uf_map_count(&rig->board.dockets), 0);
	assert_int_equal(uf_map_count(&rig->board.condemned), 0);
	if (limit > STEPS)
		assert_raised_and_cleared_in_turn(rig);
	rig_free(rig);
}

TEST(any_history_ends_as_a_fresh_start_would)
{
	for (unsigned seed = 0; seed < SEEDS; seed++)
		live_through(seed, 500);
}

TEST(and_does_so_at_the_limit)
{
	for (unsigned seed = 0; seed < SEEDS / 3; seed++)
		live_through(seed, 4);
}

static void raise_some(void *context UF_UNUSED)
{
	struct rig *rig = rig_new(GNMI, 8);

	rig->id_per_port = true;
	rig->config.limit = 4;
	rig->config.rules[UF_RULE_LINK_ERRORS].unhealthy = true;
	rig->leaves[3].dead = rig->hosts[0].cables[0].pulled = rig->hosts[1].cables[1].slow = true;
	rig->hosts[2].silent = true;
	rig_symptom(rig, &rig->hosts[3], "linkErrors", "h3 nic0");
	shortage_begin();
	rig_restart(rig);
	rig_pass(rig, 2 * UF_MINUTE);
	shortage_end();
	rig_pass(rig, UF_HOUR);
	assert_alarms(rig, "alarm-limit link-down-h0-nic0 link-errors-h3-nic0 switch-down-l3");
	assert_string_equal(rig_alarm(rig, "switch")->status.message,
			    "Switch L3 is down, with 4 hosts on it: h4, h5, h6, h7");
	assert_non_null(uf_board_condemner(&rig->board, "h3"));
	shortage_spare(false);
	rig_free(rig);
}

TEST(a_term_that_runs_out_of_memory_is_made_good_by_the_next)
{
	shortage_try_each(raise_some, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_history_ends_as_a_fresh_start_would),
		cmocka_unit_test(and_does_so_at_the_limit),
		shortage_test(a_term_that_runs_out_of_memory_is_made_good_by_the_next),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
