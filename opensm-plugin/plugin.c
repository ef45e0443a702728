/* What OpenSM calls. All of it runs on OpenSM's threads, so it copies, leaves a note and returns.
 */
#include <syslog.h>

#include "common/base/log.h"
#include "opensm-plugin/options.h"
#include "opensm-plugin/osm.h"
#include "opensm-plugin/supervisor.h"
#include "opensm-plugin/tables.h"

struct plugin {
	osm_opensm_t *osm;
	struct uf_supervisor *supervisor;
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

	struct plugin *plugin = calloc(1, sizeof(*plugin));

	if (plugin)
		plugin->osm = osm;
	if ((plugin ? start(plugin, &err) : uf_no_memory(&err)) < 0) {
		uf_log(UF_LOG_ERROR, "%s", err.text);
		free(plugin);
		return NULL;
	}
	uf_log(UF_LOG_INFO, "version %s is loaded", PACKAGE_VERSION);
	return plugin;
}

static void destroy(void *data)
{
	struct plugin *plugin = data;

	uf_supervisor_stop(plugin->supervisor);
	free(plugin);
}

static void tell_subnet(const struct plugin *plugin, enum uf_news news)
{
	struct uf_subnet *subnet = uf_tables_copy(plugin->osm);

	if (subnet)
		uf_supervisor_tell(plugin->supervisor, news, subnet);
	else
		uf_log(UF_LOG_ERROR, "out of memory: this sweep is not published");
}

/* OpenSM holds its lock here. */
static void on_trap(const struct plugin *plugin, const ib_mad_notice_attr_t *notice)
{
	if (ib_notice_is_generic(notice) &&
	    cl_ntoh16(notice->g_or_v.generic.trap_num) == SM_LOCAL_CHANGES_TRAP &&
	    notice->data_details.ntc_144.local_changes & TRAP_144_MASK_OTHER_LOCAL_CHANGES &&
	    notice->data_details.ntc_144.change_flgs & TRAP_144_MASK_NODE_DESCRIPTION_CHANGE)
		uf_supervisor_tell(plugin->supervisor, UF_NEWS_DESCRIPTION, NULL);
}

static void report(void *data, osm_epi_event_id_t event, void *event_data)
{
	const struct plugin *plugin = data;

	switch (event) {
	case OSM_EVENT_ID_HEAVY_SWEEP_START:
		uf_supervisor_tell(plugin->supervisor, UF_NEWS_SWEEPING, NULL);
		break;
	case OSM_EVENT_ID_SUBNET_UP:
		tell_subnet(plugin, UF_NEWS_SUBNET_UP);
		break;
	case OSM_EVENT_ID_STATE_CHANGE: /* A sweep found another master, or no link. */
		if (plugin->osm->subn.last_sm_port_state)
			uf_supervisor_tell(plugin->supervisor, UF_NEWS_STANDBY, NULL);
		else
			tell_subnet(plugin, UF_NEWS_CUT_OFF);
		break;
	case OSM_EVENT_ID_TRAP:
		on_trap(plugin, event_data);
		break;
	default:
		break;
	}
}

__attribute__((visibility("default"))) osm_event_plugin_t osm_event_plugin = {
	.osm_version = OSM_VERSION,
	.create = create,
	.delete = destroy,
	.report = report,
};
