#include "common/inventory/details.h"

#include "common/base/text.h"
#include "common/model/rows.h"

const char *const uf_device_kinds[] = {
	"", "switch", "adapter", "aggregationNode", "router", NULL
};
const char *const uf_unread_reasons[] = { "",	 "pending", "silent", "unsupported", "runsManager",
					  "off", NULL };

/* clang-format off */

#define T uf_membership
const struct uf_schema uf_membership_schema = SCHEMA(
	ROW("pkey", pkey, STRING),
	ROW("name", name, STRING),
	ROW("full", full, BOOL, ALWAYS),
);
#undef T

#define T uf_port_details
const struct uf_schema uf_port_details_schema = SCHEMA(
	ROW("number", number, INT),
	ROW("name", name, STRING),
	ROW("guid", guid, STRING),
	ROW("lid", lid, INT),
	ROW("pkeys", pkeys, LIST, .schema = &uf_membership_schema),
	ROW("aliasGUIDs", aliases, STRINGS),
	ROW("module", plug, OBJECT, .schema = &uf_plug_schema),
);
#undef T

#define T uf_device_details
const struct uf_schema uf_device_details_schema = SCHEMA(
	ROW("fabric", fabric, STRING),
	ROW("id", id, STRING),
	ROW("kind", kind, ENUM, .words = uf_device_kinds),
	ROW("name", name, STRING),
	ROW("rdmaDevice", adapter, STRING),
	ROW("description", description, STRING),
	ROW("systemGUID", system_guid, STRING),
	ROW("model", model, STRING),
	ROW("firmware", firmware, STRING),
	ROW("psid", psid, STRING),
	ROW("unread", unread, ENUM, .words = uf_unread_reasons),
	ROW("lid", lid, INT),
	ROW("ports", ports, LIST, .schema = &uf_port_details_schema),
);
#undef T

#define T uf_details
const struct uf_schema uf_details_schema = SCHEMA(
	ROW("devices", devices, LIST, .schema = &uf_device_details_schema),
);
#undef T

/* clang-format on */

/* Virtual machines may share a GUID, and an adapter may have none. */
static int compare(const void *a, const void *b)
{
	const struct uf_device_details *x = a, *y = b;
	int order = uf_text_compare(x->id, y->id) ?: uf_text_compare(x->fabric, y->fabric);

	return order ?: uf_text_compare(x->name, y->name) ?: uf_text_compare(x->adapter, y->adapter);
}

void uf_details_sort(struct uf_details *details)
{
	UF_SORT(details->devices, compare);
}

struct uf_device_details *uf_details_find(const struct uf_details *details, const char *fabric,
					  const char *id)
{
	struct uf_device_details *devices = details->devices.items;
	size_t low = 0, high = details->devices.n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (uf_text_compare(devices[middle].id, id) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; id && low < details->devices.n && uf_same(devices[low].id, id); low++)
		if (!fabric || uf_same(devices[low].fabric, fabric))
			return &devices[low];
	return NULL;
}

struct uf_port_details *uf_details_port(const struct uf_device_details *device, const char *name)
{
	for (size_t i = 0; device && name && i < device->ports.n; i++)
		if (uf_same(device->ports.items[i].name, name))
			return &device->ports.items[i];
	return NULL;
}

struct uf_port_details *uf_details_open_port(struct uf_arena *arena,
					     struct uf_device_details *device, int64_t number)
{
	UF_EACH (port, device->ports)
		if (port->number == number)
			return port;

	struct uf_port_details *port = UF_PUSH(arena, &device->ports);

	if (!port)
		return NULL;
	for (; port > device->ports.items && port[-1].number > number; port--)
		*port = port[-1];
	*port = (struct uf_port_details){ .number = number };
	return port;
}
