#include "tests/unit/memory/manager.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "k8s-sync/client/child.h"
#include "k8s-sync/clock.h"
#include "opensm-plugin/question.h"
#include "tests/unit/memory/shortage.h"

enum { LEAF_GUID = 0x100, LEAF_LID = 1, PORTS = 3 };

struct manager manager;

/* The child is cat(1), which passes on our answers. */
static struct {
	const struct uf_child *child;
	int questions, answers;
} probe = { .questions = -1, .answers = -1 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__typeof__(uf_child_start_fed) __real_uf_child_start_fed, __wrap_uf_child_start_fed;

static void close_probe(void)
{
	close(probe.questions);
	close(probe.answers);
	probe.questions = probe.answers = -1;
}

int __wrap_uf_child_start_fed(struct uf_child *child, char *const argv[] UF_UNUSED,
			      char *const envp[], int input, struct uf_error *err)
{
	int ends[2];

	close_probe();
	require(!pipe2(ends, O_CLOEXEC));
	probe.child = child;
	probe.questions = fcntl(input, F_DUPFD_CLOEXEC, 0);
	probe.answers = ends[1];

	int rc = __real_uf_child_start_fed(child, (char *[]){ "cat", NULL }, envp, ends[0], err);

	close(ends[0]);
	return rc;
}

void manager_probe(void)
{
	struct uf_question question;
	struct uf_answer answer = { LEAF_GUID, .reached = true, .complete = true };

	if (recv(probe.questions, &question, sizeof(question), MSG_DONTWAIT) <= 0 ||
	    !probe.child->pid)
		return;
	assert_int_equal(question.guid, LEAF_GUID);
	for (size_t i = 0; i < UF_COUNT(manager.down); i++)
		answer.ports[i + 1] = manager.down[i] ? UF_PORT_DOWN : UF_PORT_LINKED;
	assert_int_equal(write(probe.answers, &answer, sizeof(answer)), sizeof(answer));
	/* Unlike poll(), this waits in real time. */
	ppoll(&(struct pollfd){ .fd = probe.child->out.fd, .events = POLLIN }, 1, NULL, NULL);
}

/* With turns.c, this takes the place of k8s-sync/clock.c. */
int64_t uf_wall_ms(void)
{
	return uf_monotonic_ms();
}

void osm_log(osm_log_t *log UF_UNUSED, osm_log_level_t level, const char *format, ...)
{
	va_list arguments;

	if (level != OSM_LOG_ERROR)
		return;
	va_start(arguments, format);
	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
	vsnprintf(manager.error, sizeof(manager.error), format, arguments);
	va_end(arguments);
}

osm_node_t *osm_get_node_by_guid(const osm_subn_t *subn, ib_net64_t guid)
{
	cl_map_item_t *item = cl_qmap_get(&subn->node_guid_tbl, guid);

	return item == cl_qmap_end(&subn->node_guid_tbl) ? NULL : (osm_node_t *)item;
}

osm_port_t *osm_get_port_by_guid(const osm_subn_t *subn UF_UNUSED, ib_net64_t guid UF_UNUSED)
{
	static osm_port_t own;

	own.p_node = manager.leaf;
	return &own;
}

void osm_req_get_node_desc(osm_sm_t *sm UF_UNUSED, osm_physp_t *physp)
{
	manager.asked[physp->p_node == manager.adapters[1]]++;
}

void osm_subn_output_conf(FILE *out, osm_subn_opt_t *options)
{
	fprintf(out, "# The subnet's\nlmc %u\n", options->lmc);
}

void osm_sm_signal(osm_sm_t *sm, osm_signal_t signal)
{
	manager.sweeps_requested += signal == OSM_SIGNAL_SWEEP && sm->p_subn->force_heavy_sweep;
}

void osm_ucast_cache_invalidate(osm_ucast_mgr_t *ucast)
{
	ucast->cache_valid = FALSE;
}

/* As in OpenSM, it fails for want of memory. */
cl_status_t osm_switch_set_hops(osm_switch_t *sw, uint16_t lid, uint8_t port, uint8_t hops)
{
	if (!sw->hops[lid]) {
		sw->hops[lid] = malloc(sw->num_ports);
		if (!sw->hops[lid])
			return CL_INSUFFICIENT_MEMORY;
		memset(sw->hops[lid], OSM_NO_PATH, sw->num_ports);
	}
	sw->hops[lid][port] = hops;
	return CL_SUCCESS;
}

static osm_physp_t *port_of(osm_node_t *node, int number)
{
	return (osm_physp_t *)((char *)node + offsetof(osm_node_t, physp_table)) + number;
}

static osm_node_t *add_node(uint8_t type, uint64_t guid, const char *description)
{
	osm_node_t *node = calloc(1, sizeof(*node) + PORTS * sizeof(osm_physp_t));

	require(node);
	node->node_info.node_type = type;
	node->node_info.node_guid = cl_hton64(guid);
	node->physp_tbl_size = PORTS;
	snprintf((char *)node->node_desc.description, IB_NODE_DESCRIPTION_SIZE, "%s", description);
	for (int number = 0; number < PORTS; number++)
		*port_of(node, number) = (osm_physp_t){ .p_node = node,
							.port_num = number,
							.port_guid = cl_hton64(guid + number) };
	cl_qmap_insert(&manager.osm.subn.node_guid_tbl, cl_hton64(guid), &node->map_item);
	return node;
}

void manager_open(char *options)
{
	osm_opensm_t *osm = &manager.osm;

	memset(&manager, 0, sizeof(manager));
	osm->sm.p_subn = &osm->subn;
	osm->sm.p_lock = &osm->lock;
	osm->sm.p_log = &osm->log;
	require(cl_plock_init(&osm->lock) == CL_SUCCESS);
	cl_qmap_init(&osm->subn.node_guid_tbl);
	cl_qmap_init(&osm->subn.alias_port_guid_tbl);
	cl_qmap_init(&osm->subn.sm_guid_tbl);
	cl_qmap_init(&osm->subn.prtn_pkey_tbl);
	osm->subn.opt.event_plugin_options = options;
	osm->subn.sm_state = IB_SMINFO_STATE_MASTER;
	osm->subn.sm_port_guid = cl_hton64(LEAF_GUID);
	osm->subn.last_sm_port_state = 1;
	manager.leaf = add_node(IB_NODE_TYPE_SWITCH, LEAF_GUID, "leaf");
	port_of(manager.leaf, 0)->port_info.base_lid = cl_hton16(LEAF_LID);
	manager.adapters[0] = add_node(IB_NODE_TYPE_CA, 0x200, "gpu-1");
	manager.adapters[1] = add_node(IB_NODE_TYPE_CA, 0x300, "gpu-2");
}

void manager_close(void)
{
	close_probe();
	cl_plock_destroy(&manager.osm.lock);
	free(manager.leaf);
	free(manager.adapters[0]);
	free(manager.adapters[1]);
}

static void report(osm_epi_event_id_t event, void *data)
{
	osm_event_plugin.report(manager.plugin, event, data);
}

void manager_begin_sweep(void)
{
	report(OSM_EVENT_ID_HEAVY_SWEEP_START, NULL);
	manager.osm.subn.force_heavy_sweep = FALSE;
}

void manager_plug_in(void)
{
	if (pthread_rwlock_trywrlock(&manager.osm.lock.lock))
		fail_msg("the plugin has kept OpenSM's lock");
	for (int i = 0; i < (int)UF_COUNT(manager.adapters); i++) {
		osm_physp_t *near = port_of(manager.leaf, i + 1),
			    *far = port_of(manager.adapters[i], 1);

		near->p_remote_physp = manager.down[i] ? NULL : far;
		far->p_remote_physp = manager.down[i] ? NULL : near;
	}
	pthread_rwlock_unlock(&manager.osm.lock.lock);
}

void manager_end_sweep(void)
{
	manager_plug_in();
	report(OSM_EVENT_ID_HEAVY_SWEEP_DONE, NULL);
	report(OSM_EVENT_ID_SUBNET_UP, NULL);
}

static void trap(uint16_t number)
{
	ib_mad_notice_attr_t notice = { .generic_type = 0x80, .issuer_lid = cl_hton16(LEAF_LID) };

	notice.g_or_v.generic.trap_num = cl_hton16(number);
	notice.data_details.ntc_144.local_changes = TRAP_144_MASK_OTHER_LOCAL_CHANGES;
	notice.data_details.ntc_144.change_flgs = TRAP_144_MASK_NODE_DESCRIPTION_CHANGE;
	report(OSM_EVENT_ID_TRAP, &notice);
}

void manager_pull(int adapter)
{
	manager.down[adapter] = true;
	trap(SM_LINK_STATE_CHANGED_TRAP);
}

void manager_describe(int adapter, const char *description)
{
	snprintf((char *)manager.adapters[adapter]->node_desc.description, IB_NODE_DESCRIPTION_SIZE,
		 "%s", description);
	trap(SM_LOCAL_CHANGES_TRAP);
}

void manager_stand_by(void)
{
	manager.osm.subn.sm_state = IB_SMINFO_STATE_STANDBY;
	report(OSM_EVENT_ID_STATE_CHANGE, NULL);
}
