/* What no scan shows: Ethernet, links that are down, firmware and counters. */
#include "tests/unit/memory/shortage.h"

#include "common/base/text.h"
#include "common/check/check.h"
#include "common/inventory/details.h"

enum { HOSTS = 4, RAILS = 3, SPINES = 2 };

static struct uf_arena arena;
static struct uf_check_input input;
static struct uf_details details;

static struct uf_switch *leaf(unsigned rail)
{
	return &input.switches.items[rail];
}

static struct uf_nic *nic(unsigned host, unsigned rail)
{
	return &input.hosts.items[host].facts.compute.items[rail];
}

static void add_switch(const char *name, int64_t tier)
{
	struct uf_switch device = {
		.status = { name, uf_sprintf(&arena, "id-%s", name), .fabric = UF_ETHERNET },
		.verdict.tier = tier,
	};

	UF_APPEND(&arena, &device.status.conditions, { UF_CONNECTED, .status = UF_TRUE });
	UF_APPEND(&arena, &input.switches, device);
}

static const char *port_name(unsigned number)
{
	return uf_sprintf(&arena, "swp%u", number);
}

static void hear(struct uf_switch *near, unsigned port, const struct uf_switch *far, unsigned its)
{
	UF_APPEND(&arena, &near->status.ports,
		  { port_name(port),
		    NULL,
		    "400G",
		    UF_UP,
		    { port_name(its), port_name(its), far->status.name, far->status.switch_id,
		      UF_PEER_SWITCH } });
}

/* The NIC 'rail' of a host goes into the host's port of a leaf. */
static void plug(unsigned host, unsigned rail, unsigned to)
{
	const struct uf_switch_status *status = &leaf(to)->status;
	const char *name = input.hosts.items[host].meta.name;

	nic(host, rail)->neighbor = (struct uf_neighbor){ status->name, .port = port_name(host),
							  .switch_id = status->switch_id };
	status->ports.items[host] =
		(struct uf_port){ port_name(host),
				  NULL,
				  "400G",
				  UF_UP,
				  { nic(host, rail)->name, nic(host, rail)->name, name, name,
				    UF_PEER_HOST } };
}

/* gpu-H has ensR on swpH of leaf-R, whose swp10 and swp11 lead to spine-0 and spine-1. */
static int build(void **state UF_UNUSED)
{
	for (unsigned i = 0; i < RAILS + SPINES; i++)
		add_switch(i < RAILS ? uf_sprintf(&arena, "leaf-%u", i)
				     : uf_sprintf(&arena, "spine-%u", i - RAILS),
			   i < RAILS ? 1 : 2);
	for (unsigned host = 0; host < HOSTS; host++) {
		UF_APPEND(&arena, &input.hosts,
			  { .meta.name = uf_sprintf(&arena, "gpu-%u", host) });
		for (unsigned rail = 0; rail < RAILS; rail++) {
			UF_APPEND(
				&arena, &input.hosts.items[host].facts.compute,
				{ uf_sprintf(&arena, "ens%u", rail), UF_ETHERNET, .state = UF_UP });
			UF_PUSH(&arena, &leaf(rail)->status.ports);
			plug(host, rail, rail);
		}
	}
	for (unsigned rail = 0; rail < RAILS; rail++)
		for (unsigned spine = 0; spine < SPINES; spine++) {
			hear(leaf(rail), 10 + spine, leaf(RAILS + spine), rail);
			hear(leaf(RAILS + spine), rail, leaf(rail), 10 + spine);
		}
	input.details = &details;
	return 0;
}

static int forget(void **state)
{
	uf_arena_free(&arena);
	input = (struct uf_check_input){ 0 };
	details = (struct uf_details){ 0 };
	return shortage_report(state);
}

static struct uf_cabling cabling_now(void)
{
	return uf_cabling_build(&arena, &(struct uf_cabling_input){ .hosts = input.hosts,
								    .switches = input.switches });
}

static struct uf_flaws look(void)
{
	struct uf_cabling cabling = cabling_now();
	struct uf_check_input whole = input;

	whole.cabling = &cabling;

	struct uf_flaws flaws = uf_check(&arena, &whole);

	uf_cabling_clear(&cabling);
	assert_false(arena.failed);
	return flaws;
}

/* Takes "CHECK SUBJECT" for each that is a warning or worse, joined by commas. */
static struct uf_flaws assert_faults(const char *wanted)
{
	struct uf_flaws flaws = look();
	struct uf_strings lines = { 0 };

	UF_EACH (flaw, flaws)
		if (flaw->severity >= UF_WARNING)
			uf_strings_add(&arena, &lines,
				       uf_sprintf(&arena, "%s %s", flaw->check, flaw->subject));
	assert_string_equal(uf_or(uf_strings_join(&arena, lines, ", "), ""), wanted);
	return flaws;
}

static const struct uf_flaw *find(struct uf_flaws flaws, const char *check)
{
	UF_EACH (flaw, flaws)
		if (uf_same(flaw->check, check))
			return flaw;
	fail_msg("no flaw is of the check %s", check);
	abort();
}

TEST(a_sound_fabric_says_what_it_could_not_check)
{
	struct uf_flaws flaws = assert_faults("");

	assert_contains(find(flaws, "oversubscription")->message,
			"2.0:1, the highest, with 4 links (1600 Gb/s)");
	assert_true(find(flaws, "link-errors")->unknown);
	assert_true(find(flaws, "mixed-firmware")->unknown);
}

