/* The checks of NICs and their summary, with each allocation failing in turn. */
#include "tests/unit/memory/shortage.h"

#include "common/doctor/summary.h"
#include "common/ethernet/findings.h"
#include "tests/unit/doctor/rig.h"

static void examine(void *context UF_UNUSED)
{
	struct uf_arena arena = { 0 };
	struct uf_exam attempt = { .arena = &arena };
	struct uf_checkup checkup = { 0 };

	shortage_begin();
	uf_examine_machine(&attempt, &machine);
	uf_checkup_sum_up(&arena, &checkup, attempt.diagnoses);

	bool struck = shortage_end();

	if (arena.failed) {
		assert_true(struck);
	} else {
		assert_int_equal(attempt.diagnoses.n, exam.diagnoses.n);
		assert_int_equal(checkup.findings.n, 6);
	}
	uf_arena_free(&arena);
}

TEST(the_result_is_whole_or_the_failure_shows)
{
	rig_add_roce(6);
	rig_add_infiniband(2);
	NIC(0)->speed_mbps = 100000;
	NIC(0)->neighbor_frame_size = 1500;
	NIC(1)->dcb = (struct uf_dcb){ .pfc_known = true, .apps_known = true };
	NIC(1)->seen.neighbor = NIC(0)->seen.neighbor;
	NIC(1)->seen.bond = NIC(0)->seen.bond = "bond0";
	NIC(2)->seen.neighbor = NIC(3)->seen.neighbor = (struct uf_neighbor){ 0 };
	PORT(4)->gids.n = 0;
	rig_pull(5);
	PORT(6)->state = "INIT";
	assert_verdict("pfc", "warning eth1; unknown eth2, eth3");
	shortage_try_each(examine, NULL);
	rig_clear(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = { shortage_test(
		the_result_is_whole_or_the_failure_shows) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
