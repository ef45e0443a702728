#include "common/base/log.h"
#include "common/maintenance/course.h"
#include "common/maintenance/target.h"
#include "contrib/cli/maintenance/drains.h"
#include "contrib/cli/maintenance/group-spec.h"
#include "contrib/cli/output/document.h"
#include "contrib/cli/output/outcome.h"
#include "contrib/cli/output/table.h"
#include "contrib/cli/words.h"

#define SAY(...) uf_outcome_add(cli, "devicegroup", name, __VA_ARGS__)

struct job {
	struct uf_cli *cli;
	struct uf_inventory inventory;
	struct uf_grounds grounds;
	struct uf_maintenances maintenances;
};

static int read_stored(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct uf_device_groups groups;
	int status = uf_drains_read(cli, &job->inventory, &groups, &job->maintenances);

	if (!status)
		job->grounds = uf_inventory_grounds(&cli->arena, &job->inventory, groups);
	return cli->arena.failed ? uf_cli_no_memory(cli) : status;
}

/* Listing */

struct listed {
	const struct uf_device_group *group;
	struct uf_group_members members;
};
struct listing UF_LIST(struct listed);

static bool add_members(cJSON *json, const struct uf_group_members *members)
{
	return uf_document_add_texts(json, "devices", members->devices) &&
	       uf_document_add_texts(json, "ports", members->ports) &&
	       uf_document_add_texts(json, "notFound", members->not_found);
}

static int print_document(struct uf_cli *cli, struct listing listing)
{
	cJSON *json = cJSON_CreateObject(), *items = cJSON_AddArrayToObject(json, "items");
	cJSON *members = cJSON_AddArrayToObject(json, "members");
	bool whole = items && members;

	UF_EACH (each, listing) {
		cJSON *item = whole ? cJSON_CreateObject() : NULL;

		whole = cJSON_AddItemToArray(members, item) &&
			uf_document_add_text(item, "name", each->group->meta.name) &&
			add_members(item, &each->members) &&
			cJSON_AddItemToArray(items,
					     uf_kind_encode(&uf_device_group_kind, each->group));
	}
	cli->arena.failed |= !whole;
	return uf_document_print_object(cli, json);
}

static void print_table(struct uf_cli *cli, struct listing listing)
{
	static const struct uf_column columns[] = {
		{ "NAME", false },	    { "DEVICES", false },
		{ "PORTS", false },	    { "NOT-FOUND", false },
		{ "DEVICE-ENTRIES", true }, { "PORT-ENTRIES", true },
		{ "SELECTOR", true },	    { 0 },
	};
	struct uf_table table = { .arena = &cli->arena, .columns = columns };

	UF_EACH (each, listing) {
		const struct uf_device_group_spec *spec = &each->group->spec;

		uf_table_add(&table, each->group->meta.name);
		uf_table_add_number(&table, (int64_t)each->members.devices.n);
		uf_table_add_number(&table, (int64_t)each->members.ports.n);
		uf_table_add(&table, uf_some_of(table.arena, each->members.not_found));
		uf_table_add(&table, uf_strings_join(table.arena, spec->devices, " "));
		uf_table_add(&table, uf_strings_join(table.arena, spec->ports, " "));
		uf_table_add(&table, uf_selector_text(table.arena, &spec->selector));
	}
	uf_table_print(&table, cli->format);
}

static int list(struct job *job)
{
	struct uf_cli *cli = job->cli;
	struct listing listing = { 0 };
	const struct uf_device_group *named;

	UF_EACH (name, cli->arguments) {
		if (uf_device_group_find(cli, job->grounds.groups, *name, &named))
			return UF_EXIT_USAGE;
		UF_APPEND(&cli->arena, &listing, { .group = named });
	}
	UF_EACH (group, job->grounds.groups)
		if (!cli->arguments.n)
			UF_APPEND(&cli->arena, &listing, { .group = group });
	UF_EACH (each, listing)
		if (uf_group_resolve(&cli->arena, &job->grounds, each->group, &each->members,
				     &cli->err) < 0)
			uf_log(UF_LOG_WARNING, "%s", cli->err.text);
	if (uf_document_wanted(cli))
		return print_document(cli, listing);
	if (listing.n || cli->format == UF_CSV)
		print_table(cli, listing);
	else
		uf_log(UF_LOG_INFO, "No DeviceGroups.");
	return 0;
}

