#include <stdio.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/ceph/checks.h"
#include "common/doctor/checks.h"
#include "common/doctor/setup.h"
#include "common/host/ceph.h"
#include "common/infiniband/guid-map.h"
#include "contrib/cli/cluster/cluster.h"
#include "contrib/cli/host/doctor-cluster.h"
#include "contrib/cli/host/doctor-opensm.h"
#include "contrib/cli/host/errand.h"
#include "contrib/cli/host/firmware.h"
#include "contrib/cli/host/here.h"
#include "contrib/cli/host/opensm-files.h"
#include "contrib/cli/output/diagnoses.h"

/* More than the limits of all that one errand asks of lldpd, the loader or a cluster. */
#define ERRAND_LIMIT_MS (45 * UF_SECOND)

struct errands UF_LIST(struct uf_errand *);

/* It and its parts are in the CLI's arena, since an errand may outlive the command. */
struct doctor {
	struct uf_cli *cli;
	struct uf_exam exam;
	struct uf_strings checked, unchecked;
	struct errands errands;

	/* What the errands leave, which may be read only if they ended. */
	struct uf_machine hardware;
	bool hardware_read, has_ceph, has_opensm;

	const struct uf_machine *machine; /* NULL if it is not known. */
	bool manages_subnet;
};

static struct uf_errand *start(struct doctor *doctor, const char *subject,
			       void (*run)(struct uf_exam *, void *), void *context)
{
	struct uf_errand *errand = UF_NEW(doctor->exam.arena, struct uf_errand, 1);

	if (!errand)
		return NULL;
	*errand = (struct uf_errand){ .subject = subject, .run = run, .context = context };
	UF_APPEND(doctor->exam.arena, &doctor->errands, errand);
	uf_errand_start(errand, ERRAND_LIMIT_MS);
	return errand;
}

static bool finish(struct doctor *doctor, struct uf_errand *errand)
{
	bool ended = errand && uf_errand_finish(errand, &doctor->exam);

	doctor->cli->thread_is_stuck |= errand && !ended;
	return ended;
}

static void note(struct doctor *doctor, const char *what, bool checked, const char *why_not)
{
	struct uf_arena *arena = doctor->exam.arena;

	if (checked)
		uf_strings_add(arena, &doctor->checked, what);
	else
		uf_strings_add(arena, &doctor->unchecked,
			       uf_sprintf(arena, "%s (%s)", what, why_not ?: "see above"));
}

/* A config that cannot be used gives way to the defaults, so that the other checks can run. */
static int load_config(struct uf_cli *cli, struct uf_exam *exam)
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

static void examine_hardware(struct uf_exam *exam, void *context)
{
	struct doctor *doctor = context;
	struct uf_machine *machine = &doctor->hardware;
	struct uf_cli cli = { .config = doctor->cli->config };

	if (uf_here_read(&cli, machine)) {
		UF_DIAGNOSE(exam, .check = "sysfs", .subject = cli.config->sysfs_root,
			    .severity = UF_CRITICAL,
			    .message = "The RDMA devices cannot be read, so no NIC was checked.",
			    .evidence = uf_strdup(exam->arena, cli.err.text),
			    .remedy = "Set sysfsRoot to where the host's /sys is mounted.");
		return;
	}
	if (machine->nics.n)
		uf_examine_lldpd(exam, machine, uf_here_listen(&cli, machine), !geteuid());
	uf_firmware_ask(machine, UF_MLX5_LIBRARY);
	exam->arena->failed |= machine->arena.failed;
	doctor->hardware_read = !machine->arena.failed;
	if (doctor->hardware_read)
		uf_examine_machine(exam, machine);
}

static void examine_ceph(struct uf_exam *exam, void *context)
{
	struct doctor *doctor = context;
	struct uf_ceph_config where = doctor->cli->config->ceph;
	struct uf_ceph ceph = { 0 };
	struct uf_error err;

	where.conf = uf_cli_flag(doctor->cli, UF_FLAG_CEPH_CONF) ?: where.conf;
	where.dump = uf_cli_flag(doctor->cli, UF_FLAG_CEPH_DUMP) ?: where.dump;
	if (uf_ceph_read(&where, &ceph, &err))
		exam->arena->failed = true;
	else
		uf_examine_ceph(exam, &ceph, doctor->machine);
	doctor->has_ceph = ceph.daemons.n || ceph.problems.n || ceph.has_dump;
	uf_arena_free(&ceph.arena);
}

static void examine_map(struct uf_exam *exam, const char *path, enum uf_guid_map_format format)
{
	struct uf_guid_map *map = NULL;
	struct uf_error err;

	if (path && uf_guid_map_load(path, format, &map, &err) < 0)
		UF_DIAGNOSE(exam, .check = "config", .subject = path, .severity = UF_CRITICAL,
			    .message = "A map that the config names cannot be used.",
			    .evidence = uf_strdup(exam->arena, err.text),
			    .remedy = "Correct the file, or take its key out of the config.");
	uf_guid_map_free(map);
}

