/* What a program tells its sync at the start. */
#pragma once

struct uf_desk;
struct uf_monitors;
struct uf_plotter;
struct uf_role;

enum uf_source_kind { UF_SOURCE_HOOK, UF_SOURCE_PLUGIN, UF_SOURCE_IMPORT };

/* Its strings must outlive the sync. Each may be NULL. */
struct uf_sync_options {
	enum uf_source_kind source;
	const char *config_path;
	/* Flags, which win over the config. */
	const char *kubeconfig, *context, *fabric, *node_name_map;
	/* Used if neither a flag nor the config names a map, and the file exists. */
	const char *default_node_name_map;
	/* Played wherever this process may lead, even if rdmaNeighbor is not enabled. */
	const struct uf_role *role;
	struct uf_monitors *monitors;
	struct uf_plotter *plotter; /* Is shown the subnet as the first cluster has it. */
	struct uf_desk *desk;	    /* Gets the first cluster's drains and actions. */
};
