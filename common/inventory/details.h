/* What devices say of themselves beyond their cabling: firmware, modules, partitions and virtual
 * ports. It is in the manner of resources.h, so what is not known is absent. */
#pragma once

#include "common/model/schemas.h"

/* An entry of a port's table of P_Keys. */
struct uf_membership {
	const char *pkey; /* Without the top bit, as in "0x0012". */
	const char *name; /* The partition's, in OpenSM. */
	bool full;
};
struct uf_memberships UF_LIST(struct uf_membership);

/* A port is listed only if something is known of it. */
struct uf_port_details {
	int64_t number;	  /* On Ethernet, that of the RDMA port, which a bond's members share. */
	const char *name; /* As in struct uf_cable_end: a switch's port, or a host's NIC. */
	const char *guid;
	int64_t lid;
	struct uf_memberships pkeys;
	struct uf_strings aliases; /* The GUIDs of its virtual ports. */
	struct uf_plug plug;
};
struct uf_port_details_list UF_LIST(struct uf_port_details);

/* Why the probe has not learnt a device's firmware. */
enum uf_unread {
	UF_UNREAD_PENDING = 1,
	UF_UNREAD_SILENT,
	UF_UNREAD_UNSUPPORTED,
	UF_UNREAD_RUNS_MANAGER,
	UF_UNREAD_OFF,
};

/* A switch, a router or an adapter. One with ports on two fabrics is listed for each. */
struct uf_device_details {
	const char *fabric;	/* NULL for an adapter that only its host knows. */
	const char *id;		/* The node GUID or chassis ID. */
	enum uf_peer_kind kind; /* UF_PEER_HOST for an adapter, even one with no host. */
	const char *name;	/* A switch's name, or the FabricNode of an adapter's host. */
	const char *adapter;	/* The RDMA device, such as "mlx5_0". */
	const char *description, *system_guid;
	const char *model;    /* The chip, such as "ConnectX-7". */
	const char *firmware; /* Such as "28.39.1002". */
	const char *psid;
	enum uf_unread unread;
	int64_t lid;			   /* A switch's. */
	struct uf_port_details_list ports; /* By number. */
};
struct uf_device_details_list UF_LIST(struct uf_device_details);

struct uf_details {
	struct uf_device_details_list devices; /* In the order of uf_details_sort(). */
};

extern const struct uf_schema uf_details_schema, uf_device_details_schema, uf_port_details_schema,
	uf_membership_schema;

/* The words of JSON, such as "adapter" and "silent". They are "" for 0. */
extern const char *const uf_device_kinds[], *const uf_unread_reasons[];

/* By ID, byte by byte, and then by fabric. */
void uf_details_sort(struct uf_details *details);

/* Lends the device, or returns NULL. With a NULL 'fabric' it may be on any. */
struct uf_device_details *uf_details_find(const struct uf_details *details, const char *fabric,
					  const char *id);

/* Lends the port that has this name, or returns NULL. Takes a NULL 'device'. */
struct uf_port_details *uf_details_port(const struct uf_device_details *device, const char *name);

/* Lends the port that has this number, which is added in its place if need be. Returns NULL if
 * memory ran out. */
struct uf_port_details *uf_details_open_port(struct uf_arena *arena,
					     struct uf_device_details *device, int64_t number);
