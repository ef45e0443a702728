#include "common/inventory/nodes.h"

#include "common/base/text.h"
#include "common/infiniband/description.h"
#include "common/model/chips.h"

const char *uf_model_of_hca_type(const char *type)
{
	const struct uf_chip *chip = uf_chip_of_hca_type(type);

	return chip ? chip->name : type;
}

static const char *guid_text(struct uf_arena *arena, uint64_t guid)
{
	return guid ? uf_strdup(arena, uf_guid_text(guid).text) : NULL;
}

struct uf_device_details uf_node_details(struct uf_arena *arena, const char *fabric,
					 const struct uf_subnet *subnet,
					 const struct uf_ib_node *node)
{
	const struct uf_chip *chip = uf_chip_find(node->device_id);
	struct uf_device_details device = {
		.fabric = fabric,
		.id = guid_text(arena, node->guid),
		.description = uf_text_clean(arena, node->description),
		.system_guid = guid_text(arena, node->system_guid),
		.model = chip ? chip->name : NULL,
	};

	device.kind = uf_ib_node_kind(node, device.description);
	if (!device.model && node->device_id)
		device.model = uf_sprintf(arena, "0x%04x", node->device_id);
	if (node->kind == UF_IB_SWITCH) {
		device.lid = node->lid;
		return device;
	}
	UF_RESERVE(arena, &device.ports, node->n_ports);
	for (size_t i = 0; i < node->n_ports; i++) {
		const struct uf_ib_port *port = &subnet->ports[node->first_port + i];

		UF_APPEND(arena, &device.ports,
			  { port->number, .guid = guid_text(arena, port->guid), .lid = port->lid });
	}
	return device;
}
