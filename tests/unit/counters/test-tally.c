/* The series of the latency probe. */

#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "lldpd-hook/latency/tally.h"

#define B_LABELS "{peer=\"b\",peer_group=\"same\",rdma_device=\"mlx5_0\""

static struct uf_latency_tally tally;

static const char *page(void)
{
	static char text[32 << 10];
	FILE *out = fmemopen(text, sizeof(text), "w");

	require(out);
	*text = '\0';
	uf_latency_tally_write(&tally, out);
	fclose(out);
	return text;
}

static bool follow(struct uf_latency_peer *peers, size_t n)
{
	return uf_latency_tally_follow(&tally, (struct uf_latency_peers){ peers, .n = n });
}

TEST(series_last_as_long_as_their_peer)
{
	struct uf_latency_peer peers[] = { { "a", "fd00::2", 5027, "fd00::1", "mlx5_1", false },
					   { "b", "10.0.0.2", 5027, "10.0.0.1", "mlx5_0", true } };

	assert_true(follow(peers, 2));
	assert_false(follow(peers, 2));
	assert_int_equal(tally.targets[0].order.target.any.sa_family, AF_INET6);
	uf_latency_tally_add(&tally.targets[1],
			     &(struct uf_latency_report){
				     1, UF_LATENCY_TRANSFER, 2, { 2500, 9000 }, "sending: lost" });
	assert_true(follow(&peers[1], 1));
	assert_null(strstr(page(), "peer=\"a\""));
	assert_contains(page(), "_bucket" B_LABELS ",le=\"3e-06\"} 1\n");
	assert_contains(page(), "_count" B_LABELS "} 2\n");
	assert_contains(page(), "_failures_total" B_LABELS ",cause=\"transfer\"} 1\n");
	assert_contains(page(), "_failures_total" B_LABELS ",cause=\"refused\"} 0\n");

	peers[1].address = "10.0.0.3";
	assert_true(follow(&peers[1], 1));
	assert_contains(page(), "_count" B_LABELS "} 0\n");
	assert_true(follow(NULL, 0));
	assert_string_equal(page(), "");
	uf_latency_tally_clear(&tally);
}

TEST(bad_repeated_and_surplus_peers_are_left_out)
{
	struct uf_latency_peer peers[20];
	struct uf_arena arena = { 0 };

	for (size_t i = 0; i < UF_COUNT(peers); i++)
		peers[i] = (struct uf_latency_peer){ uf_sprintf(&arena, "h%zu", i), "10.0.0.2",
						     5027, .source = "10.0.0.1" };
	peers[1].name = "h0";
	peers[2].address = "example.test";
	peers[3].port = 65536;
	peers[4].source = NULL;
	assert_true(follow(peers, UF_COUNT(peers)));
	assert_int_equal(tally.n_targets, UF_LATENCY_MOST_PEERS - 4);
	uf_latency_tally_clear(&tally);
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(series_last_as_long_as_their_peer),
		cmocka_unit_test(bad_repeated_and_surplus_peers_are_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
