#include "common/actions/permit.h"
#include "common/base/text.h"
#include "contrib/cli/daemons/details.h"
#include "contrib/cli/maintenance/rollout.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/terminal.h"
#include "contrib/cli/words.h"

static const char *const states[] = { [UF_STEP_PLANNED] = "Planned",
				      [UF_STEP_SKIPPED] = "Skipped",
				      [UF_STEP_FAILED] = "Failed",
				      [UF_STEP_DONE] = "Done" };

static cJSON *encode(const void *steps, size_t index)
{
	const struct uf_step *step = (const struct uf_step *)steps + index;
	const struct uf_device_details *device = step->device;
	const struct uf_pair members[] = {
		{ "device", device->name },
		{ "adapter", device->adapter },
		{ "id", device->id },
		{ "fabric", device->fabric },
		{ "firmware", step->firmware },
		{ "psid", step->psid },
		{ "state", states[step->state] },
		{ "message", step->message },
	};
	cJSON *item = cJSON_CreateObject();
	bool whole = item;

	for (size_t i = 0; i < UF_COUNT(members); i++)
		whole = whole && uf_document_add_text(item, members[i].key, members[i].value);
	if (whole)
		return item;
	cJSON_Delete(item);
	return NULL;
}

static int print(struct uf_cli *cli, struct uf_steps steps)
{
	static const struct uf_column columns[] = { { "DEVICE", false },  { "ID", true },
						    { "FABRIC", true },	  { "FROM", false },
						    { "PSID", false },	  { "STATE", false },
						    { "MESSAGE", false }, { 0 } };
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	uf_progress_end();
	if (uf_document_wanted(cli))
		return uf_document_print(cli, "steps", steps.n, encode, steps.items);
	UF_EACH (step, steps) {
		uf_table_add(&table, step->title);
		uf_table_add(&table, step->device->id);
		uf_table_add(&table, step->device->fabric);
		uf_table_add(&table, step->firmware);
		uf_table_add(&table, step->psid);
		uf_table_add(&table, states[step->state]);
		uf_table_add(&table, step->message);
	}
	uf_table_print(&table, cli->format);
	return 0;
}

static void tell(const struct uf_step *step, const char *message)
{
	uf_log(UF_LOG_INFO, "%s: %s", step->title, message);
}

static int64_t count(struct uf_steps steps, enum uf_step_state state)
{
	int64_t n = 0;

	UF_EACH (step, steps)
		n += step->state == state;
	return n;
}

/* 'status' is that of the run, if there was one. */
static int sum_up(struct uf_cli *cli, struct uf_steps steps, int status)
{
	int64_t planned = count(steps, UF_STEP_PLANNED), skipped = count(steps, UF_STEP_SKIPPED);
	bool yes = uf_cli_flag(cli, UF_FLAG_YES);

	UF_EACH (step, steps)
		if (step->state == UF_STEP_FAILED)
			return uf_cli_fail(cli, status ?: UF_EXIT_FINDINGS, "%s at %s: %s",
					   yes ? "stopped" : "this would stop", step->title,
					   step->message);
	if (!yes && planned && !uf_cli_flag(cli, UF_FLAG_DRY_RUN))
		uf_log(UF_LOG_INFO, "nothing was changed: add --yes to go ahead with %s",
		       uf_counted(&cli->arena, planned, "device"));
	if (status || !skipped)
		return status;
	return uf_cli_fail(cli, UF_EXIT_FINDINGS, "%s cannot be done from here",
			   uf_counted(&cli->arena, skipped, "device"));
}

static int plan(struct uf_cli *cli, struct uf_inventory *inventory, struct uf_rollout *rollout)
{
	const struct uf_strings names = { cli->arguments.items + 1, .n = cli->arguments.n - 1 };
	struct uf_details details = { 0 };
	struct uf_strings gaps = { 0 };
	struct uf_device_groups groups = { 0 };
	struct uf_strings chosen = cli->flags[UF_FLAG_GROUP];
	int status = uf_drains_read(cli, inventory, chosen.n ? &groups : NULL, &rollout->drains);

	status = status ?: uf_details_read(cli, inventory, &details, &gaps);
	status = status
			 ?: uf_rollout_choose(cli, inventory, &details, groups, names, chosen,
					      rollout);
	UF_EACH (gap, gaps)
		if (!status && !uf_cli_flag(cli, UF_FLAG_YES))
			uf_log(UF_LOG_WARNING, "%s", *gap);
	return status ?: uf_rollout_plan(cli, inventory, rollout);
}

