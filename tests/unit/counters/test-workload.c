#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "common/machine/workload.h"

#define UID "1f0e4c1a-77b2-4c0e-9d55-0123456789ab"
#define UNIT_UID "1f0e4c1a_77b2_4c0e_9d55_0123456789ab"
#define HASH "0123456789abcdef0123456789abcdef"

TEST(cgroups)
{
	static const struct {
		const char *text, *uid, *job;
	} cases[] = {
		{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" UNIT_UID
		  ".slice/cri-containerd-" HASH HASH ".scope\n",
		  UID, "" },
		{ "0::/kubepods.slice/kubepods-pod" UNIT_UID ".slice/crio-1.scope\n", UID, "" },
		{ "0::/kubepods/besteffort/pod" UID "/" HASH HASH "\n", UID, "" },
		{ "12:rdma:/\n11:cpu,cpuacct:/kubepods/pod" UID "/c\n0::/\n", UID, "" },
		{ "4:memory:/system.slice/containerd.service/kubepods-burstable-pod" UNIT_UID
		  ".slice:cri-containerd:" HASH "\n",
		  UID, "" },
		{ "0::/../../pod" UID "/c\n", UID, "" },
		{ "0::/kubepods/burstable/pod" HASH "/c\n", HASH, "" },
		{ "0::/kubepods/pod" UID "/c/kubepods/pod" HASH "\n", UID, "" },
		{ "0::/system.slice/slurmstepd.scope/job_4711/step_0/user/task_0\n", "", "4711" },
		{ "7:freezer:/slurm_gpu01/uid_1000/job_12/step_batch\n", "", "12" },
		{ "0::/user.slice/job_12\n", "", "" },
		{ "0::/slurm/job_12\"} 1\n", "", "" },
		{ "0::/machine.slice/libpod-" HASH HASH ".scope/podman\n", "", "" },
		{ "0::/kubepods/pod" UID "x\n", "", "" },
		{ "", "", "" },
	};
	struct uf_arena arena = { 0 };

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		struct uf_workload workload = uf_workload_of(&arena, cases[i].text);

		assert_string_equal(uf_or(workload.pod_uid, ""), cases[i].uid);
		assert_string_equal(uf_or(workload.slurm_job, ""), cases[i].job);
	}
	uf_arena_free(&arena);
}

TEST(only_a_pods_own_log_names_it)
{
	struct uf_workload workload = { .pod_uid = UID };
	struct uf_arena arena = { 0 };

	uf_workload_name(&arena, &workload, "/var/log/pods/ml_other_" HASH "/c/0.log");
	uf_workload_name(&arena, &workload, "/var/log/pods/ml_" UID "_" HASH "/c/0.log");
	uf_workload_name(&arena, &workload, "/var/log/pods/ml_a\"b_" UID "/c/0.log");
	assert_null(workload.pod_name);
	uf_workload_name(&arena, &workload, "/var/log/pods/ml_train-0_" UID "/c/0.log");
	assert_string_equal(workload.pod_namespace, "ml");
	assert_string_equal(workload.pod_name, "train-0");
	uf_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups),
		cmocka_unit_test(only_a_pods_own_log_names_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
