/* Who probes whom, by example and over seeded random clusters. */

#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/derive/latency-offer.h"
#include "common/derive/latency-peers.h"
#include "common/model/schemas.h"

enum { ROUNDS = 60, MOST_HOSTS = 300, MOST_REWRITES = 16 };

static struct uf_arena arena;
static struct uf_host_refs hosts;

static int clean_up(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	hosts = (struct uf_host_refs){ 0 };
	return 0;
}

/* The addresses are those of mlx5_0, mlx5_1 and so on. */
static struct uf_host *add(const char *name, const char *group, const char *fabric,
			   const char *addresses)
{
	struct uf_host *host = UF_NEW(&arena, struct uf_host, 1);
	struct uf_strings each = uf_strings_split(&arena, addresses, " ");

	require(host);
	*host = (struct uf_host){ .meta.name = name,
				  .verdict.group = group,
				  .latency_probe.port = 5027 };
	UF_APPEND(&arena, &host->facts.sources, { .name = UF_ETHERNET });
	for (size_t i = 0; i < each.n; i++)
		UF_APPEND(&arena, &host->latency_probe.addresses,
			  { each.items[i], uf_sprintf(&arena, "mlx5_%zu", i), fabric, false });
	UF_APPEND(&arena, &hosts, host);
	return host;
}

static struct uf_latency_peers *choose(struct uf_host_refs among)
{
	struct uf_latency_peers *peers = uf_latency_choose(&arena, among);

	require(peers && !arena.failed);
	return peers;
}

/* Returns the ends of the probe from a host with the first addresses to one with the second. */
static const char *ends(const char *fabric, const char *from, const char *to)
{
	hosts.n = 0;
	add("a", "g", fabric, from);
	add("b", "g", fabric, to);

	const struct uf_latency_peers *peers = choose(hosts);

	return peers->n ? uf_sprintf(&arena, "%s %s", peers->items->source, peers->items->address)
			: "";
}

TEST(a_subnet_beats_a_rail_and_a_rail_beats_the_rest)
{
	assert_string_equal(ends(UF_ETHERNET, "10.0.2.1/23", "10.0.0.2/23 10.0.3.2/23"),
			    "10.0.2.1 10.0.3.2");
	assert_string_equal(ends(UF_ETHERNET, "10.0.0.1/31 10.1.0.1/31", "10.0.0.3/31"),
			    "10.0.0.1 10.0.0.3");
	assert_string_equal(ends(UF_ETHERNET, "10.0.0.1/31", "bad 10.1.0.3/31"),
			    "10.0.0.1 10.1.0.3");
	assert_string_equal(ends("ib", "fd00::1/64", "fd01::2/64 fd00::2/64"), "fd00::1 fd00::2");
}

TEST(what_cannot_work_is_not_tried)
{
	static const char *const useless[] = { "127.0.0.1/8", "169.254.1.1/16", "224.0.0.1/4",
					       "0.0.0.0/0",   "10.0.0.2",	"10.0.0.2/33",
					       "10.0.0.1/24", "fd00::2/64",	"x/1" };

	for (size_t i = 0; i < UF_COUNT(useless); i++)
		assert_string_equal(ends(UF_ETHERNET, "10.0.0.1/24", useless[i]), "");
	assert_string_equal(ends("ib", "10.0.0.1/24", "10.0.1.1/24"), "");
	assert_string_equal(ends(UF_ETHERNET, "fe80::1/64", "fe80::2/64"), "");

	hosts.n = 0;
	add("on", "g", "ib", "10.0.0.1/24");
	add("off", "g", "ib", "10.0.0.2/24")->latency_probe.port = 0;
	add("withdrawn", "g", "ib", "10.0.0.3/24")->facts.sources.n = 0;
	add("elsewhere", "g", "other", "10.0.0.4/24");
	for (size_t i = 0; i < hosts.n; i++)
		assert_int_equal(choose(hosts)[i].n, 0);
}

TEST(a_host_offers_the_addresses_of_its_nics)
{
	struct uf_adapter adapters[] = {
		{ "mlx5_0", .interfaces = uf_strings_split(&arena, "ens0", " "),
		  .addresses = uf_strings_split(&arena, "fe80::1/64 fd00::1/64", " ") },
		{ "mlx5_1", .guid = "0x1",
		  .addresses = uf_strings_split(&arena, "fd01::1/64 10.1.0.1/16", " ") },
		{ "mlx5_2", .addresses = uf_strings_split(&arena, "10.2.0.1/16", " ") },
	};
	struct uf_nic kept = { "ens0", UF_ETHERNET, .rdma_device = "mlx5_0" };
	struct uf_nic used = { "HCA-2", "ib", .guid = "0x1" };
	struct uf_host_facts facts = { .compute = { &used, .n = 1 },
				       .storage = { &kept, .n = 1 },
				       .adapters = { adapters, .n = UF_COUNT(adapters) } };
	struct uf_latency_address wanted[] = { { "10.1.0.1/16", "mlx5_1", "ib", false },
					       { "fd00::1/64", "mlx5_0", UF_ETHERNET, true } };

	assert_true(uf_equal(&uf_latency_probe_schema,
			     &(struct uf_latency_probe){ 0, uf_latency_offer(&arena, &facts) },
			     &(struct uf_latency_probe){ 0, { wanted, .n = 2 } }));
}

