#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/ethernet/neighbor.h"
#include "common/model/schemas.h"

#define OWN_CHASSIS "02:00:00:00:00:aa"
#define OWN_MAC "02:00:00:00:00:bb"

static struct uf_arena arena;
static struct uf_findings findings;

static int clean_up(UF_UNUSED void **state)
{
	uf_arena_free(&arena);
	return 0;
}

static struct uf_heard a_switch(const char *id, int64_t changed_s)
{
	return (struct uf_heard){ .chassis_id = id,
				  .system_name = "leaf",
				  .port_id = "swp1",
				  .has_capabilities = true,
				  .forwards = true,
				  .ttl_s = 120,
				  .changed_s = changed_s };
}

static struct uf_neighbor choose_among(struct uf_heard *heard, size_t n)
{
	findings = (struct uf_findings){ 0 };
	return uf_neighbor_choose(&arena, "ens1", (struct uf_heard_list){ heard, n, n },
				  uf_strings_split(&arena, OWN_CHASSIS " " OWN_MAC, " "),
				  &findings);
}

/* Checks that the order makes no difference to the choice or the findings. */
static const char *choose(struct uf_heard a, struct uf_heard b)
{
	struct uf_neighbor one = choose_among((struct uf_heard[]){ a, b }, 2);
	struct uf_findings first = findings;
	struct uf_neighbor other = choose_among((struct uf_heard[]){ b, a }, 2);

	assert_true(uf_equal(&uf_neighbor_schema, &one, &other));
	require(first.n == findings.n);
	assert_true(!first.n || uf_equal(&uf_finding_schema, first.items, findings.items));
	return uf_or(one.switch_id, "none");
}

static void expect_finding(const char *check, enum uf_severity severity)
{
	require(findings.n == 1);
	assert_string_equal(findings.items->check, check);
	assert_string_equal(findings.items->subject, "ens1");
	assert_int_equal(findings.items->severity, severity);
}

TEST(firmware_is_no_switch)
{
	struct uf_heard firmware = {
		.chassis_id = "a", .port_id = "a", .ttl_s = 48, .changed_s = 9
	};

	assert_string_equal(choose(firmware, a_switch("b", 0)), "b");
	assert_int_equal(findings.n, 0);
	assert_null(choose_among(&firmware, 1).switch_id);
	expect_finding("nameless-neighbor", UF_INFO);
}

TEST(the_host_is_not_its_own_switch)
{
	struct uf_heard by_port = a_switch("a", 9);

	by_port.port_id = "02:00:00:00:00:BB";
	assert_string_equal(choose(a_switch(OWN_CHASSIS, 9), a_switch("b", 0)), "b");
	assert_string_equal(choose(a_switch(OWN_MAC, 9), by_port), "none");
	assert_int_equal(findings.n, 0);
}

TEST(a_neighbour_that_said_goodbye_is_gone)
{
	struct uf_heard leaving = a_switch("a", 9);

	leaving.ttl_s = 0;
	assert_string_equal(choose(leaving, a_switch("b", 0)), "b");
}

TEST(forwarding_counts_first_and_a_name_second)
{
	struct uf_heard station = a_switch("station", 1), nameless = a_switch("nameless", 0);

	station.forwards = false;
	nameless.system_name = NULL;
	assert_string_equal(choose(station, nameless), "nameless");
	assert_string_equal(choose(a_switch("z", -1), nameless), "z");
	nameless.forwards = false;
	assert_string_equal(choose(station, nameless), "station");
}

TEST(after_a_move_the_newer_switch_wins)
{
	assert_string_equal(choose(a_switch("a", 1), a_switch("b", 2)), "b");
	expect_finding("several-switches", UF_INFO);
}

TEST(a_tie_is_reported)
{
	assert_string_equal(choose(a_switch("a", 1), a_switch("b", 1)), "a");
	expect_finding("several-switches", UF_WARNING);
	assert_string_equal(choose(a_switch("a", 1), a_switch("a", 1)), "a");
	assert_int_equal(findings.n, 0);
}

TEST(the_description_names_a_port_whose_id_says_nothing)
{
	static const char *const rows[][3] = {
		{ "Ethernet8", "to gpu-01", "Ethernet8" },
		{ "535", "ge-0/0/15.0", "ge-0/0/15.0" },
		{ "535", NULL, "535" },
		{ "02:00:00:00:00:01", "swp1", "swp1" },
		{ "02:00:00:00:00:0F", NULL, "02:00:00:00:00:0f" },
	};

	for (size_t i = 0; i < UF_COUNT(rows); i++) {
		struct uf_heard heard = a_switch("a", 0);

		heard.port_id = rows[i][0];
		heard.port_description = rows[i][1];
		assert_string_equal(choose_among(&heard, 1).port, rows[i][2]);
	}
}

TEST(only_a_mac_is_folded_and_published_as_one)
{
	struct uf_heard mac = a_switch("70:06:92:6E:32:1C", 0), local = a_switch("Rack-1", 0);

	assert_string_equal(choose_among(&mac, 1).switch_id, "70:06:92:6e:32:1c");
	assert_string_equal(choose_among(&mac, 1).mac, "70:06:92:6e:32:1c");
	assert_string_equal(choose_among(&local, 1).switch_id, "Rack-1");
	assert_null(choose_among(&local, 1).mac);
}

TEST(the_most_useful_management_address_is_taken)
{
	struct uf_heard heard = a_switch("a", 0);

	heard.management_addresses = uf_strings_split(&arena, "fe80::1 fd00::1 10.0.0.1", " ");
	for (; heard.management_addresses.n; heard.management_addresses.n--)
		assert_string_equal(
			choose_among(&heard, 1).mgmt_ip,
			heard.management_addresses.items[heard.management_addresses.n - 1]);
}

TEST(too_many_neighbours_are_refused)
{
	struct uf_heard heard[UF_NEIGHBOR_LIMIT + 1];

	for (size_t i = 0; i < UF_COUNT(heard); i++)
		heard[i] = a_switch("a", 0);
	assert_non_null(choose_among(heard, UF_NEIGHBOR_LIMIT).switch_id);
	assert_null(choose_among(heard, UF_NEIGHBOR_LIMIT + 1).switch_id);
	expect_finding("too-many-neighbors", UF_WARNING);
}

#define CASE(name) cmocka_unit_test_teardown(name, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(firmware_is_no_switch),
		CASE(the_host_is_not_its_own_switch),
		CASE(a_neighbour_that_said_goodbye_is_gone),
		CASE(forwarding_counts_first_and_a_name_second),
		CASE(after_a_move_the_newer_switch_wins),
		CASE(a_tie_is_reported),
		CASE(the_description_names_a_port_whose_id_says_nothing),
		CASE(only_a_mac_is_folded_and_published_as_one),
		CASE(the_most_useful_management_address_is_taken),
		CASE(too_many_neighbours_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
