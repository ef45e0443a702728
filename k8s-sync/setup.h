/* The config and the maps that it names, as loaded at one moment. */
#pragma once

#include "common/config/config.h"
#include "common/infiniband/guid-map.h"
#include "k8s-sync/options.h"

/* For one cluster. What it points to must outlive the agent. */
struct uf_agent_setup {
	enum uf_source_kind source;
	const struct uf_config *config;
	const struct uf_guid_map *name_map, *host_map;
	const char *host_name, *fabric;
	const char *cluster_name; /* NULL if the config gives it none. */
	size_t cluster_index;
	const char *secret_name; /* The endpoint's, in the one cluster that it is read from. */
	const char *kubeconfig, *context, *namespace;
	const struct uf_role *role;
	struct uf_journal *journal;
	struct uf_noticeboard *board; /* May be NULL. */
	struct uf_monitors *monitors; /* May be NULL. */
	struct uf_plotter *plotter;   /* NULL in all clusters but the first. */
	struct uf_desk *desk;	      /* The same. */
	int wake_fd;		      /* The eventfd for uf_agent_wait(). */
};
struct uf_agent_setups UF_LIST(struct uf_agent_setup);

/* It is not changed once loaded, so threads may share it. */
struct uf_setup {
	struct uf_arena arena;
	struct uf_config *config;
	struct uf_guid_map *name_map, *host_map;
	const char *host_name;
	struct uf_agent_setups
		agents; /* One for each cluster, or none if there is nothing to do. */
	struct uf_strings found, missing; /* The files that it looked for. */
};

/* The files that a load read or tried to, and the state that they were in. All zero is none. */
struct uf_setup_files {
	struct uf_arena arena;
	struct uf_strings paths;
	uint64_t stamp;
};

/* Replaces 'files' even if it fails, so that the caller can tell when to try again. */
int uf_setup_load(const struct uf_sync_options *options, struct uf_setup_files *files,
		  struct uf_setup **setup, struct uf_error *err);

/* Fails if 'next' had to do without a file that 'setup' found. Going back to the defaults while
 * running could relabel every Node. */
int uf_setup_check_successor(const struct uf_setup *setup, const struct uf_setup *next,
			     struct uf_error *err);

/* Accepts NULL. */
void uf_setup_free(struct uf_setup *setup);

bool uf_setup_files_changed(const struct uf_setup_files *files);
