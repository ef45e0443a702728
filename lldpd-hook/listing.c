#include "lldpd-hook/listing.h"

#include <lldp-const.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

static const char *text_of(struct uf_arena *arena, lldpctl_atom_t *atom, lldpctl_key_t key)
{
	return uf_text_clean(arena, lldpctl_atom_get_str(atom, key));
}

/* An ID that is neither an address nor text is spelt in hex. Cleaning would make two such IDs
 * equal, and liblldpctl has no string for some of their subtypes. */
static const char *id_of(struct uf_arena *arena, lldpctl_atom_t *atom, lldpctl_key_t key,
			 bool is_address)
{
	const char *address = is_address ? text_of(arena, atom, key) : NULL;
	size_t size = 0, printable = 0;
	const uint8_t *bytes = lldpctl_atom_get_buffer(atom, key, &size);
	char hex[UF_TEXT_LIMIT + 1] = "";

	if (address || !bytes)
		return address;
	while (printable < size && bytes[printable] >= ' ' && bytes[printable] <= '~')
		printable++;
	if (printable == size || (printable == size - 1 && !bytes[printable]))
		return uf_text_clean(arena, uf_strndup(arena, (const char *)bytes, size));
	for (size_t i = 0; i < MIN(size, sizeof(hex) / 2 - 1); i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return uf_strdup(arena, hex);
}

static const char *chassis_id(struct uf_arena *arena, lldpctl_atom_t *chassis)
{
	long subtype = lldpctl_atom_get_int(chassis, lldpctl_k_chassis_id_subtype);

	return id_of(arena, chassis, lldpctl_k_chassis_id,
		     subtype == LLDP_CHASSISID_SUBTYPE_LLADDR ||
			     subtype == LLDP_CHASSISID_SUBTYPE_ADDR);
}

static const char *port_id(struct uf_arena *arena, lldpctl_atom_t *port)
{
	long subtype = lldpctl_atom_get_int(port, lldpctl_k_port_id_subtype);

	return id_of(arena, port, lldpctl_k_port_id,
		     subtype == LLDP_PORTID_SUBTYPE_LLADDR || subtype == LLDP_PORTID_SUBTYPE_ADDR);
}

static void read_tlv(struct uf_arena *arena, lldpctl_atom_t *tlv, struct uf_dcb *dcb)
{
	static const uint8_t ieee_802_1[] = { 0x00, 0x80, 0xc2 };
	long subtype = lldpctl_atom_get_int(tlv, lldpctl_k_custom_tlv_oui_subtype);
	size_t size = 0;
	const uint8_t *bytes = lldpctl_atom_get_buffer(tlv, lldpctl_k_custom_tlv_oui, &size);

	if (!bytes || size != sizeof(ieee_802_1) || memcmp(bytes, ieee_802_1, size) != 0)
		return;
	bytes = lldpctl_atom_get_buffer(tlv, lldpctl_k_custom_tlv_oui_info_string, &size);
	if (bytes)
		uf_dcb_take_tlv(arena, dcb, (int)subtype, bytes, size);
}

/* lldpd does not know DCBX, and passes its TLVs on as they came. */
static struct uf_dcb dcb_of(struct uf_arena *arena, lldpctl_atom_t *port)
{
	lldpctl_atom_t *tlvs = lldpctl_atom_get(port, lldpctl_k_custom_tlvs), *tlv;
	struct uf_dcb dcb = { 0 };

	lldpctl_atom_foreach (tlvs, tlv)
		read_tlv(arena, tlv, &dcb);
	lldpctl_atom_dec_ref(tlvs);
	return dcb;
}

static bool read_neighbor(struct uf_arena *arena, lldpctl_atom_t *port, struct uf_heard_list *list)
{
	lldpctl_atom_t *chassis = lldpctl_atom_get(port, lldpctl_k_port_chassis), *address;

	if (!chassis)
		return false;

	lldpctl_atom_t *addresses = lldpctl_atom_get(chassis, lldpctl_k_chassis_mgmt);
	long enabled = lldpctl_atom_get_int(chassis, lldpctl_k_chassis_cap_enabled);
	long frame_size = lldpctl_atom_get_int(port, lldpctl_k_port_dot3_mfs);
	struct uf_heard heard = {
		.chassis_id = chassis_id(arena, chassis),
		.system_name = text_of(arena, chassis, lldpctl_k_chassis_name),
		.system_description = text_of(arena, chassis, lldpctl_k_chassis_descr),
		.port_id = port_id(arena, port),
		.port_description = text_of(arena, port, lldpctl_k_port_descr),
		.has_capabilities =
			lldpctl_atom_get_int(chassis, lldpctl_k_chassis_cap_available) > 0,
		.forwards = enabled > 0 && (enabled & (LLDP_CAP_BRIDGE | LLDP_CAP_ROUTER)),
		.ttl_s = lldpctl_atom_get_int(port, lldpctl_k_port_ttl),
		.changed_s = lldpctl_atom_get_int(port, lldpctl_k_port_age),
		.frame_size = MAX(frame_size, 0),
		.dcb = dcb_of(arena, port),
	};

	lldpctl_atom_foreach (addresses, address)
		uf_strings_add(arena, &heard.management_addresses,
			       text_of(arena, address, lldpctl_k_mgmt_ip));
	UF_APPEND(arena, list, heard);
	lldpctl_atom_dec_ref(addresses);
	lldpctl_atom_dec_ref(chassis);
	return true;
}

static bool read_port(struct uf_listing *listing, lldpctl_atom_t *interface)
{
	struct uf_arena *arena = &listing->arena;
	struct uf_listed_port listed = { .name = text_of(arena, interface,
							 lldpctl_k_interface_name) };
	lldpctl_atom_t *port = lldpctl_get_port(interface), *neighbor;
	lldpctl_atom_t *neighbors = lldpctl_atom_get(port, lldpctl_k_port_neighbors);
	bool ok = neighbors;

	/* A switch that also speaks CDP would be listed twice, under two IDs. */
	lldpctl_atom_foreach (neighbors, neighbor)
		if (listed.heard.n <= UF_NEIGHBOR_LIMIT &&
		    lldpctl_atom_get_int(neighbor, lldpctl_k_port_protocol) == LLDPD_MODE_LLDP)
			ok = ok && read_neighbor(arena, neighbor, &listed.heard);
	UF_APPEND(arena, &listing->ports, listed);
	lldpctl_atom_dec_ref(neighbors);
	lldpctl_atom_dec_ref(port);
	return ok;
}

static bool read_ports(struct uf_listing *listing, lldpctl_conn_t *connection,
		       struct uf_strings wanted)
{
	lldpctl_atom_t *interfaces = lldpctl_get_interfaces(connection), *interface;
	bool ok = interfaces;

	lldpctl_atom_foreach (interfaces, interface)
		if (ok && uf_strings_have(wanted, lldpctl_atom_get_str(interface,
								       lldpctl_k_interface_name)))
			ok = read_port(listing, interface);
	/* Reading a port is what shows that library and daemon match, so read at least one. */
	lldpctl_atom_foreach (interfaces, interface)
		if (ok && !listing->ports.n)
			ok = read_port(listing, interface);
	lldpctl_atom_dec_ref(interfaces);
	if (!ok || listing->ports.n)
		return ok;

	lldpctl_atom_t *template = lldpctl_get_default_port(connection);

	lldpctl_atom_dec_ref(template);
	return template != NULL;
}

bool uf_listing_read(struct uf_listing *listing, lldpctl_conn_t *connection,
		     struct uf_strings interfaces)
{
	lldpctl_atom_t *chassis = lldpctl_get_local_chassis(connection);

	if (!chassis)
		return false;
	listing->chassis_id = chassis_id(&listing->arena, chassis);
	lldpctl_atom_dec_ref(chassis);
	return read_ports(listing, connection, interfaces);
}
