#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/doctor/summary.h"
#include "common/ethernet/findings.h"

static struct uf_arena arena;
static struct uf_seen_nic nic;
static struct uf_report report;
static struct uf_host_facts facts;

static const struct uf_diagnosis mtu = { "mtu", "ens1", UF_WARNING, .message = "too big" },
				 memlock = { "ceph-memlock", "osd", UF_MINOR, .message = "capped" };

static int set_up(void **state UF_UNUSED)
{
	nic = (struct uf_seen_nic){ "ens1", "mlx5_0", .carrier = true,
				    .interfaces = uf_strings_split(&arena, "ens1", ",") };
	report = (struct uf_report){ .nics = { &nic, 1, 0 } };
	facts = (struct uf_host_facts){ 0 };
	return 0;
}

static int tear_down(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	return 0;
}

static void examine(struct uf_diagnosis *said, size_t n)
{
	report.checkup = (struct uf_checkup){ .done = true };
	uf_checkup_sum_up(&arena, &report.checkup, (struct uf_diagnoses){ said, n, 0 });
}
#define EXAMINE(...)                                    \
	examine((struct uf_diagnosis[]){ __VA_ARGS__ }, \
		sizeof((struct uf_diagnosis[]){ __VA_ARGS__ }) / sizeof(struct uf_diagnosis))

/* Returns the checks that are published. */
static const char *publish(void)
{
	struct uf_host_facts before = facts;
	struct uf_strings checks = { 0 };

	facts = (struct uf_host_facts){ 0 };
	uf_checkup_publish(&arena, &facts, &report, &before);
	UF_EACH (finding, facts.findings)
		uf_strings_add(&arena, &checks, finding->check);
	return uf_or(uf_strings_join(&arena, checks, " "), "");
}

TEST(warnings_are_published_once_until_they_are_mended)
{
	EXAMINE(mtu, mtu, memlock, { "gpu", "ens1", .severity = UF_INFO });
	assert_string_equal(publish(), "ceph-memlock mtu");
	EXAMINE(mtu);
	assert_string_equal(publish(), "mtu");
}

TEST(not_knowing_removes_nothing)
{
	EXAMINE(mtu, memlock);
	report.checkup.ceph.fsid = "1";
	publish();
	report.checkup = (struct uf_checkup){ 0 };
	assert_string_equal(publish(), "ceph-memlock mtu");

	EXAMINE({ "mtu", "ens0, ens1, ens2", UF_INFO, .unknown = true });
	report.checkup.ceph_unread = true;
	assert_string_equal(publish(), "ceph-memlock mtu");
	assert_string_equal(facts.ceph.fsid, "1");

	EXAMINE({ "mtu", "ens1", UF_INFO, .unknown = true });
	assert_string_equal(publish(), "mtu");
	assert_null(facts.ceph.fsid);

	EXAMINE({ "mtu", "ens10, xens1", UF_INFO, .unknown = true },
		{ "pfc", "ens1", UF_INFO, .unknown = true },
		{ "link", "ens1", UF_INFO, .unknown = true });
	assert_string_equal(publish(), "");
}

TEST(a_host_without_lldpd_loses_the_findings_that_were_mended)
{
	report.lldpd_problem = "lldpd is not running";
	EXAMINE({ "speed", "mlx5_1:1", .severity = UF_WARNING });
	assert_string_equal(publish(), "speed");
	examine(NULL, 0);
	assert_string_equal(publish(), "");
}

TEST(links_and_neighbours_are_left_to_the_state_of_the_nic)
{
	EXAMINE({ "speed", "mlx5_1:1", .severity = UF_WARNING },
		{ "neighbor", "ens1", .severity = UF_WARNING },
		{ "link", "mlx5_2:1", .severity = UF_MINOR });
	assert_string_equal(publish(), "speed");
	EXAMINE({ "link", "mlx5_1:1, mlx5_2:1", .severity = UF_INFO });
	assert_string_equal(publish(), "speed");
}

TEST(a_pulled_cable_adds_and_removes_nothing)
{
	EXAMINE(mtu);
	publish();
	nic.carrier = false;
	EXAMINE({ "link", "ens1", .severity = UF_MINOR },
		{ "ceph-device", "mlx5_0:1", .severity = UF_WARNING });
	assert_string_equal(publish(), "mtu");
}

TEST(the_gravest_fit_within_the_limit)
{
	struct uf_diagnosis said[2 * UF_FINDING_LIMIT];

	for (size_t i = 0; i < UF_COUNT(said); i++)
		said[i] = (struct uf_diagnosis){ "a", uf_sprintf(&arena, "%zu", i),
						 .severity = UF_WARNING };
	said[UF_COUNT(said) - 1] = memlock;
	examine(said, UF_COUNT(said));
	assert_non_null(strstr(publish(), "ceph-memlock"));
	assert_int_equal(facts.findings.n, UF_FINDING_LIMIT);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(warnings_are_published_once_until_they_are_mended),
		CASE(not_knowing_removes_nothing),
		CASE(a_host_without_lldpd_loses_the_findings_that_were_mended),
		CASE(links_and_neighbours_are_left_to_the_state_of_the_nic),
		CASE(a_pulled_cable_adds_and_removes_nothing),
		CASE(the_gravest_fit_within_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
