/* The checks of the config, lldpd and OpenSM, in the states that the lab cannot bring about. */
#include "tests/unit/unit.h"

#include <semaphore.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/doctor/opensm.h"
#include "common/doctor/setup.h"
#include "contrib/cli/host/errand.h"

static struct uf_arena arena;
static struct uf_exam exam = { .arena = &arena };

static int clear(void **state UF_UNUSED)
{
	uf_arena_free(&arena);
	exam.diagnoses = (struct uf_diagnoses){ 0 };
	return 0;
}

/* Takes the diagnoses out of the exam, and returns them as "CHECK=VERDICT ...". */
static const char *said(void)
{
	static const char *const words[] = { "none", "info", "warning", "minor", "critical" };
	struct uf_strings all = { 0 };

	UF_EACH (diagnosis, exam.diagnoses) {
		require(diagnosis->subject && diagnosis->message);
		require(diagnosis->evidence && diagnosis->remedy);
		require(!diagnosis->unknown || diagnosis->severity == UF_INFO);
		uf_strings_add(
			&arena, &all,
			uf_sprintf(&arena, "%s=%s", diagnosis->check,
				   diagnosis->unknown ? "unknown" : words[diagnosis->severity]));
	}
	exam.diagnoses = (struct uf_diagnoses){ 0 };
	return uf_strings_join(&arena, all, " ") ?: "";
}

#define GPU "rdmaNeighbor.gpuRdmaNicFilter: device=a\n"
#define STORAGE "rdmaNeighbor.storageRdmaNicFilter: device=b\n"
#define SERVER "inStorageNode: true\n"

TEST(filters_are_held_against_the_host)
{
	static const struct {
		const char *config;
		enum uf_nic_role role;
		bool ethernet;
		const char *expected;
	} cases[] = {
		{ "", UF_NIC_COMPUTE, true, "" },
		{ GPU, UF_NIC_COMPUTE, true, "" },
		{ GPU, UF_NIC_IGNORED, true, "config-filter=warning" },
		{ GPU, UF_NIC_IGNORED, false, "config-filter=unknown" },
		{ STORAGE, UF_NIC_STORAGE, true, "" },
		{ STORAGE, UF_NIC_COMPUTE, true, "config-filter=warning" },
		{ GPU STORAGE, UF_NIC_COMPUTE, true, "config-filter=info" },
		{ SERVER STORAGE, UF_NIC_STORAGE, true, "" },
		{ SERVER STORAGE, UF_NIC_IGNORED, true, "config-filter=warning" },
		{ SERVER GPU, UF_NIC_STORAGE, true, "config-filter=warning" },
		{ "rdmaNeighbor.enabled: false", UF_NIC_COMPUTE, true, "config-idle=info" },
	};

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		struct uf_rdma_port port = { "a", 1, cases[i].ethernet, .role = cases[i].role };
		struct uf_config *config;
		struct uf_error err;

		require(!uf_config_parse("test", cases[i].config, &config, &err));
		uf_examine_config(&exam, config, &(struct uf_machine){ .ports = { &port, 1, 1 } });
		assert_string_equal(said(), cases[i].expected);
		uf_config_free(config);
	}
}

TEST(each_fault_of_lldpd_has_its_remedy)
{
	static const struct {
		int error;
		const char *expected, *remedy;
	} cases[] = {
		{ ELIBACC, "lldpd-version=critical", "Install lldpd" },
		{ EPROTO, "lldpd-version=critical", "upgrade" },
		{ ECONNREFUSED, "lldpd-socket=critical", "enable --now" },
		{ EACCES, "lldpd-socket=unknown", "_lldpd" },
		{ EAGAIN, "lldpd-socket=critical", "restart" },
		{ ESHUTDOWN, "lldpd-socket=critical", "resume" },
		{ ENAMETOOLONG, "lldpd-socket=critical", "lldpd.socket" },
	};
	struct uf_machine_nic nic = { 0 };
	struct uf_machine machine = { .nics = { &nic, 1, 1 }, .lldpd_problem = "why" };

	for (size_t i = 0; i < UF_COUNT(cases); i++) {
		uf_examine_lldpd(&exam, &machine, -cases[i].error, false);
		require(exam.diagnoses.n);
		assert_contains(exam.diagnoses.items->remedy, cases[i].remedy);
		assert_string_equal(said(), cases[i].expected);
	}
	uf_examine_lldpd(&exam, &machine, 0, false);
	uf_examine_lldpd(&exam, &(struct uf_machine){ 0 }, -ECONNREFUSED, true);
	assert_string_equal(said(), "");
}

