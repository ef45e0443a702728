/* /api/v1/inventory, with the ports' P_Keys and alias GUIDs. */
#include "common/base/text.h"
#include "common/infiniband/guid-index.h"
#include "k8s-sync/subnet/station.h"
#include "opensm-plugin/lookups.h"
#include "opensm-plugin/osm.h"

static const char *name_of(struct uf_arena *arena, const osm_subn_t *subn, ib_net16_t base)
{
	const cl_map_item_t *item = cl_qmap_get(&subn->prtn_pkey_tbl, base);
	const osm_prtn_t *partition = (const osm_prtn_t *)item;
	char name[sizeof(partition->name) + 1];

	if (item == cl_qmap_end(&subn->prtn_pkey_tbl))
		return NULL;
	uf_text_clean_into(name, sizeof(name), partition->name, sizeof(partition->name));
	return uf_strdup(arena, uf_or(name, NULL));
}

/* With allow_both_pkeys a table has a partition twice, and the port is a full member. */
static void add_pkey(struct uf_arena *arena, const osm_subn_t *subn, ib_net16_t pkey,
		     struct uf_memberships *memberships)
{
	ib_net16_t base = ib_pkey_get_base(pkey);
	bool full = ib_pkey_is_full_member(pkey);
	const char *text = uf_sprintf(arena, "0x%04x", cl_ntoh16(base));

	UF_EACH (known, *memberships)
		if (uf_same(known->pkey, text)) {
			known->full |= full;
			return;
		}
	UF_APPEND(arena, memberships, { text, name_of(arena, subn, base), full });
}

/* A table can have holes. */
static void add_pkeys(struct uf_arena *arena, const osm_subn_t *subn, const osm_physp_t *physp,
		      struct uf_port_details *port)
{
	for (size_t i = 0; i < cl_ptr_vector_get_size(&physp->pkeys.blocks); i++) {
		const ib_pkey_table_t *block = osm_pkey_tbl_block_get(&physp->pkeys, i);

		for (size_t j = 0; block && j < IB_NUM_PKEY_ELEMENTS_IN_BLOCK; j++)
			if (ib_pkey_get_base(block->pkey_entry[j]))
				add_pkey(arena, subn, block->pkey_entry[j], &port->pkeys);
	}
}

/* The table lists each port's own GUID too. */
static void add_aliases(struct uf_arena *arena, const cl_qmap_t *table, struct uf_guid_index ports)
{
	for (const cl_map_item_t *item = cl_qmap_head(table); item != cl_qmap_end(table);
	     item = cl_qmap_next(item)) {
		const osm_alias_guid_t *alias = (const osm_alias_guid_t *)item;
		uint64_t own = cl_ntoh64(alias->p_base_port->guid);
		uint64_t guid = cl_ntoh64(alias->alias_guid);
		struct uf_port_details *port = guid == own ? NULL : uf_guid_index_get(ports, own);

		if (port)
			uf_strings_add(arena, &port->aliases,
				       uf_strdup(arena, uf_guid_text(guid).text));
	}
}

static int add_tables(struct uf_query *query, struct uf_details *details)
{
	struct uf_arena *arena = &query->arena;
	osm_opensm_t *osm;
	struct uf_guid_index ports = { 0 };
	uint64_t guid;

	UF_EACH (device, details->devices)
		UF_EACH (port, device->ports)
			if (uf_guid_parse(port->guid, &guid))
				uf_guid_index_add(arena, &ports, guid, port);
	uf_guid_index_sort(&ports);

	int rc = uf_lookup_lock(query, UF_ANY_TIME, &osm);

	if (rc < 0)
		return rc;
	UF_EACH (entry, ports) {
		const osm_port_t *port = osm_get_port_by_guid(&osm->subn, cl_hton64(entry->guid));

		if (port && port->p_physp)
			add_pkeys(arena, &osm->subn, port->p_physp, entry->value);
	}
	add_aliases(arena, &osm->subn.alias_port_guid_tbl, ports);
	uf_lookup_unlock(query);
	UF_EACH (entry, ports)
		uf_strings_make_set(&((struct uf_port_details *)entry->value)->aliases);
	return 0;
}

int uf_lookup_inventory(struct uf_query *query)
{
	const struct uf_lookups *lookups = query->context;

	return uf_station_answer_inventory(lookups->shelf, query, add_tables);
}
