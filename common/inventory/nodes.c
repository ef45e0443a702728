#include "common/inventory/nodes.h"

#include <bsd/stdlib.h>

#include "common/base/text.h"
#include "common/infiniband/description.h"

/* NVIDIA's PCI device IDs, which NodeInfo repeats. */
static const char *chip_name(uint16_t id)
{
	static const struct {
		uint16_t id;
		const char *name;
	} chips[] = {
		{ 0x1003, "ConnectX-3" },      { 0x1007, "ConnectX-3 Pro" },
		{ 0x1011, "Connect-IB" },      { 0x1013, "ConnectX-4" },
		{ 0x1015, "ConnectX-4 Lx" },   { 0x1017, "ConnectX-5" },
		{ 0x1019, "ConnectX-5 Ex" },   { 0x101b, "ConnectX-6" },
		{ 0x101d, "ConnectX-6 Dx" },   { 0x101f, "ConnectX-6 Lx" },
		{ 0x1021, "ConnectX-7" },      { 0x1023, "ConnectX-8" },
		{ 0x673c, "ConnectX-2" },      { 0xa2d2, "BlueField" },
		{ 0xa2d6, "BlueField-2" },     { 0xa2dc, "BlueField-3" },
		{ 0xb924, "InfiniScale III" }, { 0xbd36, "InfiniScale IV" },
		{ 0xc738, "SwitchX" },	       { 0xcb20, "Switch-IB" },
		{ 0xcf08, "Switch-IB 2" },     { 0xd2f0, "Quantum" },
		{ 0xd2f2, "Quantum-2" },       { 0xcf09, "SHARP" },
		{ 0xd2f4, "Quantum-3" },
	};

	for (size_t i = 0; i < UF_COUNT(chips); i++)
		if (chips[i].id == id)
			return chips[i].name;
	return NULL;
}

const char *uf_model_of_hca_type(const char *type)
{
	return chip_name(strtonum(uf_or(uf_after(type, "MT"), "0"), 0, UINT16_MAX, NULL)) ?: type;
}

static const char *guid_text(struct uf_arena *arena, uint64_t guid)
{
	return guid ? uf_strdup(arena, uf_guid_text(guid).text) : NULL;
}

static enum uf_peer_kind kind_of(const struct uf_ib_node *node, const char *description)
{
	if (node->kind != UF_IB_ADAPTER)
		return node->kind == UF_IB_SWITCH ? UF_PEER_SWITCH : UF_PEER_ROUTER;
	return uf_is_aggregation_node(description, node->device_id) ? UF_PEER_AGGREGATION
								    : UF_PEER_HOST;
}

struct uf_device_details uf_node_details(struct uf_arena *arena, const char *fabric,
					 const struct uf_subnet *subnet,
					 const struct uf_ib_node *node)
{
	struct uf_device_details device = {
		.fabric = fabric,
		.id = guid_text(arena, node->guid),
		.description = uf_text_clean(arena, node->description),
		.system_guid = guid_text(arena, node->system_guid),
		.model = chip_name(node->device_id),
	};

	device.kind = kind_of(node, device.description);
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
