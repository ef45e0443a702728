#include "k8s-sync/setup.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/names.h"

/* Call this before reading the file, so that an edit in between is not missed. */
static void note_file(struct uf_setup_files *files, struct uf_setup *setup, const char *path)
{
	uint64_t stamp = uf_file_stamp(path);

	uf_strings_add(&files->arena, &files->paths, uf_strdup(&files->arena, path));
	files->stamp += stamp;
	if (path)
		uf_strings_add(&setup->arena, stamp ? &setup->found : &setup->missing,
			       uf_strdup(&setup->arena, path));
}

bool uf_setup_files_changed(const struct uf_setup_files *files)
{
	uint64_t stamp = 0;

	UF_EACH (path, files->paths)
		stamp += uf_file_stamp(*path);
	return files->arena.failed || stamp != files->stamp;
}

static int load_maps(const struct uf_sync_options *options, struct uf_setup_files *files,
		     struct uf_setup *setup, struct uf_error *err)
{
	const char *named = uf_or(options->node_name_map, setup->config->infiniband.node_name_map);
	const char *name_map = uf_or(named, options->default_node_name_map);
	const char *host_map = setup->config->infiniband.host_map;
	int rc = 0;

	note_file(files, setup, name_map);
	note_file(files, setup, host_map);
	if (name_map)
		rc = uf_guid_map_load(name_map, UF_NODE_NAME_MAP, &setup->name_map, err);
	if (rc == -ENOENT && !named)
		rc = 0;
	if (rc == 0 && host_map)
		rc = uf_guid_map_load(host_map, UF_HOST_MAP, &setup->host_map, err);
	return rc;
}

/* Only a hook publishes under its name. The others use it to say who they are. */
static int find_host_name(struct uf_setup *setup, bool is_hook, const char **name,
			  struct uf_error *err)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);

	const char *given = uf_or(setup->config->node_name, uf_or(getenv("NODE_NAME"), host));

	*name = uf_object_name(&setup->arena, given);
	if (setup->arena.failed)
		return uf_no_memory(err);
	if (is_hook && (!*name || uf_same(*name, "localhost") || uf_after(*name, "localhost.")))
		return uf_fail(err, -EINVAL,
			       "'%s' cannot name this host in a cluster: set nodeName", given);
	*name = uf_or(*name, "unnamed");
	return 0;
}

/* An import that keeps no counters runs once, and serves nothing. */
static const char *secret_name(const struct uf_sync_options *options,
			       const struct uf_config *config)
{
	bool is_hook = options->source == UF_SOURCE_HOOK;
	const struct uf_endpoint_config *where =
		is_hook ? &config->metrics : &config->infiniband.metrics;

	return where->port && (options->source != UF_SOURCE_IMPORT || options->monitors)
		       ? where->secret_name
		       : NULL;
}

static int load(const struct uf_sync_options *options, struct uf_setup_files *files,
		struct uf_setup *setup, struct uf_error *err)
{
	struct uf_agent_setup agent = { .source = options->source, .context = options->context };
	bool is_hook = options->source == UF_SOURCE_HOOK;

	note_file(files, setup, uf_or(options->config_path, UF_CONFIG_PATH));

	int rc = uf_config_load(options->config_path, &setup->config, err);

	if (rc == 0 && !is_hook)
		rc = load_maps(options, files, setup, err);
	if (rc == 0)
		rc = find_host_name(setup, is_hook, &agent.host_name, err);
	if (rc < 0)
		return rc;
	setup->host_name = agent.host_name;
	if (!setup->config->enabled &&
	    !(options->role && setup->config->eligible == UF_ELIGIBLE_YES))
		return 0;

	const char *only =
		uf_or(options->kubeconfig, is_hook ? NULL : setup->config->infiniband.kubeconfig);

	agent.config = setup->config;
	agent.role = options->role;
	agent.name_map = setup->name_map;
	agent.host_map = setup->host_map;
	agent.fabric = uf_or(options->fabric, setup->config->infiniband.fabric);
	UF_EACH (cluster, setup->config->clusters) {
		agent.kubeconfig = uf_or(only, cluster->kubeconfig);
		agent.cluster_name = only ? NULL : cluster->name;
		agent.plotter = setup->agents.n ? NULL : options->plotter;
		agent.desk = setup->agents.n ? NULL : options->desk;
		agent.cluster_index = setup->agents.n;
		agent.secret_name = setup->agents.n ? NULL : secret_name(options, setup->config);
		agent.namespace = cluster->namespace;
		note_file(files, setup, agent.kubeconfig);
		UF_APPEND(&setup->arena, &setup->agents, agent);
		if (only)
			break;
	}
	return setup->arena.failed ? uf_no_memory(err) : 0;
}

int uf_setup_load(const struct uf_sync_options *options, struct uf_setup_files *files,
		  struct uf_setup **setup, struct uf_error *err)
{
	uf_arena_free(&files->arena);
	*files = (struct uf_setup_files){ 0 };
	*setup = calloc(1, sizeof(**setup));

	int rc = *setup ? load(options, files, *setup, err) : uf_no_memory(err);

	if (rc < 0) {
		uf_setup_free(*setup);
		*setup = NULL;
	}
	files->arena.failed |= rc == -ENOMEM;
	return rc;
}

int uf_setup_check_successor(const struct uf_setup *setup, const struct uf_setup *next,
			     struct uf_error *err)
{
	UF_EACH (path, next->missing)
		if (uf_strings_have(setup->found, *path))
			return uf_fail(err, -ENOENT, "%s has vanished", *path);
	return 0;
}

void uf_setup_free(struct uf_setup *setup)
{
	if (!setup)
		return;
	uf_guid_map_free(setup->name_map);
	uf_guid_map_free(setup->host_map);
	uf_config_free(setup->config);
	uf_arena_free(&setup->arena);
	free(setup);
}
