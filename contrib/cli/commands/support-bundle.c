#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/base/timing.h"
#include "common/config/values.h"
#include "common/snapshot/settings.h"
#include "contrib/cli/cluster/snapshot-file.h"
#include "contrib/cli/daemons/capture.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/flags.h"
#include "contrib/cli/output/flaws.h"
#include "contrib/cli/review/bundle-sources.h"
#include "contrib/cli/review/review.h"
#include "contrib/cli/words.h"
#include "k8s-sync/clock.h"

#define PART_LIMIT_MS (2 * UF_MINUTE)
#define LOG_LINES "50000"

#define WORDS(...)                                                      \
	((struct uf_strings){ .items = (const char *[]){ __VA_ARGS__ }, \
			      .n = UF_COUNT(((const char *[]){ __VA_ARGS__ })) })

struct job {
	struct uf_cli *cli;
	struct uf_bundle bundle;
	struct uf_review review;
	struct uf_bundled_opensms opensms;
	const char *bad_config; /* Why the defaults are in use. */
	int64_t ibdiagnet_ms;
};

/* Takes 'text', which is NULL if memory ran out. */
static void add_made(struct job *job, const char *name, const char *about, char *text)
{
	job->cli->arena.failed |= !text;
	if (text)
		uf_bundle_add(&job->bundle, name, about, text);
	free(text);
}

static char *findings_text(const struct uf_flaws *flaws)
{
	cJSON *json = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(json, "findings");
	bool whole = list;

	for (size_t i = 0; whole && i < flaws->n; i++)
		whole = cJSON_AddItemToArray(list, uf_flaw_encode(flaws, i));

	char *text = whole ? cJSON_Print(json) : NULL;

	cJSON_Delete(json);
	return text;
}

static void add_review(struct job *job)
{
	const struct uf_review *review = &job->review;

	if (review->no_snapshot)
		uf_bundle_lack(&job->bundle, "snapshot.json", review->no_snapshot);
	else
		add_made(job, "snapshot.json", "the fabrics, which any command reads with --from",
			 uf_snapshot_text(&review->snapshot));
	if (review->no_flaws)
		uf_bundle_lack(&job->bundle, "findings.json", review->no_flaws);
	else
		add_made(job, "findings.json", "unifabric check", findings_text(&review->flaws));
}

/* In a config that is not valid, a secret may be under any key. */
static void hide_values(struct uf_pairs settings)
{
	UF_EACH (setting, settings)
		setting->value = UF_REMOVED;
}

/* Only its settings, since a comment may hold anything. */
static void add_config(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_arena *arena = &cli->arena;
	const char *path = uf_cli_config_path(cli);
	struct uf_pairs settings = { 0 };
	struct uf_strings lines = { 0 };

	if (uf_settings_read(cli, &settings) < 0) {
		uf_bundle_lack(&job->bundle, "config.txt", uf_review_excuse(cli));
		return;
	}
	if (job->bad_config)
		hide_values(settings);
	UF_EACH (setting, settings)
		uf_strings_add(
			arena, &lines,
			uf_sprintf(arena, "%s: %s\n", setting->key, uf_or(setting->value, "")));
	uf_bundle_add(&job->bundle, "config.txt",
		      uf_sprintf(arena, "the settings in %s%s%s", path,
				 job->bad_config ? ", which cannot be used: " : "",
				 uf_or(job->bad_config, ""))
			      ?: "",
		      uf_strings_join(arena, lines, "") ?: "");
}

static void pass_on(struct uf_cli *cli, struct uf_strings *argv, enum uf_flag flag)
{
	UF_EACH (value, cli->flags[flag]) {
		uf_strings_add(&cli->arena, argv, uf_flag_name(flag));
		uf_strings_add(&cli->arena, argv, *value);
	}
}

static struct uf_strings copy_of(struct uf_arena *arena, struct uf_strings words)
{
	struct uf_strings copy = { 0 };

