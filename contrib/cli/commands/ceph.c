#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/ceph/settings.h"
#include "common/host/rack.h"
#include "contrib/cli/host/here.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/terminal.h"

/* Ceph knows a host by its name up to the first dot, whatever Kubernetes calls it. */
static int find_host(struct uf_cli *cli, const char **host)
{
	char name[HOST_NAME_MAX + 1] = "";

	gethostname(name, sizeof(name) - 1);
	*host = uf_strndup(&cli->arena, name, strcspn(name, "."));
	if (uf_is_crush_name(*host))
		return 0;
	return uf_cli_fail(cli, UF_EXIT_FINDINGS, "CRUSH does not take the host name '%s'", name);
}

static int print_config(struct uf_cli *cli, const struct uf_machine *machine,
			enum uf_ceph_stack stack)
{
	struct uf_ceph_settings settings;
	struct uf_pairs pairs = { 0 };
	const char *host = NULL;
	int status = uf_cli_flag(cli, UF_FLAG_COMMANDS) ? find_host(cli, &host) : 0;

	if (status)
		return status;
	if (uf_ceph_settings(&cli->arena, machine, stack, &settings, &cli->err) < 0)
		return UF_EXIT_FINDINGS;
	if (uf_document_wanted(cli)) {
		UF_EACH (setting, settings)
			UF_APPEND(&cli->arena, &pairs, { setting->key, setting->value });
		return uf_document_print_pairs(cli, pairs);
	}
	if (stack == UF_STACK_UCX)
		puts("# async+ucx needs a Ceph that was built with the UCX patches.");
	puts(host ? "# Daemons need these in their files too, to reach the monitors." : "[global]");
	UF_EACH (setting, settings) {
		if (!host)
			printf("%s = %s\n", setting->key, setting->value);
		else
			printf("ceph config set global%s%s %s %s\n",
			       setting->per_host ? "/host:" : "", setting->per_host ? host : "",
			       setting->key, setting->value);
	}
	return 0;
}

/* Returns why the host's neighbours are not known, or NULL. */
static const char *look_around(struct uf_cli *cli, struct uf_machine *machine)
{
	if (uf_here_read(cli, machine))
		return uf_strdup(&cli->arena, cli->err.text) ?: "out of memory";
	if (uf_here_listen(cli, machine) < 0)
		return machine->lldpd_problem ?: "out of memory";
	return NULL;
}

/* Takes what is heard now if that is the whole rack, and else what was heard last. */
static int find_rack(struct uf_cli *cli, struct uf_machine *machine, const char **rack)
{
	struct uf_arena *arena = &cli->arena;
	const char *blindness = look_around(cli, machine);
	const char *path = uf_rack_path(arena, cli->config->state_dir);
	struct uf_rack_links stored = { 0 }, heard;
	struct uf_error why;

	if (!path)
		return uf_cli_no_memory(cli);

	int loaded = uf_rack_load(arena, path, &stored, &why);
	const char *before = stored.n ? uf_rack_name(arena, stored) : NULL;

	if (loaded < 0 && loaded != -ENOENT)
		uf_log(UF_LOG_WARNING, "%s", why.text);
	if (!blindness && uf_rack_observe(arena, machine->nics, stored, &heard, &why) < 0)
		blindness = why.text;
	if (blindness && !before)
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE,
				   "the rack is not known, and %s holds none: %s", path, blindness);
	*rack = blindness ? before : uf_rack_name(arena, heard);
	if (!*rack)
		return uf_cli_no_memory(cli);
	if (blindness) {
		uf_log(UF_LOG_WARNING, "keeping the rack in %s: %s", path, blindness);
		return 0;
	}
	if (before && !uf_same(before, *rack))
		uf_log(UF_LOG_WARNING, "the rack was %s, and Ceph moves no existing host by itself",
		       before);
	if (loaded != -ENOTSUP && uf_rack_save(arena, path, heard, &why) < 0)
		uf_log(UF_LOG_WARNING, "the rack will not be remembered: %s", why.text);
	return 0;
}

/* A hook that fails ends whatever called it. Only an OSD's place is worth that. */
static int print_location(struct uf_cli *cli, struct uf_machine *machine)
{
	const char *host, *rack = NULL, *type = uf_cli_flag(cli, UF_FLAG_TYPE) ?: "osd";
	int status = find_host(cli, &host);

	if (status)
		return status;
	status = find_rack(cli, machine, &rack);
	if (status && uf_same(type, "osd"))
		return status;
	if (status)
		uf_log(UF_LOG_WARNING, "%s", cli->err.text);
	*cli->err.text = '\0';
	if (uf_document_wanted(cli)) {
		struct uf_pair pairs[] = { { "root", "default" },
					   { "rack", rack },
					   { "host", host } };

		return uf_document_print_pairs(
			cli, (struct uf_pairs){ pairs, UF_COUNT(pairs), UF_COUNT(pairs) });
	}
	printf("root=default%s%s host=%s\n", rack ? " rack=" : "", rack ?: "", host);
	return 0;
}

static int run(struct uf_cli *cli)
{
	const char *form = uf_strings_join(&cli->arena, cli->arguments, " ");
	bool ucx = uf_same(form, "config") || uf_same(form, "config ucx");
	struct uf_machine machine = { 0 };
	int status;

	if (cli->format == UF_CSV)
		status = uf_cli_misuse(cli, "ceph does not print CSV");
	else if (uf_same(form, "crush-location"))
		status = print_location(cli, &machine);
	else if (ucx || uf_same(form, "config rdma"))
		status = uf_here_read(cli, &machine)
				 ?: print_config(cli, &machine, ucx ? UF_STACK_UCX : UF_STACK_RDMA);
	else
		status = uf_cli_misuse(
			cli, "give 'config', 'config ucx', 'config rdma' or 'crush-location'");
	uf_arena_free(&machine.arena);
	return status;
}

const struct uf_command uf_ceph_command = {
	.name = "ceph",
	.summary = "Print Ceph's RDMA settings, or this host's CRUSH location",
	.usage = "ceph config [ucx|rdma] [--commands]\n"
		 "ceph crush-location\n",
	.help = "Both follow from this host's storage NICs, and neither changes Ceph.\n"
		"crush-location names the rack after the leaf switches, and remembers it under\n"
		"stateDir for the times when a link or lldpd is down. Ceph can run it as its\n"
		"crush_location_hook through the program unifabric-crush-location.\n",
	.examples = "# The lines for ceph.conf\n"
		    "ceph config\n"
		    "# The same for the monitors, and for a Ceph without UCX\n"
		    "ceph config rdma --commands\n"
		    "# Which rack is this host in?\n"
		    "ceph crush-location\n",
	.takes = { UF_TAKES(COMMANDS), UF_TAKES(CLUSTER), UF_TAKES(ID), UF_TAKES(TYPE) },
	.run = run,
};
