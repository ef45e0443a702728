/* The lists of ports, cables, partitions and virtual ports: the cabling, with the details of each
 * end. */
#pragma once

#include "common/cabling/cables.h"
#include "common/inventory/details.h"

/* A port. The first four are as in struct uf_cable_end. */
struct uf_outlet {
	const char *device, *port, *id;
	enum uf_peer_kind kind;
	const char *guid;
	int64_t lid;
	struct uf_plug plug;
};

/* An item of any of the lists. Each list's schema has the fields that it uses. */
struct uf_entry {
	const char *fabric;
	struct uf_outlet at, peer;
	enum uf_link_state state;
	const char *width, *speed;
	bool stale;
	struct uf_membership membership;
	const char *alias;
	const struct uf_device_details *device; /* Only in the list of devices. */
};
struct uf_entries UF_LIST(struct uf_entry *);

extern const struct uf_schema uf_port_entry_schema, uf_cable_entry_schema, uf_member_entry_schema,
	uf_vport_entry_schema;

struct uf_entries_input {
	const struct uf_details *details; /* Joined. */
	const struct uf_cabling *cabling;
	const struct uf_cabling_input *resources; /* What the cabling was built from. */
};

/* The results live in 'arena', where a failure shows, and lend from the input. They are in order of
 * fabric, and then of device and port, with switches first. */
typedef struct uf_entries uf_entries_maker(struct uf_arena *arena,
					   const struct uf_entries_input *input);

uf_entries_maker uf_list_devices; /* One is up if any of its cables is. */
uf_entries_maker uf_list_ports;	  /* Those with no cable too, where they are known. */
uf_entries_maker uf_list_cables;  /* In the order of the cabling. */
uf_entries_maker uf_list_members; /* Of each partition, by P_Key first. */
uf_entries_maker uf_list_vports;

struct uf_pkey_summary {
	const char *fabric, *pkey, *name;
	int64_t full, limited; /* Ports. */
	struct uf_strings hosts;
};
struct uf_pkey_summaries UF_LIST(struct uf_pkey_summary);
extern const struct uf_schema uf_pkey_summary_schema;

/* Sums up some or all of uf_list_members(). */
struct uf_pkey_summaries uf_summarize_pkeys(struct uf_arena *arena, struct uf_entries members);