	UF_EACH (word, words)
		uf_strings_add(arena, &copy, *word);
	return copy;
}

static void add_command(struct job *job, const char *command, bool asks_daemons)
{
	struct uf_cli *cli = job->cli;
	struct uf_arena *arena = &cli->arena;
	struct uf_strings argv = copy_of(arena, WORDS("/proc/self/exe", command, "-o", "json"));
	const char *name = uf_sprintf(arena, "%s.json", command) ?: "";

	if (asks_daemons && !uf_cli_flag(cli, UF_FLAG_ENDPOINT) &&
	    (uf_cli_flag(cli, UF_FLAG_FROM) || !cli->client)) {
		uf_bundle_lack(&job->bundle, name, "there is no cluster or daemon to ask");
		return;
	}
	pass_on(cli, &argv, UF_FLAG_CONFIG);
	pass_on(cli, &argv, UF_FLAG_KUBECONFIG);
	pass_on(cli, &argv, UF_FLAG_CONTEXT);
	if (asks_daemons) {
		pass_on(cli, &argv, UF_FLAG_ENDPOINT);
		pass_on(cli, &argv, UF_FLAG_TOKEN_FILE);
		pass_on(cli, &argv, UF_FLAG_CA_FILE);
		pass_on(cli, &argv, UF_FLAG_SERVER_NAME);
	} else {
		pass_on(cli, &argv, UF_FLAG_OPENSM_CONF);
	}
	uf_bundle_add_output(&job->bundle, name, uf_sprintf(arena, "unifabric %s", command) ?: "",
			     argv, PART_LIMIT_MS, false);
}

static void add_opensms(struct job *job)
{
	struct uf_arena *arena = &job->cli->arena;

	if (!job->opensms.n)
		uf_bundle_lack(&job->bundle, "opensm.conf",
			       "no OpenSM was found on this host: --opensm-conf names one");
	for (size_t i = 0; i < job->opensms.n; i++) {
		const struct uf_bundled_opensm *opensm = &job->opensms.items[i];
		const char *stem = i ? uf_sprintf(arena, "opensm-%zu", i + 1) ?: "" : "opensm";
		const char *conf = uf_sprintf(arena, "%s.conf", stem) ?: "";
		const char *log = uf_sprintf(arena, "logs/%s.log", stem) ?: "";

		if (opensm->conf)
			uf_bundle_add(&job->bundle, conf,
				      uf_sprintf(arena, "the options in %s", opensm->conf_path)
					      ?: "",
				      opensm->conf);
		else
			uf_bundle_lack(&job->bundle, conf, uf_or(opensm->problem, ""));
		if (opensm->log_path)
			uf_bundle_add_file(&job->bundle, log, opensm->log_path, true);
		else
			uf_bundle_lack(&job->bundle, log, "OpenSM logs to no file");
	}
}

static void add_pods(struct job *job)
{
	struct uf_cli *cli = job->cli;
	const char *kubeconfig = uf_cluster_kubeconfig(cli);

	if (job->review.no_snapshot || uf_cli_flag(cli, UF_FLAG_FROM))
		return;

	struct uf_strings argv =
		copy_of(&cli->arena,
			WORDS("kubectl", "logs", "--namespace", cli->namespace, "--selector",
			      "app.kubernetes.io/name=unifabric,app.kubernetes.io/component=leader",
			      "--all-containers", "--prefix", "--timestamps", "--ignore-errors",
			      "--tail", LOG_LINES));

	if (kubeconfig)
		uf_strings_add(&cli->arena, &argv,
			       uf_sprintf(&cli->arena, "--kubeconfig=%s", kubeconfig));
	pass_on(cli, &argv, UF_FLAG_CONTEXT);
	uf_bundle_add_output(&job->bundle, "logs/pods.log",
			     "kubectl logs, of the pods that may lead", argv, PART_LIMIT_MS, false);
}

