#include <stdio.h>

#include "common/base/text.h"
#include "contrib/cli/cluster/reading.h"
#include "contrib/cli/daemons/daemons.h"
#include "contrib/cli/daemons/sieve.h"
#include "contrib/cli/output/flaws.h"
#include "contrib/cli/review/checkup.h"

static bool has_fabric(const struct uf_inventory *inventory, const struct uf_cabling *cabling,
		       const char *name)
{
	UF_EACH (device, cabling->switches)
		if (uf_same((*device)->fabric, name))
			return true;
	return UF_FIND(inventory->fabrics, name);
}

static bool is_known(const struct uf_cabling *cabling, struct uf_flaws flaws, const char *glob)
{
	UF_EACH (flaw, flaws)
		if (uf_flaw_is_at(flaw, glob))
			return true;
	UF_EACH (each, cabling->cables) {
		const struct uf_cable_end *a = &(*each)->a, *b = &(*each)->b;

		if (uf_flaw_is_at(&(struct uf_flaw){ .at = { a->device, a->id, NULL },
						     .peer = { b->device, b->id, NULL } },
				  glob))
			return true;
	}
	return false;
}

static bool is_at_any(const struct uf_flaw *flaw, struct uf_strings globs)
{
	UF_EACH (glob, globs)
		if (uf_flaw_is_at(flaw, *glob))
			return true;
	return !globs.n;
}

/* A name that is mistyped must not pass for a device with no fault. */
static int narrow(struct uf_cli *cli, const struct uf_inventory *inventory,
		  const struct uf_cabling *cabling, const struct uf_sieve *sieve,
		  struct uf_flaws *flaws)
{
	const char *fabric = uf_cli_flag(cli, UF_FLAG_FABRIC);
	size_t kept = 0;

	if (fabric && !has_fabric(inventory, cabling, fabric))
		return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no fabric '%s'", fabric);
	UF_EACH (glob, sieve->devices)
		if (!is_known(cabling, *flaws, *glob))
			return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no device '%s'", *glob);
	UF_EACH (flaw, *flaws)
		if (flaw->severity >= sieve->least &&
		    ((flaw->unknown && !flaw->at.device) || is_at_any(flaw, sieve->devices)) &&
		    (!fabric || !flaw->fabric || uf_same(flaw->fabric, fabric)))
			flaws->items[kept++] = *flaw;
	flaws->n = kept;
	return 0;
}

static int print_roots(struct uf_cli *cli, struct uf_flaws advice)
{
	if (advice.n > 1)
		return uf_cli_misuse(cli, "there are several subnets: choose one with --fabric");
	if (!advice.n || !advice.items->roots.n)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS,
				   "there are no roots: that takes an InfiniBand subnet with hosts "
				   "and more than two switches");
	uf_log(UF_LOG_INFO, "%s. %s", advice.items->title, advice.items->message);
	UF_EACH (guid, advice.items->roots)
		puts(*guid);
	return 0;
}

static int choose(struct uf_cli *cli, struct uf_check_choice *choice)
{
	static const enum uf_flag apart[] = { UF_FLAG_ONLY,	UF_FLAG_SKIP,	UF_FLAG_DEVICE,
					      UF_FLAG_SEVERITY, UF_FLAG_OUTPUT, UF_FLAG_PLAN,
					      UF_FLAG_ROUTES };

	if (cli->arguments.n)
		return uf_cli_misuse(cli, "check takes no argument: give a scan with --from, and a "
					  "device with --device");
	if (!uf_cli_flag(cli, UF_FLAG_ROOT_GUIDS))
		return uf_checkup_choose(cli, choice);
	for (size_t i = 0; i < UF_COUNT(apart); i++)
		if (uf_cli_flag(cli, apart[i]))
			return uf_cli_misuse(cli,
					     "--root-guids prints a file, and no findings: only "
					     "--from and --fabric bear on it");
	uf_strings_add(&cli->arena, &choice->only, UF_CHECK_ENGINE);
	return 0;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct uf_cabling cabling = { 0 };
	struct uf_check_choice choice = { 0 };
	struct uf_flaws flaws = { 0 };
	struct uf_sieve sieve;
	int status = choose(cli, &choice) ?: uf_sieve_parse(cli, 0, &sieve);

	status = status ?: uf_inventory_load_cabling(cli, &inventory, &cabling);
	status = status ?: uf_checkup_run_chosen(cli, &inventory, &cabling, choice, &flaws);
	status = status ?: narrow(cli, &inventory, &cabling, &sieve, &flaws);
	if (!status) {
		*cli->err.text = '\0'; /* Findings are no error. */
		status = uf_cli_flag(cli, UF_FLAG_ROOT_GUIDS) ? print_roots(cli, flaws)
							      : uf_flaws_print(cli, flaws);
	}
	uf_cabling_clear(&cabling);
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_check_command = {
	.name = "check",
	.summary = "Check that the fabric is cabled and routed as it should be",
	.usage = "check [flags]\n"
		 "check --root-guids [--fabric NAME]\n",
	.help = "It compares each link, switch and host with its peers, and names the port to\n"
		"look at. Like findings are folded, except with -o. The status is 1 if one is a\n"
		"warning or worse. CHECKS are names or globs, joined by commas. CHECK:PLACE is\n"
		"that check at a device or SWITCH/PORT only. check.skip in the config lasts.\n"
		"\n"
		"Links:    slow-link, narrow-link, link-down, switch-down, link-errors,\n"
		"          loopback-cable, stray-cable\n"
		"Uplinks:  missing-uplink, crossed-uplink, uneven-uplinks, uplink-port-order,\n"
		"          oversubscription\n"
		"Hosts:    crossed-rail, missing-rail, missing-nic, host-port-order,\n"
		"          host-on-spine\n"
		"Identity: unnamed-adapter, unnamed-switch, duplicate-name, duplicate-guid,\n"
		"          duplicate-lid, mixed-firmware\n"
		"Routing:  routing-engine, routing-fallback, no-standby, unreachable,\n"
		"          routing-loop, uneven-routes\n"
		"Plans:    plan-missing, plan-misplaced, plan-conflict, plan-extra, plan-scope\n"
		"Sight:    incomplete\n",
	.examples = "# Is the fabric in this scan built right?\n"
		    "check --from scan.txt\n"
		    "# Is it cabled as planned?\n"
		    "check --plan cables.csv --only 'plan-*'\n"
		    "# All but what is known and meant\n"
		    "check --skip 'unnamed-adapter,host-on-spine:ufm-*'\n"
		    "# Write the root_guid_file for updn or ftree\n"
		    "check --root-guids > root-guids.conf\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(PLAN), UF_TAKES(ROUTES), UF_TAKES(ONLY), UF_TAKES(SKIP),
		   UF_TAKES(FABRIC), UF_TAKES(DEVICE), UF_TAKES(SEVERITY), UF_TAKES(ROOT_GUIDS),
		   UF_TAKES_DAEMONS },
	.flag_help =
		(const char *const[UF_N_FLAGS]){ [UF_FLAG_FABRIC] = "only this fabric's findings" },
	.reads_twins = true,
	.run = run,
};
