/* The events carry differences, which cannot be used. The first is the whole count. When another
 * tool clears one counter, the next is the whole count of all the others. None shows that a counter
 * is full. So the counters themselves are copied from PerfMgr's database, which has just stored
 * them, and whose lock is held throughout the event. */
#include "opensm-plugin/perfmgr.h"

#include "common/base/timing.h"
#include "common/infiniband/counters.h"
#include "opensm-plugin/osm.h"

#ifdef ENABLE_OSM_PERF_MGR

const char uf_perfmgr_advice[] =
	"OpenSM's PerfMgr is off, so there are no port counters: set 'perfmgr TRUE' and "
	"'perfmgr_sweep_time_s 30' in opensm.conf, and restart OpenSM";

/* PerfMgr then clears all the port's error counters, and tells of it with no event. */
static bool is_nearly_full(uint64_t value, unsigned bits)
{
	uint64_t most = (UINT64_C(1) << bits) - 1;

	return value >= (bits == 4 ? 10 : most - most / 4);
}

static void copy_errors(const perfmgr_db_err_reading_t *from, struct uf_reading *reading)
{
	const struct {
		enum uf_counter counter;
		uint64_t value;
	} values[] = {
		{ UF_TX_WAIT_TICKS, from->xmit_wait },
		{ UF_LINK_DOWNS, from->link_downed },
		{ UF_LINK_RECOVERIES, from->link_err_recover },
		{ UF_SYMBOL_ERRORS, from->symbol_err_cnt },
		{ UF_RX_ERRORS, from->rcv_err },
		{ UF_TX_DISCARDS, from->xmit_discards },
		{ UF_RX_REMOTE_ERRORS, from->rcv_rem_phys_err },
		{ UF_RX_RELAY_ERRORS, from->rcv_switch_relay_err },
		{ UF_RX_CONSTRAINT_ERRORS, from->rcv_constraint_err },
		{ UF_TX_CONSTRAINT_ERRORS, from->xmit_constraint_err },
		{ UF_INTEGRITY_ERRORS, from->link_integrity },
		{ UF_BUFFER_OVERRUNS, from->buffer_overrun },
		{ UF_VL15_DROPS, from->vl15_dropped },
	};

	for (size_t i = 0; i < UF_COUNT(values); i++) {
		unsigned bits = uf_ib_counter_bits(values[i].counter);

		uf_ib_counter_set(reading, values[i].counter, values[i].value, bits);
		reading->then_cleared |= is_nearly_full(values[i].value, bits);
	}
}

/* The database does not say how wide it is. A wide one is hardly ever read at just that value. */
static void copy_data(struct uf_reading *reading, enum uf_counter counter, uint64_t value)
{
	uf_ib_counter_set(reading, counter, value, value > UINT32_MAX ? 64 : 32);
}

bool uf_perfmgr_read(struct osm_opensm *osm, bool errors, const void *event_data,
		     struct uf_reading *reading)
{
	const osm_epi_port_id_t *id = event_data; /* Both events start with it. */
	const perfmgr_db_t *db = osm->perfmgr.db;

	/* A standby's PerfMgr reads the ports too. */
	if (__atomic_load_n(&osm->subn.sm_state, __ATOMIC_RELAXED) != IB_SMINFO_STATE_MASTER ||
	    !db || !id->port_num)
		return false;

	const cl_map_item_t *item = cl_qmap_get(&db->pc_data, id->node_guid);
	const db_node_t *node = (const db_node_t *)item;

	if (item == cl_qmap_end(&db->pc_data) || id->port_num >= node->num_ports)
		return false;

	const db_port_t *port = &node->ports[id->port_num];

	*reading = (struct uf_reading){ .key = { id->node_guid, id->port_num } };
	if (errors) {
		copy_errors(&port->err_previous, reading);
		return true;
	}
	copy_data(reading, UF_TX_BYTES, port->dc_previous.xmit_data);
	copy_data(reading, UF_RX_BYTES, port->dc_previous.rcv_data);
	copy_data(reading, UF_TX_PACKETS, port->dc_previous.xmit_pkts);
	copy_data(reading, UF_RX_PACKETS, port->dc_previous.rcv_pkts);
	return true;
}

/* OpenSM's console can change both. */
int64_t uf_perfmgr_interval_ms(const struct osm_opensm *osm)
{
	if (__atomic_load_n(&osm->perfmgr.state, __ATOMIC_RELAXED) != PERFMGR_STATE_ENABLED)
		return 0;
	return __atomic_load_n(&osm->perfmgr.sweep_time_s, __ATOMIC_RELAXED) * UF_SECOND;
}

#else

const char uf_perfmgr_advice[] = "this OpenSM has no PerfMgr, so there are no port counters: build "
				 "it with --enable-perf-mgr";

bool uf_perfmgr_read(struct osm_opensm *osm UF_UNUSED, bool errors UF_UNUSED,
		     const void *event_data UF_UNUSED, struct uf_reading *reading UF_UNUSED)
{
	return false;
}

int64_t uf_perfmgr_interval_ms(const struct osm_opensm *osm UF_UNUSED)
{
	return 0;
}

#endif
