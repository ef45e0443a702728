#include "opensm-plugin/tables.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "opensm-plugin/osm.h"

/* Newer than OpenSM's headers: the bit of CapabilityMask2, and the place of the field. */
enum { HAS_SPEED_EXT2 = 1 << 11, SPEED_EXT2_SHIFT = 29, SPEED_EXT2_MASK = 3 };

static enum uf_ib_kind kind_of(const osm_node_t *node)
{
	switch (osm_node_get_type(node)) {
	case IB_NODE_TYPE_SWITCH:
		return UF_IB_SWITCH;
	case IB_NODE_TYPE_ROUTER:
		return UF_IB_ROUTER;
	default:
		return UF_IB_ADAPTER;
	}
}

/* 'base' has the capabilities and the LID. On a switch it is port 0. */
static void copy_port(struct uf_ib_port *port, const osm_physp_t *physp, const ib_port_info_t *base)
{
	const ib_port_info_t *info = &physp->port_info;
	struct uf_ib_rate_fields rate = {
		.width = info->link_width_active,
		.speed = info->link_speed >> 4,
		.fdr10 = physp->ext_port_info.link_speed_active & FDR10,
	};

	if (base->capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS)
		rate.speed_ext = info->link_speed_ext >> 4;
	if (base->capability_mask & IB_PORT_CAP_HAS_CAP_MASK2 &&
	    cl_ntoh16(base->capability_mask2) & HAS_SPEED_EXT2)
		rate.speed_ext2 =
			cl_ntoh32(info->link_rt_latency) >> SPEED_EXT2_SHIFT & SPEED_EXT2_MASK;
	uf_ib_port_set_rate(port, rate);
	port->lid = cl_ntoh16(base->base_lid);
	port->lmc = ib_port_info_get_lmc(base);
	port->inactive = (info->state_info1 & IB_PORT_STATE_MASK) != IB_LINK_ACTIVE;
}

/* OpenSM orders its nodes by their GUIDs as they are on the wire. */
static int compare_wire_guid(const void *key, const void *node)
{
	return UF_ORDER(*(const ib_net64_t *)key,
			cl_hton64(((const struct uf_ib_node *)node)->guid));
}

/* Joins the last port that was copied to its peer, if that has been copied too. */
static void join(struct uf_subnet *subnet, const osm_physp_t *physp)
{
	const osm_physp_t *remote = physp->p_remote_physp;
	ib_net64_t guid = osm_node_get_node_guid(remote->p_node);

	if (guid > osm_node_get_node_guid(physp->p_node) || remote->p_remote_physp != physp)
		return;

	const struct uf_ib_node *node = bsearch(&guid, subnet->nodes, subnet->n_nodes,
						sizeof(*subnet->nodes), compare_wire_guid);
	struct uf_ib_port *peer = node ? uf_subnet_port(subnet, node, remote->port_num) : NULL;

	if (peer) {
		peer->peer = subnet->n_ports - 1;
		subnet->ports[peer->peer].peer = peer - subnet->ports;
	}
}

static void count_ports(cl_map_item_t *item, void *count)
{
	*(size_t *)count += ((const osm_node_t *)item)->physp_tbl_size;
}

static void copy_node(cl_map_item_t *item, void *context)
{
	osm_node_t *from = (osm_node_t *)item;
	struct uf_subnet *subnet = context;
	struct uf_ib_node *node = &subnet->nodes[subnet->n_nodes++];
	bool is_switch = kind_of(from) == UF_IB_SWITCH;
	const osm_physp_t *zero = is_switch ? osm_node_get_physp_ptr(from, 0) : NULL;

	node->guid = cl_ntoh64(from->node_info.node_guid);
	node->system_guid = cl_ntoh64(from->node_info.sys_guid);
	node->device_id = cl_ntoh16(from->node_info.device_id);
	node->kind = kind_of(from);
	node->by_nvidia =
		cl_ntoh32(ib_node_info_get_vendor_id(&from->node_info)) == UF_NVIDIA_VENDOR_ID;
	node->lid = zero ? cl_ntoh16(zero->port_info.base_lid) : 0;
	node->first_port = subnet->n_ports;
	memcpy(node->description, from->node_desc.description, UF_DESCRIPTION_SIZE);

	for (unsigned number = 1; number < from->physp_tbl_size; number++) {
		const osm_physp_t *physp = osm_node_get_physp_ptr(from, number);

		if (!physp || !physp->p_remote_physp)
			continue;

		struct uf_ib_port *port = &subnet->ports[subnet->n_ports++];

		node->n_ports++;
		port->guid = is_switch ? 0 : cl_ntoh64(physp->port_guid);
		port->node = node - subnet->nodes;
		port->number = number;
		port->peer = UF_NO_PEER;
		copy_port(port, physp, &(zero ?: physp)->port_info);
		node->runs_manager |=
			(zero ?: physp)->port_info.capability_mask & IB_PORT_CAP_IS_SM;
		join(subnet, physp);
	}
}

static void note_origin(struct uf_sweep *sweep, const osm_subn_t *subn)
{
	const osm_port_t *port = osm_get_port_by_guid(subn, subn->sm_port_guid);

	sweep->node_guid = port ? cl_ntoh64(osm_node_get_node_guid(port->p_node)) : 0;
	sweep->port_guid = cl_ntoh64(subn->sm_port_guid);
	sweep->m_key = cl_ntoh64(subn->opt.m_key);
}