TEST(hooks_alone_show_crossed_rails)
{
	plug(2, 0, 1);
	plug(2, 1, 0);
	input.switches.n = 0;

	struct uf_flaws flaws = assert_faults("crossed-rail leaf-0/swp2, crossed-rail leaf-1/swp2");

	assert_string_equal(flaws.items->remedy,
			    "Swap the cables in leaf-1/swp2 and leaf-0/swp2, or "
			    "at the host those of ens0 and ens1.");
	assert_int_equal(uf_flaws_like(flaws, 0).n, 2);
	assert_contains(find(flaws, "incomplete")->message,
			"3 of 3 switches are not being followed");
}

TEST(switches_alone_show_them_too)
{
	plug(2, 0, 1);
	plug(2, 1, 0);
	input.hosts.n = 0;
	assert_faults("crossed-rail leaf-0/swp2, crossed-rail leaf-1/swp2");
}

TEST(accepted_leaves_are_no_fault)
{
	input.hosts.items[1].facts.compute.n--;
	input.switches.n = 0;
	assert_string_equal(assert_faults("missing-nic gpu-1/ens2").items->at.port, "swp1");
	input.hosts.items[1].spec.accepted_leaves =
		uf_strings_split(&arena, "id-leaf-0,id-leaf-1", ",");
	assert_faults("");
}

TEST(slow_links_and_missing_uplinks)
{
	leaf(0)->status.ports.items[3].speed = "100G";
	leaf(RAILS - 1)->status.ports.n--;
	leaf(RAILS + 1)->status.ports.n--;
	assert_faults("slow-link leaf-0/swp3, missing-uplink leaf-2/swp11");

	/* What a silent switch last said may be old. */
	leaf(RAILS - 1)->status.conditions.items->status = UF_FALSE;
	assert_faults("slow-link leaf-0/swp3");
}

TEST(what_is_down_is_told_once_and_not_while_in_maintenance)
{
	struct uf_maintenance drain = { .status.phase = UF_MAINTENANCE_DRAINED };

	for (unsigned rail = 0; rail < RAILS; rail++)
		nic(1, rail)->state = leaf(rail)->status.ports.items[1].state = UF_DOWN;
	leaf(2)->status.ports.items[HOSTS].state = UF_DOWN;
	assert_faults("link-down gpu-1, link-down leaf-2/swp10");

	UF_APPEND(&arena, &drain.status.scope.links, { .at = { NULL, "id-spine-0", "swp2" } });
	UF_APPEND(&arena, &input.maintenances, drain);
	assert_faults("link-down gpu-1");
}

static void add_adapter(unsigned host, const char *psid, const char *firmware)
{
	struct uf_device_details device = { UF_ETHERNET,
					    .kind = UF_PEER_HOST,
					    .name = input.hosts.items[host].meta.name,
					    .adapter = "mlx5_1",
					    .model = "ConnectX-7",
					    .firmware = firmware,
					    .psid = psid };

	UF_APPEND(&arena, &device.ports, { .name = "ens1" });
	UF_APPEND(&arena, &details.devices, device);
}

TEST(firmware_is_compared_within_a_psid_and_the_newer_wins_a_tie)
{
	add_adapter(0, "MT_1", "28.9.1000");
	add_adapter(1, "MT_1", "28.10.1000");
	add_adapter(2, "MT_2", "28.8.1000");
	assert_string_equal(assert_faults("mixed-firmware gpu-0/mlx5_1").items->message,
			    "It runs 28.9.1000, and 1 of 2 run 28.10.1000. It is on leaf-1/swp0.");
}

static void add_symptom(const char *rule, const char *message)
{
	UF_APPEND(&arena, &leaf(0)->telemetry.symptoms,
		  { rule, { "leaf-0", "id-leaf-0", "swp1" }, .message = message });
}

TEST(rising_errors_are_told_in_clean_text)
{
	add_symptom("linkErrors", "It counts\033[2J errors");
	add_symptom("congestion", "It waits");
	assert_string_equal(assert_faults("link-errors leaf-0/swp1").items->message,
			    "It counts [2J errors.");
}

TEST(two_hosts_with_one_guid)
{
	for (unsigned host = 0; host < HOSTS; host++)
		UF_APPEND(&arena, &input.hosts.items[host].facts.adapters,
			  { "mlx5_0", 1, "Ethernet",
			    .node_guid = host < 2 ? "0x00000000000000aa" : "0x0000000000000000" });
	assert_faults("duplicate-guid gpu-1/mlx5_0");
}

static void check_short(void *context)
{
	struct uf_arena own = { 0 };

	shortage_begin();

	struct uf_flaws flaws = uf_check(&own, &input);
	bool struck = shortage_end();

	assert_true(own.failed ? struck : flaws.n == *(size_t *)context);
	uf_arena_free(&own);
}

TEST(the_result_is_whole_or_the_failure_shows)
{
	plug(2, 0, 1);
	plug(2, 1, 0);
	leaf(0)->status.ports.items[3].speed = "100G";
	add_adapter(0, "MT_1", "1");
	add_adapter(1, "MT_1", "2");

	size_t whole = look().n;
	struct uf_cabling cabling = cabling_now();

	input.cabling = &cabling;
	shortage_try_each(check_short, &whole);
	uf_cabling_clear(&cabling);
	input.cabling = NULL;
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, build, forget)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_sound_fabric_says_what_it_could_not_check),
		CASE(hooks_alone_show_crossed_rails),
		CASE(switches_alone_show_them_too),
		CASE(accepted_leaves_are_no_fault),
		CASE(slow_links_and_missing_uplinks),
		CASE(what_is_down_is_told_once_and_not_while_in_maintenance),
		CASE(firmware_is_compared_within_a_psid_and_the_newer_wins_a_tie),
		CASE(rising_errors_are_told_in_clean_text),
		CASE(two_hosts_with_one_guid),
		CASE(the_result_is_whole_or_the_failure_shows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
