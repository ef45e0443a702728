#include "tests/unit/schedule/paths.h"

#include "common/schedule/place.h"

static struct uf_arena arena;

static void add_hosts(struct uf_host_refs *hosts, size_t count, const char *path,
		      const char *fabrics)
{
	while (count--)
		add_host(&arena, hosts, path, fabrics, true);
}

static void assert_placed(struct uf_host_refs hosts, size_t count, const char *names, int tier)
{
	struct uf_choice choice = uf_place(&arena, hosts, count);

	assert_string_equal(names_of(&arena, choice.hosts), names);
	assert_int_equal(choice.tier, tier);
}

TEST(the_largest_group_stays_whole_while_others_will_do)
{
	struct uf_host_refs hosts = { 0 };

	add_hosts(&hosts, 5, "1 a a", "ib0");
	add_hosts(&hosts, 3, "2 a a", "ib0");
	add_hosts(&hosts, 3, "3 a a", "ib0");
	add_hosts(&hosts, 1, "4 a a", "ib0");
	assert_placed(hosts, 1, "n12", 1);
	assert_placed(hosts, 2, "n6 n7", 1);
	assert_placed(hosts, 6, "n6 n7 n8 n9 n10 n11", 2);
	assert_placed(hosts, 7, "n1 n2 n3 n4 n5 n6 n7", 2);
}

TEST(hosts_on_two_fabrics_do_not_join_those_on_one)
{
	struct uf_host_refs hosts = { 0 };

	add_hosts(&hosts, 2, "1 a a", "ib0");
	add_hosts(&hosts, 1, "2 a a", "ib0 ib1");
	add_hosts(&hosts, 2, "3 a a", "ib1");
	assert_placed(hosts, 3, "n1 n2 n3", 2);
	assert_placed(hosts, 4, "", 0);
	assert_int_equal(uf_place(&arena, hosts, 4).largest_size, 3);
}

/* A set of at most 12 hosts is a bit mask. Tier 4 stands for a whole fabric. */
enum { FABRIC = 4 };

static const char *domain_of(const struct uf_host *host, int tier)
{
	return tier == FABRIC ? host->facts.compute.items[0].fabric
			      : host->verdict.tiers.items[tier - 1];
}

/* The healthy hosts that share a domain with any in 'set', and in '*count' how many domains. */
static unsigned widen(struct uf_host_refs hosts, unsigned set, int tier, size_t *count)
{
	unsigned wide = 0;

	*count = 0;
	for (size_t i = 0; i < hosts.n; i++) {
		if (!(set & ~wide & 1U << i))
			continue;
		++*count;
		for (size_t j = 0; j < hosts.n; j++)
			if (uf_host_is_schedulable(hosts.items[j]) &&
			    !strcmp(domain_of(hosts.items[i], tier),
				    domain_of(hosts.items[j], tier)))
				wide |= 1U << j;
	}
	return wide;
}

/* Smaller is better, field by field. The last two compare only within one domain. */
struct cost {
	int tier, size;
	size_t children;
	int largest_child;
	unsigned domain;
};

static struct cost cost_of(struct uf_host_refs hosts, unsigned set)
{
	struct cost cost = { .tier = 1 };
	size_t count;

	for (; cost.tier <= FABRIC; cost.tier++) {
		cost.domain = widen(hosts, set, cost.tier, &count);
		if (count == 1)
			break;
	}
	cost.size = __builtin_popcount(cost.domain);
	if (cost.tier == 1)
		return cost;
	widen(hosts, set, cost.tier - 1, &cost.children);
	for (size_t i = 0; i < hosts.n; i++)
		cost.largest_child =
			MAX(cost.largest_child,
			    __builtin_popcount(widen(hosts, set & 1U << i, cost.tier - 1, &count)));
	return cost;
}

static struct uf_host_refs random_hosts(unsigned *seed)
{
	struct uf_host_refs hosts = { 0 };

	for (size_t n = 4 + rand_r(seed) % 7; hosts.n < n;) {
		int group = rand_r(seed) % 12, pod = group / 3;
		const char *path = pod < 2 ? uf_sprintf(&arena, "%x %x 30", group + 1, 0x20 + pod)
				   : pod == 2 ? uf_sprintf(&arena, "%x 22 22", group + 1)
					      : uf_sprintf(&arena, "%x ib1 ib1", group + 1);

		for (int i = rand_r(seed) % 3; i >= 0; i--)
			add_host(&arena, &hosts, path, pod < 3 ? "ib0" : "ib1", rand_r(seed) % 6);
	}
	return hosts;
}

static void compare_with_every_set(struct uf_host_refs hosts, size_t count, struct uf_choice choice)
{
	unsigned healthy = 0, chosen = 0;

	for (size_t i = 0; i < hosts.n; i++) {
		healthy |= (unsigned)uf_host_is_schedulable(hosts.items[i]) << i;
		UF_EACH (host, choice.hosts)
			chosen |= (unsigned)(*host == hosts.items[i]) << i;
	}
	assert_int_equal(chosen & ~healthy, 0);

	struct cost ours = chosen ? cost_of(hosts, chosen) : (struct cost){ .tier = FABRIC + 1 };

	if (chosen)
		assert_true(__builtin_popcount(chosen) == (int)count && choice.hosts.n == count &&
			    choice.tier == ours.tier && ours.tier <= FABRIC);
	else
		assert_true(choice.largest_size < count);
	for (unsigned set = healthy; set; set = (set - 1) & healthy) {
		if (__builtin_popcount(set) != (int)count)
			continue;

		struct cost other = cost_of(hosts, set);

		assert_true(ours.tier <= other.tier);
		if (chosen && other.tier == ours.tier)
			assert_true(ours.size <= other.size);
		if (chosen && other.tier == ours.tier && other.domain == ours.domain)
			assert_true((UF_ORDER(ours.children, other.children)
					     ?: ours.largest_child - other.largest_child) <= 0);
	}
}

TEST(no_other_set_of_hosts_is_better)
{
	for (unsigned round = 0, seed = 1; round < 300; round++) {
		struct uf_host_refs hosts = random_hosts(&seed);

		for (size_t count = 1; count <= hosts.n + 1; count++) {
			struct uf_choice choice = uf_place(&arena, hosts, count);

			compare_with_every_set(hosts, count, choice);
			shuffle(hosts, &seed);
			assert_placed(hosts, count, names_of(&arena, choice.hosts), choice.tier);
		}
		uf_arena_free(&arena);
	}
}

TEST(groups_with_no_known_spine_are_one_domain_of_tier_2)
{
	struct uf_host_refs hosts = { 0 };

	add_hosts(&hosts, 1, "1 ethernet ethernet", "ethernet");
	add_hosts(&hosts, 1, "2 ethernet ethernet", "ethernet");
	add_hosts(&hosts, 1, "3 a a", "ethernet");
	assert_placed(hosts, 2, "n1 n2", 2);
	assert_placed(hosts, 3, "n1 n2 n3", 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_largest_group_stays_whole_while_others_will_do),
		cmocka_unit_test(hosts_on_two_fabrics_do_not_join_those_on_one),
		cmocka_unit_test(groups_with_no_known_spine_are_one_domain_of_tier_2),
		cmocka_unit_test(no_other_set_of_hosts_is_better),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