static int read_request(struct uf_cli *cli, struct uf_rollout *rollout)
{
	const char *verb = cli->arguments.n ? cli->arguments.items[0] : NULL;
	bool upgrade = uf_same(verb, "upgrade"), dry_run = uf_cli_flag(cli, UF_FLAG_DRY_RUN);

	rollout->type = upgrade ? UF_FIRMWARE_UPGRADE : UF_FIRMWARE_RESET;
	rollout->image = uf_cli_flag(cli, UF_FLAG_IMAGE);
	if (!upgrade && !uf_same(verb, "reset"))
		return uf_cli_misuse(cli, "say upgrade or reset");
	if (cli->arguments.n == 1 && !cli->flags[UF_FLAG_GROUP].n)
		return uf_cli_misuse(cli, "name a switch or a host, or a DeviceGroup with --group");
	if (dry_run && uf_cli_flag(cli, UF_FLAG_YES))
		return uf_cli_misuse(cli, "give --dry-run or --yes, not both");
	if (uf_cli_flag(cli, UF_FLAG_FROM) && !dry_run)
		return uf_cli_misuse(cli,
				     "a file can only be planned for: give --dry-run with --from");
	if (dry_run && !rollout->image)
		return 0;
	if (cli->flags[UF_FLAG_IMAGE].n != upgrade)
		return uf_cli_misuse(cli, upgrade ? "an upgrade needs one --image"
						  : "a reset takes no --image");
	return upgrade && uf_permit_check_image(rollout->image, &cli->err) < 0 ? UF_EXIT_USAGE : 0;
}

static int run(struct uf_cli *cli)
{
	struct uf_inventory inventory = { 0 };
	struct uf_rollout rollout = { .tell = tell };
	int status = read_request(cli, &rollout) ?: plan(cli, &inventory, &rollout);

	if (!status) {
		status = uf_cli_flag(cli, UF_FLAG_YES) ? uf_rollout_run(cli, &rollout) : 0;
		status = print(cli, rollout.steps) ?: sum_up(cli, rollout.steps, status);
	}
	uf_inventory_free(&inventory);
	return status;
}

const struct uf_command uf_firmware_command = {
	.name = "firmware",
	.summary = "Upgrade or reset InfiniBand devices, one at a time",
	.usage = "firmware upgrade DEVICE...|--group GROUP --image NAME [--yes]\n"
		 "firmware reset SWITCH...|--group GROUP [--yes]\n",
	.help = "Without --yes it only prints its plan. With it, the OpenSM plugin first checks\n"
		"every device's PSID. Then each is drained, burned with mstflint, reset if it is\n"
		"a switch, and undrained. A busy host is refused, and the first failure ends it.\n"
		"\n"
		"A DEVICE is a switch, a host, HOST:NIC, a GUID, a glob or a host list. RoCE\n"
		"NICs, Ethernet switches and managed switches are out of the plugin's reach, and\n"
		"an adapter loads its new firmware only when its host reboots.\n",
	.examples = "# See what would be done to the spines\n"
		    "firmware upgrade 'spine-*' --image fw-Quantum-2-31_2012_1068.bin\n"
		    "# Reboot the switches of a DeviceGroup, one after the other\n"
		    "firmware reset --group rack-7 --yes\n",
	.takes = { UF_TAKES(GROUP), UF_TAKES(IMAGE), UF_TAKES(YES), UF_TAKES(DRY_RUN),
		   UF_TAKES(FROM), UF_TAKES_DAEMONS },
	.flag_help =
		(const char *const[UF_N_FLAGS]){
			[UF_FLAG_GROUP] = "the members of a DeviceGroup; repeatable",
			[UF_FLAG_YES] = "do it, and do not only print the plan",
			[UF_FLAG_DRY_RUN] = "only print the plan, which then needs no --image",
		},
	.run = run,
};