static void examine_opensm(struct uf_exam *exam, void *context)
{
	struct doctor *doctor = context;
	const struct uf_cli *cli = doctor->cli;
	struct uf_opensm_search search = { .config = uf_cli_flag(cli, UF_FLAG_CONFIG),
					   .conf = uf_cli_flag(cli, UF_FLAG_OPENSM_CONF),
					   .binary = uf_cli_flag(cli, UF_FLAG_OPENSM) };
	struct uf_opensms managers = uf_opensms_find(exam->arena, &search);

	doctor->has_opensm = managers.n;
	UF_EACH (manager, managers)
		uf_examine_opensm(exam, manager);
	if (managers.n) {
		examine_map(exam, cli->config->infiniband.node_name_map, UF_NODE_NAME_MAP);
		examine_map(exam, cli->config->infiniband.host_map, UF_HOST_MAP);
	}
}

static void examine_host(struct doctor *doctor)
{
	const struct uf_config *config = doctor->cli->config;
	struct uf_errand *opensm = start(doctor, "OpenSM", examine_opensm, doctor);

	if (finish(doctor, start(doctor, "NICs", examine_hardware, doctor)) &&
	    doctor->hardware_read)
		doctor->machine = &doctor->hardware;

	const struct uf_machine *machine = doctor->machine;
	bool ceph_ended = finish(doctor, start(doctor, "Ceph", examine_ceph, doctor));
	bool opensm_ended = finish(doctor, opensm);

	doctor->manages_subnet = opensm_ended && doctor->has_opensm;
	/* A subnet manager's filters are for the hosts of its subnet. */
	uf_examine_config(&doctor->exam, config, doctor->manages_subnet ? NULL : machine);
	note(doctor, "the config", true, NULL);
	note(doctor, "NICs", machine && machine->ports.n, machine ? "no RDMA device" : NULL);
	note(doctor, "lldpd", machine && machine->nics.n, machine ? "no RoCE NIC" : NULL);
	note(doctor, "Ceph", ceph_ended && doctor->has_ceph, ceph_ended ? "none found" : NULL);
	note(doctor, "OpenSM", doctor->manages_subnet,
	     opensm_ended ? "none found for this config" : NULL);
}

/* What the hook would do in a cluster, if this host runs one. */
static unsigned hook_roles(const struct doctor *doctor, bool publishes_subnet)
{
	const struct uf_config *config = doctor->cli->config;
	const struct uf_machine *machine = doctor->machine;
	bool leads = config->eligible == UF_ELIGIBLE_YES;
	bool needed = config->in_storage_node || (machine && machine->nics.n);
	bool likely = !publishes_subnet && (leads || !machine || machine->ports.n);

	if (!needed && !likely)
		return 0;
	return (config->enabled ? UF_ROLE_HOOK : 0) | (leads ? UF_ROLE_LEADER : 0);
}

static unsigned publisher_roles(const struct uf_config *config)
{
	if (!config->enabled)
		return 0;
	return UF_ROLE_PUBLISHER | (config->eligible == UF_ELIGIBLE_NO ? 0 : UF_ROLE_LEADER);
}

/* A program that opens its API reads the Secret for that. */
static void add_endpoint_role(const struct uf_config *config, struct uf_visit *visit)
{
	visit->endpoint_secret =
		uf_or(visit->roles & UF_ROLE_PUBLISHER ? config->infiniband.metrics.secret_name
						       : config->metrics.secret_name,
		      NULL);
	if (visit->roles && visit->endpoint_secret)
		visit->roles |= UF_ROLE_ENDPOINT;
}

struct visits UF_LIST(struct uf_visit);

/* One for each kubeconfig that this host's programs would use. */
static struct visits plan_visits(struct doctor *doctor)
{
	struct uf_cli *cli = doctor->cli;
	const struct uf_config *config = cli->config;
	const char *chosen = uf_cli_flag(cli, UF_FLAG_KUBECONFIG);
	const char *publishers = config->infiniband.kubeconfig;
	bool publishes = doctor->manages_subnet || publishers;
	unsigned hook = hook_roles(doctor, publishes);
	unsigned publisher = publishes ? publisher_roles(config) : 0;
	struct visits visits = { 0 };
	struct uf_visit visit = {
		.context = uf_cli_flag(cli, UF_FLAG_CONTEXT),
		.node_name = config->node_name,
		.may_import = hook && !config->in_storage_node && doctor->machine &&
			      !doctor->machine->nics.n,
	};

