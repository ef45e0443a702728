/* What OpenSM calls. All of it runs on OpenSM's threads, so it copies, leaves a note and returns.
 */
#include <stdatomic.h>
#include <syslog.h>
#include <time.h>

#include "common/base/log.h"
#include "k8s-sync/clock.h"
#include "k8s-sync/http/logbook.h"
#include "opensm-plugin/engines.h"
#include "opensm-plugin/isolator.h"
#include "opensm-plugin/options.h"
#include "opensm-plugin/osm.h"
#include "opensm-plugin/supervisor.h"
#include "opensm-plugin/tables.h"

struct plugin {
	osm_opensm_t *osm;
	struct uf_supervisor *supervisor;
	struct uf_isolator *isolator;
	struct uf_mailbox *mailbox;
	struct uf_telemetry *telemetry;
	_Atomic uint64_t traps;	  /* About links, so far. */
	_Atomic int64_t spent_ns; /* On OpenSM's threads, since the sweep began. */

	/* The sweeper's own. */
	struct uf_sweep sweep;
	int64_t sweep_began_ns;
	const struct osm_routing_engine *engine; /* That of the last subnet that was told of. */
};

static void log_to_opensm(void *log, enum uf_log_level level, const char *message)
{
	static const struct {
		osm_log_level_t flag;
		const char *word;
	} levels[] = {
		[UF_LOG_ERROR] = { OSM_LOG_ERROR, "error: " },
		[UF_LOG_WARNING] = { OSM_LOG_ERROR, "warning: " },
		[UF_LOG_INFO] = { OSM_LOG_INFO, "" },
		[UF_LOG_DEBUG] = { OSM_LOG_VERBOSE, "" },
	};

	osm_log(log, levels[level].flag, "unifabric: %s%s\n", levels[level].word, message);
}

/* OpenSM compares only version strings, but its build options move these members too. */
static bool has_our_layout(osm_opensm_t *osm)
{
	return osm->sm.p_subn == &osm->subn && osm->sm.p_lock == &osm->lock &&
	       osm->sm.p_log == &osm->log;
}

static int start(struct plugin *plugin, struct uf_error *err)
{
	const osm_subn_opt_t *options = &plugin->osm->subn.opt;
	struct uf_arena arena = { 0 };
	const char *path;
	int rc = uf_options_config_path(&arena, options->event_plugin_options, &path, err);

	if (rc < 0)
		uf_error_prefix(err, "event_plugin_options");
	else
		rc = uf_supervisor_start(plugin->osm, path, options->node_name_map_name,
					 &plugin->supervisor, err);
	uf_arena_free(&arena);
	return rc;
}

static void *create(osm_opensm_t *osm)
{
	struct uf_error err;

	if (!has_our_layout(osm)) {
		static const char message[] =
			"unifabric: error: this OpenSM was not built with the "
			"headers that the plugin was: build the plugin again";

		/* We do not know where its log is. */
		syslog(LOG_ERR, "%s", message);
		fprintf(stderr, "%s\n", message);
		return NULL;
	}
	uf_log_setup(log_to_opensm, &osm->log,
		     osm_log_is_active(&osm->log, OSM_LOG_VERBOSE) ? UF_LOG_DEBUG : UF_LOG_INFO);
	uf_logbook_open();

	struct plugin *plugin = calloc(1, sizeof(*plugin));

	if (plugin)
		plugin->osm = osm;
	if ((plugin ? start(plugin, &err) : uf_no_memory(&err)) < 0) {
		uf_log(UF_LOG_ERROR, "%s", err.text);
		free(plugin);
		return NULL;
	}
	plugin->isolator = uf_supervisor_isolator(plugin->supervisor);
	plugin->mailbox = uf_supervisor_mailbox(plugin->supervisor);
	plugin->telemetry = uf_supervisor_telemetry(plugin->supervisor);
	uf_log(UF_LOG_INFO, "version %s is loaded", PACKAGE_VERSION);
	return plugin;
}

static void destroy(void *data)
{
	struct plugin *plugin = data;

	uf_supervisor_stop(plugin->supervisor);
	free(plugin);
}

static void tell_subnet(struct plugin *plugin, enum uf_news news)
{
	struct uf_subnet *subnet = uf_tables_copy(plugin->osm, &plugin->sweep);

	plugin->engine = plugin->osm->routing_engine_used;
	uf_mailbox_tell_subnet(plugin->mailbox, news, subnet, &plugin->sweep);
	if (news == UF_NEWS_SUBNET_UP)
		uf_lookups_note_sweep(&plugin->telemetry->lookups, &plugin->sweep.manager);
}

static void tally_trap(struct plugin *plugin, uint16_t number, const ib_mad_notice_attr_t *notice)
{
	struct uf_trap trap = { number, .lid = cl_ntoh16(notice->issuer_lid) };

	if (number == SM_BAD_MKEY_TRAP)
		trap.other_lid = cl_ntoh16(notice->data_details.ntc_256.lid);
	if (number == SM_BAD_PKEY_TRAP || number == SM_BAD_QKEY_TRAP)
		trap.other_lid = cl_ntoh16(notice->data_details.ntc_257_258.lid1);
	if (number == SM_BAD_SWITCH_PKEY_TRAP) {
		trap.other_lid = cl_ntoh16(notice->data_details.ntc_259.lid1);
		trap.port = notice->data_details.ntc_259.port_no;
	}
	uf_tally_trap(&plugin->telemetry->tally, &trap, uf_monotonic_ms());
}