/* Changing */

static void tell_of_drains(const struct job *job, const char *name, bool stays)
{
	struct uf_cli *cli = job->cli;

	UF_EACH (each, job->maintenances) {
		if (!uf_same(each->spec.device_group, name))
			continue;
		if (uf_maintenance_is_active(&each->status))
			SAY("is the target of the maintenance %s, which keeps the members that it "
			    "began with",
			    each->meta.name);
		else if (!each->status.phase || uf_same(each->status.reason, UF_REFUSED_NOT_FOUND))
			SAY("is awaited by the maintenance %s, which %s", each->meta.name,
			    stays ? "drains its members as soon as every entry matches"
				  : "cannot begin without it");
	}
}

static struct uf_strings only_in(struct uf_arena *arena, const struct uf_group_members *one,
				 const struct uf_group_members *other)
{
	struct uf_strings names = { 0 };

	UF_EACH (name, one->devices)
		if (!uf_set_has(other->devices, *name))
			uf_strings_add(arena, &names, *name);
	UF_EACH (name, one->ports)
		if (!uf_set_has(other->ports, *name))
			uf_strings_add(arena, &names, *name);
	return names;
}

static const char *size_of(struct uf_arena *arena, const struct uf_group_members *members)
{
	return uf_sprintf(arena, "%s and %s",
			  uf_counted(arena, (int64_t)members->devices.n, "device"),
			  uf_counted(arena, (int64_t)members->ports.n, "port"))
		       ?: "";
}

static int store(struct uf_cli *cli, const struct uf_device_group *stored,
		 const struct uf_device_group *group)
{
	const struct uf_kind *kind = &uf_device_group_kind;

	if (!stored)
		return uf_cluster_write(cli, kind, NULL, uf_kind_encode(kind, group));

	/* With the stored version, since the patch removes only the labels that were seen. */
	const struct uf_device_group seen = { .spec = stored->spec };
	const struct uf_device_group wanted = { .meta.resource_version =
							stored->meta.resource_version,
						.spec = group->spec };

	return uf_cluster_write(cli, kind, stored->meta.name,
				uf_merge_patch(kind->schema, &seen, &wanted));
}

static int tell_change(const struct job *job, const char *name,
		       const struct uf_group_members *before, const struct uf_group_members *after)
{
	struct uf_cli *cli = job->cli;
	struct uf_arena *arena = &cli->arena;
	struct uf_strings added = only_in(arena, after, before),
			  removed = only_in(arena, before, after);

	if (added.n)
		SAY("%s %s", cli->rehearsing ? "would gain" : "gained", uf_some_of(arena, added));
	if (removed.n)
		SAY("%s %s", cli->rehearsing ? "would lose" : "lost", uf_some_of(arena, removed));
	if (after->not_found.n)
		SAY("cannot be drained or upgraded while nothing matches %s",
		    uf_some_of(arena, after->not_found));
	tell_of_drains(job, name, true);
	if (!uf_document_wanted(cli))
		return 0;

	cJSON *json = cJSON_CreateObject();

	arena->failed |= !add_members(json, after) ||
			 !uf_document_add_texts(json, "added", added) ||
			 !uf_document_add_texts(json, "removed", removed);
	return uf_outcomes_print_within(cli, json);
}

static int set(struct job *job, const struct uf_device_group *group)
{
	struct uf_cli *cli = job->cli;
	const char *name = group->meta.name;
	const struct uf_device_group *stored = UF_FIND(job->grounds.groups, name);
	bool same = stored && uf_equal(&uf_device_group_spec_schema, &stored->spec, &group->spec);
	struct uf_group_members before = { 0 }, after;

	if (uf_group_resolve(&cli->arena, &job->grounds, group, &after, &cli->err) < 0)
		return UF_EXIT_USAGE;
	if (stored) /* One that is too large to list had no members. */
		uf_group_resolve(&cli->arena, &job->grounds, stored, &before, &cli->err);

	int status = same || uf_cli_flag(cli, UF_FLAG_FROM) ? 0 : store(cli, stored, group);

	if (status)
		return status;
	SAY("%s%s, with %s", uf_would_be(cli),
	    same     ? "left as it is"
	    : stored ? "changed"
		     : "created",
	    size_of(&cli->arena, &after));
	return tell_change(job, name, &before, &after);
}