	UF_EACH (cluster, config->clusters) {
		if (chosen && cluster != uf_cluster_choose(cli))
			continue;
		visit.subject = cluster->name && (!chosen || uf_same(chosen, cluster->kubeconfig))
					? uf_sprintf(&cli->arena, "cluster %s", cluster->name)
					: "cluster";
		visit.namespace = cluster->namespace;
		visit.kubeconfig = chosen ?: cluster->kubeconfig;
		visit.roles = hook | (publishers && !chosen ? 0 : publisher);
		if (chosen || !publishers || hook || cluster->kubeconfig)
			UF_APPEND(&cli->arena, &visits, visit);
	}
	if (publishers && !chosen)
		UF_APPEND(&cli->arena, &visits,
			  { "cluster of infiniband.kubeconfig", publishers, visit.context,
			    visit.namespace, .roles = publisher });
	UF_EACH (each, visits)
		if (each == visits.items || each->kubeconfig == publishers)
			add_endpoint_role(config, each);
	return visits;
}

static void examine_cluster(struct uf_exam *exam, void *visit)
{
	uf_examine_cluster(exam, visit);
}

static void examine_clusters(struct doctor *doctor)
{
	struct uf_arena *arena = doctor->exam.arena;
	struct visits visits = plan_visits(doctor);
	struct uf_errand **errands = UF_NEW(arena, struct uf_errand *, visits.n);

	if (arena->failed)
		return;
	for (size_t i = 0; i < visits.n; i++)
		errands[i] =
			start(doctor, visits.items[i].subject, examine_cluster, &visits.items[i]);
	for (size_t i = 0; i < visits.n; i++) {
		const struct uf_visit *visit = &visits.items[i];
		bool reached = finish(doctor, errands[i]) && visit->reached;

		note(doctor, visit->subject, reached, NULL);
		if (reached && !visit->roles)
			note(doctor, uf_sprintf(arena, "permissions in %s", visit->subject) ?: "",
			     false, "this host publishes nothing");
	}
}

static void print_summary(const struct doctor *doctor)
{
	struct uf_arena *arena = doctor->exam.arena;
	size_t to_mend = 0, unknown = 0;

	UF_EACH (diagnosis, doctor->exam.diagnoses) {
		to_mend += diagnosis->severity >= UF_WARNING;
		unknown += diagnosis->unknown;
	}
	printf("%zu to mend, %zu unknown.\n", to_mend, unknown);
	printf("Checked: %s.\n", uf_strings_join(arena, doctor->checked, ", ") ?: "");
	if (doctor->unchecked.n)
		printf("Not checked: %s.\n", uf_strings_join(arena, doctor->unchecked, ", ") ?: "");
}

/* A mistyped name must not pass for a host on which nothing is wrong. */
static int check_usage(struct uf_cli *cli)
{
	const char *binary = uf_cli_flag(cli, UF_FLAG_OPENSM);
	const char *conf = uf_cli_flag(cli, UF_FLAG_OPENSM_CONF);
	struct uf_opensm_build build = { 0 };

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "doctor takes no arguments");
	if (conf && access(conf, F_OK))
		return uf_cli_fail(cli, UF_EXIT_USAGE, "--opensm-conf: %s: %m", conf);
	if (binary)
		build = uf_opensm_build_read(&cli->arena, binary, NULL);
	return build.problem ? uf_cli_fail(cli, UF_EXIT_USAGE, "--opensm: %s", build.problem) : 0;
}

static int run(struct uf_cli *cli)
{
	struct doctor *doctor = UF_NEW(&cli->arena, struct doctor, 1);

	if (!doctor)
		return uf_cli_no_memory(cli);
	*doctor = (struct doctor){ .cli = cli, .exam.arena = &cli->arena };

	int status = check_usage(cli) ?: load_config(cli, &doctor->exam);

	if (status)
		return status;
	examine_host(doctor);
	examine_clusters(doctor);
	status = uf_diagnoses_print(cli, &doctor->exam.diagnoses);
	if (cli->format == UF_TABLE && !cli->arena.failed)
		print_summary(doctor);
	if (!cli->thread_is_stuck) {
		UF_EACH (errand, doctor->errands)
			uf_arena_free(&(*errand)->arena);
		uf_arena_free(&doctor->hardware.arena);
	}
	return status;
}

const struct uf_command uf_doctor_command = {
	.name = "doctor",
	.summary = "Check this host's NICs, Ceph, OpenSM and way to the cluster",
	.usage = "doctor [--ceph-conf FILE] [--ceph-dump FILE]\n"
		 "doctor [--opensm BINARY] [--opensm-conf FILE]\n",
	.help = "Says what is wrong, the evidence and the remedy, worst first. It needs no\n"
		"cluster and changes nothing. It exits with 1 for a warning or worse. Run it\n"
		"as root, or some answers will be unknown.\n",
	.examples = "doctor\ndoctor -o json\ndoctor --opensm unpacked/usr/sbin/opensm\n",
	.takes = { UF_TAKES(CEPH_CONF), UF_TAKES(CEPH_DUMP), UF_TAKES(OPENSM),
		   UF_TAKES(OPENSM_CONF) },
	.loads_config = true,
	.run = run,
};