static void add_logs(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_strings given = cli->flags[UF_FLAG_LOG];

	uf_bundle_add_output(&job->bundle, "logs/journal.log",
			     "journalctl, of Unifabric, OpenSM and lldpd",
			     WORDS("journalctl", "--no-pager", "--quiet", "--utc",
				   "--output=short-iso-precise", "--lines", LOG_LINES,
				   "--unit=unifabric-*", "--unit=opensm*", "--unit=lldpd.service"),
			     PART_LIMIT_MS, false);
	add_pods(job);
	if (cli->config->outputs.file.path)
		uf_bundle_add_file(&job->bundle, "logs/events.log", cli->config->outputs.file.path,
				   true);
	for (size_t i = 0; i < given.n; i++)
		uf_bundle_add_file(
			&job->bundle,
			uf_sprintf(&cli->arena, "logs/%zu-%s", i + 1, basename(given.items[i]))
				?: "",
			given.items[i], true);
}

static const char *heading_of(struct uf_arena *arena, int64_t now_ms)
{
	struct utsname host = { 0 };

	uname(&host);
	return uf_sprintf(arena,
			  "Support bundle of Unifabric " PACKAGE_VERSION ", made at %s\n"
			  "on %s (%s %s, %s).\n\n"
			  "What was or looked like a secret now reads " UF_REMOVED ". Names,\n"
			  "addresses, GUIDs and serial numbers are as they were.\n",
			  uf_moment(arena, now_ms), host.nodename, host.sysname, host.release,
			  host.machine)
		       ?: "";
}

static int pack(struct job *job, int64_t now_ms)
{
	struct uf_cli *cli = job->cli;
	struct uf_bundle *bundle = &job->bundle;
	int rc = uf_bundle_open(bundle);

	if (!rc) {
		add_review(job);
		add_config(job);
		add_command(job, "doctor", false);
		add_command(job, "events", true);
		add_command(job, "top", true);
		add_opensms(job);
		add_logs(job);
		if (uf_cli_flag(cli, UF_FLAG_NO_IBDIAGNET))
			uf_bundle_lack(bundle, "ibdiagnet.txt", "--no-ibdiagnet was given");
		else
			uf_bundle_add_ibdiagnet(cli, bundle, job->ibdiagnet_ms);
		rc = uf_bundle_pack(bundle, heading_of(&cli->arena, now_ms));
	}
	uf_bundle_close(bundle);
	if (rc < 0)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "%s", bundle->err.text);
	UF_EACH (gap, bundle->gaps)
		uf_log(UF_LOG_INFO, "Not included: %s", *gap);
	uf_log(UF_LOG_INFO, "Packed %s. Read them before you pass them on: README.txt lists them.",
	       uf_counted(&cli->arena, bundle->contents.n, "file"));
	puts(bundle->path);
	return 0;
}

static int check_usage(struct uf_cli *cli, int64_t *ibdiagnet_ms)
{
	static const enum uf_flag files[] = { UF_FLAG_CONFIG, UF_FLAG_OPENSM_CONF, UF_FLAG_LOG };

	if (uf_cli_flag(cli, UF_FLAG_OUTPUT) || uf_same(uf_cli_flag(cli, UF_FLAG_FILE), "-"))
		return uf_cli_misuse(cli, "a bundle is a .tar.gz: name its file with -f");
	if (cli->arguments.n && *cli->arguments.items[0] != '-')
		return uf_cli_misuse(cli, "name the file with -f, and put ibdiagnet's options "
					  "after --");
	if (cli->arguments.n && uf_cli_flag(cli, UF_FLAG_NO_IBDIAGNET))
		return uf_cli_misuse(cli,
				     "with --no-ibdiagnet, nothing takes the options after --");
	UF_EACH (option, cli->arguments)
		if (uf_same(*option, "-o") || uf_after(*option, "--output_path"))
			return uf_cli_misuse(cli, "ibdiagnet writes into the bundle: leave out %s",
					     *option);
	for (size_t i = 0; i < UF_COUNT(files); i++)
		UF_EACH (path, cli->flags[files[i]])
			if (access(*path, F_OK))
				return uf_cli_fail(cli, UF_EXIT_USAGE, "%s: %m", *path);
	if (uf_parse_duration(uf_cli_flag(cli, UF_FLAG_TIMEOUT) ?: "10m", ibdiagnet_ms, &cli->err))
		return uf_wrap(&cli->err, UF_EXIT_USAGE, "--timeout");
	return *ibdiagnet_ms ? 0 : uf_cli_misuse(cli, "--timeout must be more than 0");
}

