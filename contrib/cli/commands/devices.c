#include "common/base/text.h"
#include "contrib/cli/daemons/catalog.h"
#include "k8s-sync/codec.h"

static const struct uf_column columns[] = {
	{ .title = "FABRIC" },
	{ .title = "DEVICE" },
	{ .title = "ADAPTER" },
	{ .title = "KIND" },
	{ .title = "STATE" },
	{ .title = "MODEL" },
	{ .title = "FIRMWARE" },
	{ .title = "PSID" },
	{ .title = "UNREAD", .wide = true },
	{ .title = "ID", .wide = true },
	{ .title = "SYSTEM-GUID", .wide = true },
	{ .title = "DESCRIPTION", .wide = true },
	{ 0 },
};

static void add_row(struct uf_table *table, const struct uf_entry *entry)
{
	const struct uf_device_details *device = entry->device;

	uf_table_add(table, entry->fabric);
	uf_table_add(table, entry->at.device);
	uf_table_add(table, entry->at.port);
	uf_table_add(table, uf_device_kinds[device->kind]);
	uf_table_add_state(table, entry);
	uf_table_add(table, uf_or(device->model, UF_UNKNOWN_CELL));
	uf_table_add(table, uf_or(device->firmware, UF_UNKNOWN_CELL));
	uf_table_add(table, uf_or(device->psid, UF_UNKNOWN_CELL));
	uf_table_add(table, uf_unread_reasons[device->unread]);
	uf_table_add(table, device->id);
	uf_table_add(table, device->system_guid);
	uf_table_add(table, device->description);
}

static cJSON *encode(const struct uf_entry *entry)
{
	struct uf_device_details device = *entry->device;

	device.model = uf_or(device.model, UF_UNKNOWN_CELL);
	device.firmware = uf_or(device.firmware, UF_UNKNOWN_CELL);
	device.psid = uf_or(device.psid, UF_UNKNOWN_CELL);
	device.ports.n = 0;

	cJSON *json = uf_encode(&uf_device_details_schema, &device, UF_ENCODE_PLAIN);

	if ((!entry->state ||
	     cJSON_AddStringToObject(json, "state", entry->state == UF_UP ? "up" : "down")) &&
	    cJSON_AddBoolToObject(json, "stale", entry->stale))
		return json;
	cJSON_Delete(json);
	return NULL;
}

static int run(struct uf_cli *cli)
{
	static const struct uf_catalog catalog = {
		.key = "devices",
		.noun = "devices",
		.list = uf_list_devices,
		.encode = encode,
		.columns = columns,
		.add_row = add_row,
		.from_probe = true,
	};

	return uf_catalog_run(cli, &catalog);
}

const struct uf_command uf_devices_command = {
	.name = "devices",
	.summary = "List switches and adapters, with their firmware",
	.usage = "devices [DEVICE...] [flags]\n",
	.help = "Firmware and PSID come from the probe on InfiniBand, and from each host's hook.\n"
		"What a device does not tell is 'unknown', and UNREAD says why.\n"
		"\n" UF_CATALOG_HELP,
	.examples = "devices 'gpu-[01-04]'\n"
		    "# Which adapters still need the upgrade?\n"
		    "devices --where model=ConnectX-7 --where 'firmware!=28.39.1002'\n",
	.takes = { UF_TAKES_CATALOG },
	.flag_help = uf_catalog_flag_help,
	.run = run,
};