/* In every third round the first has nearly all hosts. */
static void make_cluster(unsigned round, unsigned *seed)
{
	int n = 40 + rand_r(seed) % (MOST_HOSTS - 40), n_groups = 2 + rand_r(seed) % 12;

	for (int i = 0; i < n; i++) {
		int group = round % 3 == 0 && i >= n_groups ? 0 : i % n_groups;

		add(uf_sprintf(&arena, "r%u-%d", round, i), uf_sprintf(&arena, "g%d", group),
		    UF_ETHERNET,
		    uf_sprintf(&arena, "10.0.%d.%d/16 10.1.%d.%d/16", i / 200, i % 200, i / 200,
			       i % 200));
	}
}

static size_t index_of(const char *name)
{
	return strtoul(strchr(name, '-') + 1, NULL, 10);
}

static void check_shares(const struct uf_latency_peers *peers, bool even_groups)
{
	size_t asked[MOST_HOSTS][2] = { 0 }, outward = 0, on_first_rail = 0, total = 0;

	for (size_t i = 0; i < hosts.n; i++) {
		size_t asks[2] = { 0 }, mates = 0;

		UF_EACH (other, hosts)
			mates += *other != hosts.items[i] &&
				 uf_same((*other)->verdict.group, hosts.items[i]->verdict.group);
		UF_EACH (peer, peers[i]) {
			size_t other = index_of(peer->name);

			assert_int_not_equal(other, i);
			assert_int_equal(peer->same_group,
					 uf_same(hosts.items[other]->verdict.group,
						 hosts.items[i]->verdict.group));
			assert_memory_equal(peer->source, peer->address, strlen("10.0."));
			asks[peer->same_group]++;
			assert_in_range(++asked[other][peer->same_group], 1,
					peer->same_group ? 2 : UF_LATENCY_MOST_ASKERS);
			on_first_rail += uf_same(peer->device, "mlx5_0");
			total++;
		}
		assert_int_equal(asks[true], MIN(mates, 2));
		assert_in_range(asks[false], 0, 2);
		outward += asks[false];
	}
	assert_in_range(on_first_rail, total / 4, total * 3 / 4);
	assert_true(outward >= (even_groups ? hosts.n * 7 / 4 : 3));
}

/* How many of 'some' get other peers than they have in 'all'. */
static size_t rewrites(struct uf_host_refs some, const struct uf_latency_peers *all)
{
	const struct uf_latency_peers *peers = choose(some);
	size_t n = 0;

	for (size_t i = 0; i < some.n; i++)
		n += !uf_equal(&uf_latency_peers_schema, &peers[i],
			       &all[index_of(some.items[i]->meta.name)]);
	return n;
}

TEST(the_choice_is_even_and_stable_and_ignores_order)
{
	size_t total = 0, trials = 0;

	for (unsigned round = 0; round < ROUNDS; round++) {
		unsigned seed = round;
		struct uf_host_refs shuffled = { 0 };

		make_cluster(round, &seed);

		const struct uf_latency_peers *peers = choose(hosts);

		check_shares(peers, round % 3 != 0);
		UF_EACH (host, hosts)
			UF_APPEND(&arena, &shuffled, *host);
		require(shuffled.items);
		for (int trial = 0; trial < 3; trial++, trials++) {
			for (size_t i = 1; i < shuffled.n; i++) {
				size_t other = rand_r(&seed) % (i + 1);
				const struct uf_host *swapped = shuffled.items[other];

				shuffled.items[other] = shuffled.items[i];
				shuffled.items[i] = swapped;
			}
			assert_int_equal(rewrites(shuffled, peers), 0);

			size_t n = rewrites(
				(struct uf_host_refs){ shuffled.items, .n = shuffled.n - 1 },
				peers);

			assert_in_range(n, 0, MOST_REWRITES);
			total += n;
		}
		clean_up(NULL);
	}
	print_message("%.1f rewrites for each host that left\n", (double)total / (double)trials);
	assert_in_range(total, trials, 5 * trials);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_subnet_beats_a_rail_and_a_rail_beats_the_rest,
					  clean_up),
		cmocka_unit_test_teardown(what_cannot_work_is_not_tried, clean_up),
		cmocka_unit_test_teardown(a_host_offers_the_addresses_of_its_nics, clean_up),
		cmocka_unit_test_teardown(the_choice_is_even_and_stable_and_ignores_order,
					  clean_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