static const struct uf_opensm sound = {
	.pid = 7,
	.binary = { "/sbin/opensm", .version = "OpenSM 3.3.23" },
	.plugin = { "/lib/" UF_PLUGIN_FILE, .version = "OpenSM 3.3.23" },
	.conf = { "opensm.conf", .names_plugin = true, .config = "a", .config_is_ours = true },
	.plugin_found = UF_TRUE,
	.loaded = UF_TRUE,
};

static const char *verdicts(struct uf_opensm opensm)
{
	uf_examine_opensm(&exam, &opensm);
	return said();
}

TEST(what_cannot_be_read_of_opensm_is_unknown)
{
	struct uf_opensm hidden = sound;

	assert_string_equal(verdicts(sound), "");
	hidden.binary = (struct uf_opensm_build){ .problem = "not on PATH" };
	hidden.conf = (struct uf_opensm_conf){ "opensm.conf", .problem = "Permission denied" };
	hidden.plugin_found = hidden.loaded = UF_UNKNOWN;
	assert_string_equal(verdicts(hidden), "opensm-version=unknown opensm-plugin-file=unknown "
					      "opensm-conf=unknown opensm-loaded=unknown");
}

TEST(a_plugin_that_is_not_found_is_critical)
{
	struct uf_opensm opensm = sound;

	opensm.plugin_found = opensm.loaded = UF_FALSE;
	assert_string_equal(verdicts(opensm), "opensm-plugin-file=critical opensm-loaded=critical");
	opensm.plugin = (struct uf_opensm_build){ .problem = "No such file" };
	assert_string_equal(verdicts(opensm), "opensm-version=unknown opensm-plugin-file=critical "
					      "opensm-loaded=critical");
}

TEST(nvidias_manager_is_no_fault_unless_it_is_to_load_the_plugin)
{
	struct uf_opensm opensm = sound;

	opensm.binary.version = "OpenSM 4.9.0.MLNX20170607.280b8f7";
	opensm.loaded = UF_FALSE;
	assert_string_equal(verdicts(opensm), "opensm-version=critical");
	opensm.conf.names_plugin = false;
	uf_examine_opensm(&exam, &opensm);
	require(exam.diagnoses.n);
	assert_contains(exam.diagnoses.items->remedy, "import --scan --watch");
	assert_string_equal(said(), "opensm-version=info");
}

TEST(the_managers_of_two_ports_share_what_is_said_of_their_files)
{
	struct uf_opensm opensm = sound;

	opensm.plugin.version = "OpenSM 3.3.22";
	opensm.loaded = UF_FALSE;
	uf_examine_opensm(&exam, &opensm);
	opensm.pid++;
	assert_string_equal(verdicts(opensm), "opensm-version=critical opensm-loaded=critical "
					      "opensm-loaded=critical");
}

static void speak_when_posted(struct uf_exam *own, void *semaphore)
{
	sem_wait(semaphore);
	UF_DIAGNOSE(own, "spoken", "x", UF_WARNING, false, "", "", "");
}

TEST(an_errand_that_hangs_is_unknown)
{
	sem_t semaphore;
	struct uf_errand slow = { .subject = "slow", speak_when_posted, &semaphore }, quick = slow;

	sem_init(&semaphore, 0, 0);
	uf_errand_start(&slow, 1);
	assert_false(uf_errand_finish(&slow, &exam));
	assert_string_equal(said(), "time-limit=unknown");
	sem_post(&semaphore);
	pthread_join(slow.thread, NULL);

	sem_post(&semaphore);
	uf_errand_start(&quick, UF_HOUR);
	assert_true(uf_errand_finish(&quick, &exam));
	assert_string_equal(said(), "spoken=warning");
	uf_arena_free(&slow.arena);
	uf_arena_free(&quick.arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(filters_are_held_against_the_host),
		cmocka_unit_test(each_fault_of_lldpd_has_its_remedy),
		cmocka_unit_test(what_cannot_be_read_of_opensm_is_unknown),
		cmocka_unit_test(a_plugin_that_is_not_found_is_critical),
		cmocka_unit_test(nvidias_manager_is_no_fault_unless_it_is_to_load_the_plugin),
		cmocka_unit_test(the_managers_of_two_ports_share_what_is_said_of_their_files),
		cmocka_unit_test(an_errand_that_hangs_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, clear);
}