/* It is most needed where something is broken, so only a bad file of --from ends it. */
static int gather(struct job *job, struct uf_secrets *secrets)
{
	struct uf_cli *cli = job->cli;

	if (uf_config_load(uf_cli_flag(cli, UF_FLAG_CONFIG), &cli->config, &cli->err) < 0) {
		uf_log(UF_LOG_WARNING, "going on with the defaults: %s", cli->err.text);
		job->bad_config = uf_review_excuse(cli);
		if (uf_config_parse("defaults", "", &cli->config, &cli->err) < 0)
			return uf_cli_no_memory(cli);
	}

	int status = uf_review_take(cli, &job->review);

	if (job->review.no_snapshot && uf_cli_flag(cli, UF_FLAG_FROM))
		return status;
	if (job->bad_config)
		hide_values(job->review.snapshot.settings);
	uf_secrets_gather(cli, secrets);
	job->opensms = uf_opensms_gather(cli, secrets);
	return cli->arena.failed ? uf_cli_no_memory(cli) : 0;
}

static int run(struct uf_cli *cli)
{
	int64_t now_ms = uf_wall_ms();
	const char *name =
		uf_sprintf(&cli->arena, "unifabric-support-%s", uf_stamp(&cli->arena, now_ms))
			?: "";
	const char *path =
		uf_cli_flag(cli, UF_FLAG_FILE) ?: uf_sprintf(&cli->arena, "%s.tar.gz", name);
	struct uf_secrets secrets = { .arena = &cli->arena };
	struct job job = { cli, .bundle = { &cli->arena, &secrets, path, .name = name } };
	int status = check_usage(cli, &job.ibdiagnet_ms) ?: gather(&job, &secrets);

	status = status ?: pack(&job, now_ms);
	uf_review_clear(&job.review);
	return status;
}

const struct uf_command uf_support_bundle_command = {
	.name = "support-bundle",
	.summary = "Pack the topology, config, findings and logs, less secrets",
	.usage = "support-bundle [-f FILE] [flags] [-- IBDIAGNET-OPTION...]\n",
	.help = "Run it as root on the host in question. It writes a .tar.gz, prints its name,\n"
		"and sends it nowhere. What cannot be had is left out, with the reason. Keys,\n"
		"tokens and passwords are removed; names, addresses and serial numbers are not.\n"
		"If ibdiagnet is installed, it is run on the live fabric.\n",
	.examples = "support-bundle\n"
		    "# With one more log, and ibdiagnet on another adapter\n"
		    "support-bundle --log /var/log/kern.log -- -i mlx5_1 --get_cable_info\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(FILE), UF_TAKES(LOG), UF_TAKES(NO_IBDIAGNET),
		   UF_TAKES(TIMEOUT), UF_TAKES(OPENSM_CONF), UF_TAKES_DAEMONS },
	.flag_help =
		(const char *const[UF_N_FLAGS]){
			[UF_FLAG_FILE] = "default: unifabric-support-TIME.tar.gz",
			[UF_FLAG_TIMEOUT] = "how long ibdiagnet may run (default: 10m)" },
	.loads_config = true,
	.run = run,
};
