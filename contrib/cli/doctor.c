#include <stdio.h>

#include "common/ceph/checks.h"
#include "common/host/ceph.h"
#include "contrib/cli/diagnoses.h"

/* A config that cannot be used gives way to the defaults, so that the other checks can run. */
static int examine_config(struct uf_cli *cli, struct uf_exam *exam)
{
	const char *path = uf_cli_flag(cli, UF_FLAG_CONFIG);
	struct uf_error err = { 0 };

	if (uf_config_load(path, &cli->config, &err) >= 0)
		return 0;
	UF_DIAGNOSE(
		exam, .check = "config", .subject = path ?: UF_CONFIG_PATH, .severity = UF_CRITICAL,
		.message = "The config cannot be used, so the other checks assume the defaults.",
		.evidence = uf_strdup(exam->arena, err.text),
		.remedy = "Correct the file, or name another with --config.");
	return uf_config_parse("defaults", "", &cli->config, &err) < 0 ? uf_cli_no_memory(cli) : 0;
}

static int examine_ceph(struct uf_cli *cli, struct uf_exam *exam)
{
	struct uf_ceph_config where = cli->config->ceph;
	struct uf_ceph ceph = { 0 };

	where.conf = uf_cli_flag(cli, UF_FLAG_CEPH_CONF) ?: where.conf;
	where.dump = uf_cli_flag(cli, UF_FLAG_CEPH_DUMP) ?: where.dump;

	int error = uf_ceph_read(&where, &ceph, &cli->err);

	if (!error)
		uf_examine_ceph(exam, &ceph, NULL);
	uf_arena_free(&ceph.arena);
	return error ? uf_cli_no_memory(cli) : 0;
}

static int run(struct uf_cli *cli)
{
	struct uf_exam exam = { .arena = &cli->arena };

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "doctor takes no arguments");

	int status = examine_config(cli, &exam) ?: examine_ceph(cli, &exam);

	if (status)
		return status;
	status = uf_diagnoses_print(cli, &exam.diagnoses);
	if (cli->format == UF_TABLE)
		puts("Checked: the config file, and Ceph's files if this host has any.\n"
		     "Not checked: NICs, lldpd, clusters and OpenSM.");
	return status;
}

const struct uf_command uf_doctor_command = {
	.name = "doctor",
	.summary = "Check this host's config and Ceph settings",
	.usage = "doctor [--ceph-conf FILE] [--ceph-dump FILE]\n",
	.help = "Says what is wrong, the evidence and the remedy, worst first. It needs no\n"
		"cluster and changes nothing. It exits with 1 for a warning or worse.\n",
	.examples = "doctor\ndoctor -o json\n",
	.flags = UF_TAKES(CEPH_CONF) | UF_TAKES(CEPH_DUMP),
	.loads_config = true,
	.run = run,
};