static int drop(struct job *job, const char *name)
{
	struct uf_cli *cli = job->cli;
	const struct uf_device_group *stored;
	int status = uf_device_group_find(cli, job->grounds.groups, name, &stored);

	if (!status && !uf_cli_flag(cli, UF_FLAG_FROM))
		status = uf_cluster_delete(cli, &uf_device_group_kind, name);
	if (status)
		return status;
	SAY("%sdeleted with its totals, which leaves its members as they are", uf_would_be(cli));
	tell_of_drains(job, name, false);
	return 0;
}

static int obey(struct job *job)
{
	struct uf_cli *cli = job->cli;
	const char *verb = cli->arguments.n ? cli->arguments.items[0] : NULL;
	bool setting = uf_same(verb, "set"), deleting = uf_same(verb, "delete");

	cli->rehearsing = uf_cli_flag(cli, UF_FLAG_DRY_RUN);
	if (!setting && (cli->flags[UF_FLAG_DEVICE].n || cli->flags[UF_FLAG_PORT].n ||
			 cli->flags[UF_FLAG_SELECTOR].n))
		return uf_cli_misuse(cli, "--device, --port and --selector go only with set");
	if (!setting && !deleting)
		return cli->rehearsing ? uf_cli_misuse(cli, "--dry-run goes with set or delete")
				       : read_stored(job) ?: list(job);
	if (cli->arguments.n != 2 || !uf_is_object_name(cli->arguments.items[1]))
		return uf_cli_misuse(
			cli, "%s takes one name, of lower-case letters, digits, '-' and '.'", verb);
	if (uf_cli_flag(cli, UF_FLAG_FROM) && !cli->rehearsing)
		return uf_cli_misuse(cli, "a file cannot be changed: give --dry-run with --from");

	struct uf_device_group group = { .meta.name = cli->arguments.items[1] };

	if (deleting)
		return read_stored(job) ?: drop(job, group.meta.name);
	return uf_group_spec_read(cli, &group.spec) ?: read_stored(job) ?: set(job, &group);
}

static int run(struct uf_cli *cli)
{
	struct job job = { .cli = cli };
	int status = obey(&job);

	uf_grounds_clear(&job.grounds);
	uf_inventory_free(&job.inventory);
	return status;
}

const struct uf_command uf_device_group_command = {
	.name = "device-group",
	.summary = "List, set or delete named sets of devices and ports",
	.usage = "device-group [NAME...] [flags]\n"
		 "device-group set NAME --device|--port|--selector VALUE... [flags]\n"
		 "device-group delete NAME [flags]\n",
	.help = "A DeviceGroup gets totals of its own, and can be drained or upgraded as one.\n"
		"Its members are all that --device, --port and --selector name, and set replaces\n"
		"those that it had. A name may be an ID, a glob or a host list.\n",
	.examples = "# Who would be in it?\n"
		    "device-group set rack-7 --device 'gpu-[25-28]' --dry-run\n"
		    "# Some ports, and the devices that have a label\n"
		    "device-group set nfs --port 'leaf-01:[33-40]' --selector use=nfs\n",
	.takes = { UF_TAKES(FROM), UF_TAKES(DEVICE), UF_TAKES(PORT), UF_TAKES(SELECTOR),
		   UF_TAKES(DRY_RUN) },
	.flag_help =
		(const char *const[UF_N_FLAGS]){
			[UF_FLAG_DEVICE] = "switches or hosts, each whole; repeatable",
			[UF_FLAG_PORT] = "ports of a switch, or NICs of a host; repeatable",
		},
	.flag_values =
		(const char *const[UF_N_FLAGS]){
			[UF_FLAG_DEVICE] = "PATTERN", [UF_FLAG_PORT] = "DEVICE:PORT" },
	.run = run,
};