/* One that is only just starting will be a standby in a moment. */
static void count_standby(cl_map_item_t *item, void *count)
{
	uint8_t state = ib_sminfo_get_state(&((const osm_remote_sm_t *)item)->smi);

	*(unsigned *)count +=
		state == IB_SMINFO_STATE_STANDBY || state == IB_SMINFO_STATE_DISCOVERING;
}

/* Only for the sweeper: OpenSM frees its engines on its way out, while our threads still run. */
static struct uf_ib_manager describe_manager(const struct osm_opensm *osm)
{
	const char *engines = osm->subn.opt.routing_engine_names;
	struct uf_ib_manager manager = { .has_root_file = osm->subn.opt.root_guid_file != NULL };

	snprintf(manager.engines, sizeof(manager.engines), "%s", uf_or(engines, "minhop"));
	if (osm->routing_engine_used)
		snprintf(manager.engine, sizeof(manager.engine), "%s",
			 osm->routing_engine_used->name);
	cl_qmap_apply_func(&osm->subn.sm_guid_tbl, count_standby, &manager.standbys);
	return manager;
}

struct uf_subnet *uf_tables_copy_locked(struct osm_opensm *osm)
{
	const cl_qmap_t *table = &osm->subn.node_guid_tbl;
	size_t port_room = 0;

	cl_qmap_apply_func(table, count_ports, &port_room);

	struct uf_subnet *subnet = uf_subnet_new(cl_qmap_count(table), port_room);

	if (!subnet)
		return NULL;
	cl_qmap_apply_func(table, copy_node, subnet);
	if (osm->subn.subnet_initialization_error)
		snprintf(subnet->partial, sizeof(subnet->partial), "OpenSM's sweep had errors");
	return subnet;
}

static struct uf_subnet *copy_and_unlock(struct osm_opensm *osm, struct uf_sweep *sweep)
{
	struct uf_subnet *subnet = uf_tables_copy_locked(osm);

	if (subnet) {
		subnet->began_ms = sweep->began_ms;
		subnet->manager = sweep->manager;
		note_origin(sweep, &osm->subn);
	}
	cl_plock_release(&osm->lock);
	return subnet;
}

struct uf_subnet *uf_tables_copy(struct osm_opensm *osm, struct uf_sweep *sweep)
{
	cl_plock_acquire(&osm->lock);
	sweep->manager = describe_manager(osm);
	return copy_and_unlock(osm, sweep);
}

static bool try_lock(struct osm_opensm *osm)
{
	return !pthread_rwlock_tryrdlock(&osm->lock.lock);
}

struct uf_subnet *uf_tables_try_copy(struct osm_opensm *osm, struct uf_sweep *sweep)
{
	return try_lock(osm) ? copy_and_unlock(osm, sweep) : NULL;
}

int uf_tables_refresh_descriptions(struct osm_opensm *osm, struct uf_subnet *subnet)
{
	int changed = 0;

	if (!try_lock(osm))
		return -EBUSY;
	for (size_t i = 0; i < subnet->n_nodes; i++) {
		struct uf_ib_node *node = &subnet->nodes[i];
		const osm_node_t *from = osm_get_node_by_guid(&osm->subn, cl_hton64(node->guid));

		/* A node that a sweep has just found again has no description yet. */
		if (from && from->node_desc.description[0] &&
		    memcmp(node->description, from->node_desc.description, UF_DESCRIPTION_SIZE)) {
			memcpy(node->description, from->node_desc.description, UF_DESCRIPTION_SIZE);
			changed++;
		}
	}
	cl_plock_release(&osm->lock);
	return changed;
}

/* Of a switch, only the route to port 0 is kept current. */
static osm_physp_t *linked_port(osm_node_t *node)
{
	if (node && node->sw)
		return osm_node_get_physp_ptr(node, 0);
	for (unsigned number = 1; node && number < node->physp_tbl_size; number++) {
		osm_physp_t *physp = osm_node_get_physp_ptr(node, number);

		if (physp && physp->p_remote_physp)
			return physp;
	}
	return NULL;
}

bool uf_tables_awaits_answers(const struct osm_opensm *osm)
{
	return __atomic_load_n(&osm->stats.qp0_mads_outstanding, __ATOMIC_RELAXED);
}

int uf_tables_request_descriptions(struct osm_opensm *osm, const uint64_t *guids, size_t n)
{
	if (!try_lock(osm))
		return -EBUSY;
	for (size_t i = 0; i < n && osm->subn.sm_state == IB_SMINFO_STATE_MASTER; i++) {
		osm_physp_t *physp =
			linked_port(osm_get_node_by_guid(&osm->subn, cl_hton64(guids[i])));

		if (physp)
			osm_req_get_node_desc(&osm->sm, physp);
	}
	cl_plock_release(&osm->lock);
	return 0;
}

void uf_tables_request_sweep(struct osm_opensm *osm)
{
	__atomic_store_n(&osm->subn.force_heavy_sweep, TRUE, __ATOMIC_RELAXED);
	osm_sm_signal(&osm->sm, OSM_SIGNAL_SWEEP);
}

bool uf_tables_is_standby(const struct osm_opensm *osm)
{
	uint8_t state = __atomic_load_n(&osm->subn.sm_state, __ATOMIC_RELAXED);

	return state != IB_SMINFO_STATE_MASTER && state != IB_SMINFO_STATE_DISCOVERING;
}
