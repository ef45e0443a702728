/* The promises of docs/grouping.md, over random fabrics and random faults. Each round has its own
 * seed, which a failure prints. UNIFABRIC_ROUNDS asks for more rounds, and UNIFABRIC_TRACE=ROUND
 * prints each step of one. */

#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/text.h"
#include "common/model/schemas.h"
#include "tests/unit/derive/world.h"

enum { DEFAULT_ROUNDS = 150, FAULTS = 12, FIRST_SPARE = 64 };

static unsigned round_number, seed;

#define promise(condition)                                                  \
	do {                                                                \
		if (!(condition))                                           \
			fail_msg("round %u: %s", round_number, #condition); \
	} while (0)

static int pick(int below)
{
	return rand_r(&seed) % below;
}

static unsigned setting(const char *name, unsigned otherwise)
{
	const char *text = getenv(name);

	return text ? strtoul(text, NULL, 10) : otherwise;
}

static void derive(struct world *world)
{
	world_derive(world);
	if (round_number == setting("UNIFABRIC_TRACE", 0))
		world_print(world);
}

static bool next_round(void)
{
	if (++round_number > setting("UNIFABRIC_ROUNDS", DEFAULT_ROUNDS))
		round_number = 0;
	seed = round_number * 2654435761U;
	return round_number;
}

/* Small groups break rules that large ones keep, so half are of 1 to 3 hosts. */
static int pick_size(void)
{
	return 1 + pick(pick(2) ? 3 : 32);
}

static void add_hosts(struct world *world, int count, int first_leaf, int rails)
{
	struct world_host *hosts = world_add(world, count, "");

	for (struct world_host *host = hosts; host < hosts + count; host++)
		for (; host->n_nics < rails; host->n_nics++)
			host->nics[host->n_nics] =
				(struct world_nic){ first_leaf + host->n_nics, .up = true };
}

static bool all_healthy(const struct world *world)
{
	for (int i = 0; i < world->n_hosts; i++)
		if (!*world_label(&world->hosts[i]))
			return false;
	return true;
}

/* Groups of 1 to 32 hosts on 1 to 8 rails, some of which share a leaf with the next. */
static struct world *healthy_world(void)
{
	for (;;) {
		struct world *world = world_new();
		int leaf = 0;

		for (int groups = 1 + pick(5); groups > 0; groups--) {
			int rails = 1 + pick(pick(2) ? 2 : 8);

			add_hosts(world, pick_size(), leaf, rails);
			leaf += rails - (rails > 1 && !pick(3));
		}
		for (int i = 0; i < leaf; i++)
			world->switches[i].id_per_port = !pick(8);
		derive(world);
		if (all_healthy(world))
			return world;
		world_free(world);
	}
}

static int pick_leaf(const struct world *world)
{
	const struct world_host *host = &world->hosts[pick(world->n_hosts)];

	return pick(4) ? host->nics[pick(host->n_nics)].on : FIRST_SPARE + pick(4);
}

static void break_host(struct world *world, struct world_host *host)
{
	struct world_nic *nic = &host->nics[pick(host->n_nics)];
	const struct world_host *other = &world->hosts[pick(world->n_hosts)];

	switch (pick(6)) {
	case 0:
		nic->up = !nic->up;
		break;
	case 1: /* It reboots. */
		for (int i = 0; i < host->n_nics; i++)
			host->nics[i].up = false;
		break;
	case 2: /* A NIC is forgotten. With none left the host would come back as a new one. */
		host->n_nics -= host->n_nics > 1;
		break;
	case 3:
		if (host->n_nics < MOST_NICS)
			host->nics[host->n_nics] =
				(struct world_nic){ pick_leaf(world), .up = true },
			host->n_nics++;
		break;
	case 4: /* It moves to another's place. */
		memmove(host->nics, other->nics, sizeof(host->nics));
		host->n_nics = other->n_nics;
		break;
	default:
		*nic = (struct world_nic){ pick_leaf(world), .up = true };
	}
}

static void cut_switch(struct world *world, int leaf)
{
	for (int i = 0; i < world->n_hosts; i++)
		for (int j = 0; j < world->hosts[i].n_nics; j++)
			world->hosts[i].nics[j].up &= world->hosts[i].nics[j].on != leaf;
}

static void break_anything(struct world *world)
{
	if (pick(8))
		break_host(world, &world->hosts[pick(world->n_hosts)]);
	else
		cut_switch(world, pick_leaf(world));
}

static void repair(struct world *world, const struct world *original, int host)
{
	memcpy(world->hosts[host].nics, original->hosts[host].nics, sizeof(world->hosts[0].nics));
	world->hosts[host].n_nics = original->hosts[host].n_nics;
}

/* A copy whose verdicts are those of 'world' now. */
static struct world *snapshot(const struct world *world)
{
	struct world *copy = world_restarted(world);

	for (int i = 0; i < world->n_hosts; i++) {
		copy->hosts[i].verdict = world->hosts[i].verdict;
		uf_adopt(&copy->arena, &uf_host_verdict_schema, &copy->hosts[i].verdict);
	}
	return copy;
}

static bool same_label(const struct world *a, const struct world *b, int host)
{
	return uf_same(world_label(&a->hosts[host]), world_label(&b->hosts[host]));
}

static bool same_standing(const struct world *a, const struct world *b, int host)
{
	return uf_same(a->hosts[host].verdict.group, b->hosts[host].verdict.group) &&
	       uf_same(world_reason(&a->hosts[host]), world_reason(&b->hosts[host]));
}

static void check_names_and_members(const struct world *world)
{
	struct uf_groups groups = world->grouping->groups;
	int64_t members = 0;

	for (size_t i = 0; i < groups.n; i++) {
		promise(uf_is_group_name(groups.items[i].meta.name));
		promise(!i || uf_meta_compare(&groups.items[i - 1], &groups.items[i]) < 0);
		promise(groups.items[i].status.total_nodes > 0);
		members += groups.items[i].status.total_nodes;
	}
	promise(members == world->n_hosts);
}

TEST(the_order_of_the_input_makes_no_difference)
{
	while (next_round()) {
		struct world *world = healthy_world(), *twin = world_restarted(world);

		twin->shuffle = round_number;
		derive(twin);
		for (int fault = 0; fault < FAULTS; fault++) {
			break_anything(world);
			for (int i = 0; i < world->n_hosts; i++)
				repair(twin, world, i);
			derive(world);
			derive(twin);
			check_names_and_members(world);
			for (int i = 0; i < world->n_hosts; i++)
				promise(same_standing(world, twin, i));
			promise(world->grouping->groups.n == twin->grouping->groups.n);
			for (size_t i = 0; i < world->grouping->groups.n; i++)
				promise(uf_equal(&uf_group_schema,
						 &world->grouping->groups.items[i],
						 &twin->grouping->groups.items[i]));
		}
		world_free(world);
		world_free(twin);
	}
}

TEST(the_faults_of_one_host_change_no_other_label)
{
	while (next_round()) {
		struct world *world = healthy_world(), *original = snapshot(world);
		int victim = pick(world->n_hosts);

		for (int fault = 0; fault <= FAULTS; fault++) {
			if (fault < FAULTS)
				break_host(world, &world->hosts[victim]);
			else
				repair(world, original, victim);
			derive(world);
			for (int i = 0; i < world->n_hosts; i++)
				promise(i == victim || same_label(world, original, i));
		}
		world_free(world);
		world_free(original);
	}
}

static void check_same_groups(struct world *world, const struct world *original)
{
	derive(world);
	for (int i = 0; i < world->n_hosts; i++)
		promise(uf_same(world->hosts[i].verdict.group, original->hosts[i].verdict.group));
}

static void replace_switch(struct world *world, const struct world *original, int dead, int fresh)
{
	int first = pick(world->n_hosts);

	cut_switch(world, dead);
	check_same_groups(world, original);
	for (int i = 0; i < world->n_hosts; i++) {
		struct world_host *host = &world->hosts[(first + i) % world->n_hosts];

		for (struct world_nic *nic = host->nics; nic < host->nics + host->n_nics; nic++) {
			if (nic->on != dead)
				continue;
			*nic = (struct world_nic){ fresh, .up = true };
			check_same_groups(world, original);
			promise(*world_label(host));
		}
	}
}

TEST(renaming_or_replacing_a_switch_changes_no_group)
{
	while (next_round()) {
		struct world *world = healthy_world(), *original = snapshot(world);

		for (int change = 0; change < 3; change++) {
			int leaf = world->hosts[pick(world->n_hosts)].nics[0].on;

			snprintf(world->switches[leaf].name, sizeof(world->switches[0].name),
				 "new-%d", pick(3));
			check_same_groups(world, original);
			replace_switch(world, original, leaf, FIRST_SPARE + change);
		}
		promise(all_healthy(world));
		world_free(world);
		world_free(original);
	}
}

/* Whether one host has all the leaves of another, and some besides. The last step of a repair can
 * then look just like a first fault, and the promise about faults wins. */
static bool has_nested_sets(const struct world *world)
{
	for (const struct world_host *inner = world->hosts; inner->n_nics; inner++)
		for (const struct world_host *outer = world->hosts; outer->n_nics; outer++)
			if (outer->n_nics > inner->n_nics &&
			    outer->nics[0].on <= inner->nics[0].on &&
			    outer->nics[outer->n_nics - 1].on >= inner->nics[inner->n_nics - 1].on)
				return true;
	return false;
}

TEST(once_repaired_members_and_health_are_those_of_a_fresh_start)
{
	while (next_round()) {
		struct world *world = healthy_world(), *fresh = snapshot(world);
		int first = pick(world->n_hosts), faults = has_nested_sets(world) ? 0 : 2 * FAULTS;

		for (int fault = 0; fault < faults; fault++) {
			break_anything(world);
			if (pick(3))
				derive(world);
		}
		for (int i = 0; i < world->n_hosts; i++) {
			repair(world, fresh, (first + i) % world->n_hosts);
			if (!pick(world->n_hosts > 8 ? 8 : 2))
				derive(world);
		}
		derive(world);
		promise(all_healthy(world));
		for (int i = 0; i < world->n_hosts; i++)
			for (int j = 0; j < i; j++)
				promise(uf_same(world->hosts[i].verdict.group,
						world->hosts[j].verdict.group) ==
					uf_same(fresh->hosts[i].verdict.group,
						fresh->hosts[j].verdict.group));
		world_free(world);
		world_free(fresh);
	}
}

/* This is what lets a new leader take over unnoticed. */
TEST(deriving_again_takes_no_label)
{
	while (next_round()) {
		struct world *world = healthy_world();

		for (int fault = 0; fault < FAULTS; fault++) {
			break_anything(world);
			derive(world);

			struct world *before = snapshot(world);

			derive(world);
			for (int i = 0; i < world->n_hosts; i++)
				promise(!*world_label(&before->hosts[i]) ||
					same_label(world, before, i));
			world_free(before);
		}
		world_free(world);
	}
}

TEST(grouping_a_district_gives_what_grouping_all_would)
{
	unsigned tried = 0, sufficed = 0;

	while (next_round()) {
		struct world *world = healthy_world();

		for (int fault = 0; fault < FAULTS; fault++, tried++) {
			int victim = pick(world->n_hosts);

			break_host(world, &world->hosts[victim]);
			sufficed += world_derive_district(world, victim);
			/* A second look can change other districts, which we did not ask about. */
			derive(world);
			derive(world);
		}
		world_free(world);
	}
	assert_true(sufficed > tried / 3);
}

static int start_over(void **state UF_UNUSED)
{
	round_number = 0;
	return 0;
}

#define CASE(name) cmocka_unit_test_setup(name, start_over)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(the_order_of_the_input_makes_no_difference),
		CASE(the_faults_of_one_host_change_no_other_label),
		CASE(renaming_or_replacing_a_switch_changes_no_group),
		CASE(once_repaired_members_and_health_are_those_of_a_fresh_start),
		CASE(deriving_again_takes_no_label),
		CASE(grouping_a_district_gives_what_grouping_all_would),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
