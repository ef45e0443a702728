/* Which devices a rollout is of. */
#include "common/maintenance/target.h"
#include "contrib/cli/maintenance/rollout.h"
#include "contrib/cli/words.h"

struct picker {
	struct uf_cli *cli;
	struct uf_inventory *inventory;
	const struct uf_details *details;
	struct uf_grounds grounds;
	bool *picked; /* By the index in 'details'. */
};

static bool is_on_cable(const struct uf_device_details *device, const struct uf_cable *cable)
{
	return uf_cable_has_adapter(cable) && uf_same(cable->b.device, device->name) &&
	       uf_details_port(device, cable->b.port);
}

/* A switch takes its cables along, so those count only where ports were named. */
static bool is_chosen(const struct uf_choice *choice, const struct uf_device_details *device,
		      struct uf_cables cables)
{
	const struct uf_grounds *grounds = choice->grounds;

	if (device->kind == UF_PEER_SWITCH) {
		const struct uf_cabled_switch *box = uf_cabling_find(&grounds->cabling, device->id);

		return box && choice->marks.switches[box->index];
	}
	if (device->kind != UF_PEER_HOST || !device->name)
		return false;
	UF_EACH (cable, cables)
		if (is_on_cable(device, *cable))
			return true;

	const struct uf_host *host = UF_FIND(grounds->hosts, device->name);

	return host && choice->hosts[host - grounds->hosts.items];
}

/* 'spec' has either ports or the rest. Returns 0 or a negative errno. */
static int pick_members(struct picker *picker, const char *name, struct uf_device_group_spec spec)
{
	const struct uf_grounds *grounds = &picker->grounds;
	struct uf_arena scratch = { 0 };
	struct uf_choice choice = { &scratch, grounds, uf_marks_new(&scratch, grounds),
				    UF_NEW(&scratch, bool, grounds->hosts.n), &picker->cli->err };
	struct uf_cables cables = { 0 };
	int rc = scratch.failed
			 ? -ENOMEM
			 : uf_choose_members(&choice, &(struct uf_device_group){ .meta.name = name,
										 .spec = spec });

	for (size_t i = 0; rc == 0 && spec.ports.n && i < grounds->cabling.cables.n; i++)
		if (choice.marks.cables[i])
			UF_APPEND(&scratch, &cables, grounds->cabling.cables.items[i]);
	for (size_t i = 0; rc == 0 && i < picker->details->devices.n; i++)
		picker->picked[i] |= is_chosen(&choice, &picker->details->devices.items[i], cables);
	picker->cli->arena.failed |= scratch.failed;
	uf_arena_free(&scratch);
	return rc;
}

static int pick_group(struct picker *picker, struct uf_device_groups groups, const char *name)
{
	const struct uf_device_group *group;

	if (uf_device_group_find(picker->cli, groups, name, &group))
		return UF_EXIT_USAGE;

	const struct uf_device_group_spec *spec = &group->spec;
	const struct uf_device_group_spec whole = { spec->devices, .selector = spec->selector };
	bool has_whole = spec->devices.n || spec->selector.kind || spec->selector.tier ||
			 spec->selector.labels.n;

	if (spec->ports.n &&
	    pick_members(picker, name, (struct uf_device_group_spec){ .ports = spec->ports }) < 0)
		return UF_EXIT_USAGE;
	return (has_whole || !spec->ports.n) && pick_members(picker, name, whole) < 0
		       ? UF_EXIT_USAGE
		       : 0;
}

static int pick_named(struct picker *picker, const char *name)
{
	struct uf_cli *cli = picker->cli;
	const struct uf_host *host = uf_inventory_find_host(cli, picker->inventory, name);
	const struct uf_strings entry = { (const char *[]){ host ? host->meta.name : name },
					  .n = 1 };
	struct uf_guess guess = { .typed = name };
	uint64_t guid;
	const struct uf_device_details *device =
		uf_after(name, "0x") && uf_guid_parse(name, &guid)
			? uf_details_find(picker->details, NULL, uf_guid_text(guid).text)
			: NULL;

	if (device && device->name && device->kind == UF_PEER_HOST) {
		picker->picked[device - picker->details->devices.items] = true;
		return 0;
	}
	if (device && device->kind != UF_PEER_SWITCH)
		return uf_cli_fail(cli, UF_EXIT_FINDINGS,
				   "%s has no known host, so nobody can tell whether it is busy",
				   name);
	if (pick_members(picker, "", (struct uf_device_group_spec){ .devices = entry }) == 0 ||
	    pick_members(picker, "", (struct uf_device_group_spec){ .ports = entry }) == 0) {
		*cli->err.text = '\0';
		return 0;
	}
	UF_EACH (each, picker->details->devices)
		if (each->name)
			uf_guess_consider(&guess, each->name);
	return uf_cli_fail(cli, UF_EXIT_USAGE, "there is no switch, host or adapter '%s'%s", name,
			   uf_guess_hint(&cli->arena, &guess));
}

/* An adapter that is on two fabrics is listed twice, and is done once. */
static void add_steps(const struct picker *picker, struct uf_rollout *rollout)
{
	const struct uf_device_details *last = NULL;

	UF_EACH (device, picker->details->devices) {
		if (!picker->picked[device - picker->details->devices.items] ||
		    (last && device->id && uf_same(last->id, device->id) &&
		     !uf_same(last->fabric, UF_ETHERNET) && !uf_same(device->fabric, UF_ETHERNET)))
			continue;
		UF_APPEND(&picker->cli->arena, &rollout->steps, { .device = device });
		last = device;
	}
}

int uf_rollout_choose(struct uf_cli *cli, struct uf_inventory *inventory,
		      const struct uf_details *details, struct uf_device_groups groups,
		      struct uf_strings names, struct uf_strings group_names,
		      struct uf_rollout *rollout)
{
	int status = 0;
	struct picker picker = { cli, inventory, details,
				 uf_inventory_grounds(&cli->arena, inventory, groups),
				 UF_NEW(&cli->arena, bool, details->devices.n) };

	if (cli->arena.failed)
		status = uf_cli_no_memory(cli);
	UF_EACH (name, names)
		status = status ?: pick_named(&picker, *name);
	UF_EACH (name, group_names)
		status = status ?: pick_group(&picker, groups, *name);
	if (!status)
		add_steps(&picker, rollout);
	uf_grounds_clear(&picker.grounds);
	if (cli->arena.failed)
		return uf_cli_no_memory(cli);
	if (!status && !rollout->steps.n)
		return uf_cli_fail(cli, UF_EXIT_USAGE, "that names no switch and no adapter");
	return status;
}