/* OpenSM holds its lock here. */
static void on_trap(struct plugin *plugin, const ib_mad_notice_attr_t *notice)
{
	uint16_t number = ib_notice_is_generic(notice) ? cl_ntoh16(notice->g_or_v.generic.trap_num)
						       : UF_OTHER_TRAP;

	if (number == SM_LINK_STATE_CHANGED_TRAP)
		uf_mailbox_tell_trap(plugin->mailbox, cl_ntoh16(notice->issuer_lid),
				     ++plugin->traps);
	if (number == SM_LOCAL_CHANGES_TRAP &&
	    notice->data_details.ntc_144.local_changes & TRAP_144_MASK_OTHER_LOCAL_CHANGES &&
	    notice->data_details.ntc_144.change_flgs & TRAP_144_MASK_NODE_DESCRIPTION_CHANGE)
		uf_mailbox_tell(plugin->mailbox, UF_NEWS_DESCRIPTION);
	tally_trap(plugin, number, notice);
}

/* A trap that comes during discovery makes OpenSM start that again, with no event. It asks for that
 * before it tells us of the trap, so if no request is open, discovery began after all of them. */
static void on_discovered(struct plugin *plugin)
{
	const osm_subn_t *subn = &plugin->osm->subn;
	uint64_t traps = plugin->traps;

	if (subn->opt.sweep_on_trap && !subn->force_heavy_sweep)
		plugin->sweep.traps = traps;
}

static int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void on_tables(void *data, const char *engine)
{
	struct plugin *plugin = data;
	int64_t began_ns = monotonic_ns();

	uf_isolator_steer(plugin->isolator, engine);
	plugin->spent_ns += monotonic_ns() - began_ns;
}

/* No SUBNET_UP follows a reroute, in which an engine may have failed or come back. */
static void on_rerouted(struct plugin *plugin)
{
	uf_isolator_settle(plugin->isolator);
	if (plugin->telemetry->lookups.swept && plugin->engine != plugin->osm->routing_engine_used)
		tell_subnet(plugin, UF_NEWS_SUBNET_UP);
}

static void on_event(struct plugin *plugin, osm_epi_event_id_t event, const void *event_data)
{
	switch (event) {
	case OSM_EVENT_ID_HEAVY_SWEEP_START:
		uf_lookups_note_sweep(&plugin->telemetry->lookups, NULL);
		plugin->sweep.began_ms = uf_monotonic_ms();
		plugin->sweep.traps = plugin->traps;
		uf_mailbox_tell(plugin->mailbox, UF_NEWS_SWEEPING);
		break;
	case OSM_EVENT_ID_HEAVY_SWEEP_DONE:
		on_discovered(plugin);
		if (uf_isolator_prepare(plugin->isolator))
			uf_engines_hook(plugin->osm, on_tables, plugin);
		break;
	case OSM_EVENT_ID_UCAST_ROUTING_DONE:
		if ((uintptr_t)event_data == UCAST_ROUTING_REROUTE)
			on_rerouted(plugin);
		break;
	case OSM_EVENT_ID_SUBNET_UP:
		uf_isolator_settle(plugin->isolator);
		tell_subnet(plugin, UF_NEWS_SUBNET_UP);
		break;
	case OSM_EVENT_ID_STATE_CHANGE: /* A sweep found another master, or no link. */
		if (plugin->osm->subn.last_sm_port_state)
			uf_mailbox_tell(plugin->mailbox, UF_NEWS_STANDBY);
		else
			tell_subnet(plugin, UF_NEWS_CUT_OFF);
		break;
	case OSM_EVENT_ID_TRAP:
		on_trap(plugin, event_data);
		break;
	case OSM_EVENT_ID_PORT_ERRORS:
	case OSM_EVENT_ID_PORT_DATA_COUNTERS:
		uf_telemetry_take_counters(plugin->telemetry, event == OSM_EVENT_ID_PORT_ERRORS,
					   event_data);
		break;
	default:
		break;
	}
}

static void report(void *data, osm_epi_event_id_t event, void *event_data)
{
	struct plugin *plugin = data;
	int64_t began_ns = monotonic_ns();

	if (event == OSM_EVENT_ID_HEAVY_SWEEP_START) {
		plugin->sweep_began_ns = began_ns;
		plugin->spent_ns = 0;
	}
	on_event(plugin, event, event_data);

	int64_t ended_ns = monotonic_ns();

	plugin->spent_ns += ended_ns - began_ns;
	if (event != OSM_EVENT_ID_SUBNET_UP)
		return;

	int64_t took_ns = ended_ns - plugin->sweep_began_ns, spent_ns = plugin->spent_ns;

	uf_tally_sweep(&plugin->telemetry->tally, took_ns, spent_ns);
	uf_log(UF_LOG_INFO, "sweep took %.3f ms, of which %.3f ms in this plugin",
	       (double)took_ns / 1e6, (double)spent_ns / 1e6);
}

__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {
	.osm_version = OSM_VERSION,
	.create = create,
	.delete = destroy,
	.report = report,
};
